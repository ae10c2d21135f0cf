"""How far a subscriber has come."""

from pathlib import Path
from typing import Literal

import msgspec

from camera_daemon.files import InPlaceFile
from camera_daemon.types import InputError


class Cursor(msgspec.Struct, forbid_unknown_fields=True):
    """An empty one starts from the oldest message that the journal still has."""

    version: Literal[1] = 1
    journal: str = ""
    seq: dict[str, int] = {}
    """The last that was handed over, by topic."""
    mark: int = 0
    """For the subscriber's own use, such as the length of its output."""

    def copy(self) -> "Cursor":
        return msgspec.structs.replace(self, seq=dict(self.seq))


class CursorFile:
    def __init__(self, path: Path) -> None:
        self._path, self._file = path, InPlaceFile(path)

    def load(self) -> Cursor:
        try:
            if self._path.stat().st_size > InPlaceFile.SIZE:
                raise ValueError("it is too long")
            return msgspec.json.decode(self._file.read() or b"{}", type=Cursor)
        except ValueError as error:
            raise InputError(f"{self._path}: not a cursor file: {error}") from None

    def save(self, cursor: Cursor) -> None:
        self._file.write(msgspec.json.encode(cursor))
