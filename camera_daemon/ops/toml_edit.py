"""Changes settings in TOML text, and leaves its comments and layout as they were."""

import re
import tomllib
from typing import Any

import msgspec
import tomlkit
from tomlkit.items import AoT, Array, Table

from camera_daemon.config import SHAPES, Values, flattened
from camera_daemon.types import InputError

_MARK = " #\N{PILCROW SIGN}"
_HEADER = r"[ \t]*\[\[?[ \t]*[a-z][\w. \t]*]"
_WITH_HEADING = re.compile(rf"\n(\n*(?:[ \t]*#.*\n)*)({_HEADER}.*)")
_WITH_MARK = re.compile(rf"(?m)\n*^({_HEADER}.*?)(?:{_MARK}(\d+))?$")


def _item(value: Any) -> Any:
    """Tables within a value are inline, and each has a line of its own."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _item(inner) for key, inner in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_item, value))
        return array.multiline(any(isinstance(inner, dict) for inner in value))
    return value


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
    old = table.get(name)
    if value is None:
        table.pop(name, None)
        if section and not table and isinstance(table, Table) and "#" not in table.as_string():
            del document[section]
    elif value and (isinstance(old, AoT) or (key in SHAPES and not isinstance(old, Array))):
        table[name] = _shape_tables(old or tomlkit.aot(), value)
    else:
        table[name] = _item(value)


def edited(text: str, changes: Values) -> str:
    """By dotted key; None removes one. Values may be tuples and structs."""
    changes = msgspec.json.decode(msgspec.json.encode(changes))
    before = dict(flattened(tomllib.loads(text)))
    # tomlkit gives the comments above a header to the table before it, which may go or grow.
    headings: list[str] = []

    def lift(found: re.Match[str]) -> str:
        headings.append(found[1])
        return f"\n{found[2]}{_MARK}{len(headings) - 1}"

    def restore(found: re.Match[str]) -> str:
        return "\n" + (headings[int(found[2])] if found[2] else "\n") + found[1]

    first = re.match(r"(?:[ \t]*#.*\n)*", text)  # those at the top are about the whole file
    top = first[0].rstrip("\n") if first else ""
    document = tomlkit.parse(top + _WITH_HEADING.sub(lift, text[len(top) :] + "\n"))
    for key, value in changes.items():
        if before.get(key) != value:
            _put(document, key, value)
    result = _WITH_MARK.sub(restore, tomlkit.dumps(document))
    wanted = {key: value for key, value in (before | changes).items() if value is not None}
    if dict(flattened(tomllib.loads(result))) != wanted:
        raise InputError(f"{', '.join(changes)}: cannot be changed in this layout; use an editor")
    return result.strip("\n") + "\n"
