"""What the page draws, and how a drawing becomes a change of the file."""

from pathlib import Path
from typing import Any

import msgspec

from camera_daemon.config import SHAPES, Values, converted, file_values, load_config, shown
from camera_daemon.ops.toml_edit import edited
from camera_daemon.settings import Config
from camera_daemon.types import InputError

Layout = dict[str, list[Values]]
"""By the keys of `KINDS`."""
KINDS = (*SHAPES, "floor.points")


class Drawing(msgspec.Struct, forbid_unknown_fields=True):
    base: Layout
    """As the page loaded it."""
    layout: Layout


class ConflictError(InputError):
    def __init__(self, theirs: Layout) -> None:
        kinds = " and ".join(theirs).replace(".", " ")
        super().__init__(f"The {kinds} were changed in the file after this page loaded them.")
        self.theirs = theirs


def read_drawing(body: bytes) -> Drawing:
    try:
        drawing = msgspec.json.decode(body, type=Drawing)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not a drawing: {error}") from None
    if not drawing.base.keys() == drawing.layout.keys() == set(KINDS):
        raise InputError(f"a drawing has {', '.join(KINDS)}")
    return Drawing(_tidied(drawing.base), _tidied(drawing.layout))


def _is_default(value: Any) -> bool:
    return value is None or value is False or value == []


def _tidied(layout: Layout) -> Layout:
    """A file holds only what differs from the defaults."""
    return {
        kind: [
            {key: value for key, value in shape.items() if not _is_default(value)}
            for shape in layout[kind]
        ]
        for kind in KINDS
    }


def layout_of(config: Config) -> Layout:
    return _tidied(msgspec.json.decode(msgspec.json.encode(shown(config))))


def inherited(config: Config) -> Layout:
    """What the template gives. It need not be valid without the site's file."""
    if not config.template:
        return layout_of(Config())
    return layout_of(converted(file_values(Path(config.template))))


def _own(kind: str, shapes: list[Values], template: list[Values]) -> list[Values]:
    names = [shape.get("name") for shape in shapes]
    for shape in template:
        if shape["name"] not in names:
            raise InputError(f"{kind[:-1]} {shape['name']!r} is the template's; remove it there")
    return [shape for shape in shapes if shape not in template or names.count(shape["name"]) > 1]


def with_drawing(path: Path, text: str, drawing: Drawing, aspect: float | None) -> str:
    """Touches only the kinds that the page has changed, and those only if no one else has."""
    config = load_config(path, text=text)
    now, template = layout_of(config), inherited(config)
    drawn = {
        kind: shapes
        for kind, shapes in drawing.layout.items()
        if shapes not in (drawing.base[kind], now[kind])
    }
    if theirs := {kind: now[kind] for kind in drawn if now[kind] != drawing.base[kind]}:
        raise ConflictError(theirs)
    changes: Values = {
        kind: _own(kind, drawn[kind], template[kind]) or None for kind in SHAPES if kind in drawn
    }
    if points := drawn.get("floor.points"):
        aspect = aspect and round(aspect, 4)
        changes |= {"floor.points": points, "floor.aspect": aspect, "floor.matrix": None}
    elif points is not None:
        changes["floor.points"] = [] if template["floor.points"] else None
        if not config.floor.matrix:
            changes["floor.aspect"] = None
    return edited(text, changes, path)
