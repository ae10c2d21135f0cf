"""Writes settings as TOML. An edit leaves the comments and the layout as they were."""

import json
import re
from collections.abc import MutableMapping
from typing import Any

import msgspec
import tomlkit
from tomlkit.items import AoT, Array, Table

from camera_daemon.config import SHAPES, Values, checked_values, flattened, parsed
from camera_daemon.ops.toml_comments import LiftedComments
from camera_daemon.types import InputError


def _item(value: Any) -> Any:
    """Tables within a value are inline, and each has a line of its own."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _item(inner) for key, inner in _without_none(value).items()})
        return table
    if isinstance(value, list | tuple):
        array = tomlkit.array()
        array.extend(map(_item, value))
        return array.multiline(any(isinstance(inner, dict) for inner in value))
    return value


def assignment(key: str, value: Any) -> str:
    if value is None:
        return f"# {key} is not set"
    return f"{key} = {tomlkit.item(_item(value)).as_string()}"


def difference_lines(key: str, old: Any, new: Any) -> list[str]:
    """Of a list of tables, only those that differ."""
    if key not in (*SHAPES, "floor.points"):
        return [f"- {assignment(key, old)}", f"+ {assignment(key, new)}"]
    return [
        f"{sign} {key}: {_item(table).as_string()}"
        for sign, ours, theirs in (("-", old, new), ("+", new, old))
        for table in ours
        if table not in theirs
    ] or [f"  {key}: in another order"]


def _update(table: Any, wanted: Values) -> None:
    held = table.unwrap()
    for key in held.keys() - wanted.keys():
        del table[key]
    for key, value in wanted.items():
        if held.get(key) != value:
            table[key] = _item(value)


def _shape_tables(old: AoT, shapes: list[Values]) -> AoT:
    """A shape keeps its table, and so its comments, while its name or its place stays."""
    unused, names, tables = list(old), [shape.get("name") for shape in shapes], tomlkit.aot()
    for shape in shapes:
        same = [table for table in unused if table.get("name") == shape.get("name")] or [
            table
            for table in unused
            if table.get("name") not in names
            and all(table.get(key) == shape.get(key) for key in ("start", "points", "lines"))
        ]
        table: Table = same[0] if same else tomlkit.table()
        unused = [other for other in unused if other is not table]
        _update(table, shape)
        tables.append(table)
    return tables


def _put(document: tomlkit.TOMLDocument, key: str, value: Any) -> None:
    section, _, name = key.rpartition(".")
    if section and section not in document:
        if value is None:
            return
        document[section] = tomlkit.table()
    table: Any = document[section] if section else document
    if not isinstance(table, MutableMapping):
        raise InputError(f"{section}: is not a table; unset it first")
    old = table.get(name)
    if value is None:
        table.pop(name, None)
    elif value and (isinstance(old, AoT) or (key in SHAPES and not isinstance(old, Array))):
        table[name] = _shape_tables(old or tomlkit.aot(), value)
    else:
        table[name] = _item(value)


def _without_none(table: Values) -> Values:
    return {key: value for key, value in table.items() if value is not None}


def edited(text: str, changes: Values, origin: object) -> str:
    """By dotted key; None removes one. Values may be tuples and structs."""
    before = dict(flattened(parsed(text, origin)))
    given = json.loads(msgspec.json.encode(changes), object_hook=_without_none)
    changes = dict.fromkeys(changes) | checked_values(given, origin)
    comments = LiftedComments(text)
    document = tomlkit.parse(comments.bare)
    for key, value in changes.items():
        if before.get(key) != value:
            _put(document, key, value)
    result = comments.restored(tomlkit.dumps(document))
    for section in {key.partition(".")[0] for key, value in changes.items() if value is None}:
        now_empty = rf"(?:\A|(?<=\n)\n)\[{re.escape(section)}]\n(?=\n*\[|\Z)"
        result = re.sub(now_empty, "", result)
    if dict(flattened(parsed(result, origin))) != _without_none(before | changes):
        raise InputError(f"{', '.join(changes)}: cannot be changed in this layout; use an editor")
    return result.lstrip("\n")
