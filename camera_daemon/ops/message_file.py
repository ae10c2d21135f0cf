"""A file of JSON lines that takes each journalled message exactly once, across crashes."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from camera_daemon.client import Cursor, CursorFile, Gap
from camera_daemon.messages import Message
from camera_daemon.stream.endpoints import owning
from camera_daemon.types import InputError

LINE_START = b'{"topic":"'


def json_line(message: Message | Gap) -> bytes:
    return b'%s%s",%s\n' % (LINE_START, message.topic.encode(), msgspec.json.encode(message)[1:])


class MessageFile:
    """The cursor holds the file's length, so a line that was written but not noted is undone."""

    def __init__(self, path: Path, out: io.FileIO) -> None:
        self._path, self._out, cursor_path = path, out, Path(f"{path}.cursor")
        if out.seek(0, os.SEEK_END) and not (cursor_path.exists() and cursor_path.stat().st_size):
            raise InputError(
                f"{path}: is not empty, and has no {cursor_path.name} to go on from;"
                " choose another name"
            )
        self._cursor_file = CursorFile(cursor_path)
        self.start = self._cursor_file.load()
        self._undo_unnoted_line()
        self.note(self.start)

    def _undo_unnoted_line(self) -> None:
        with self._path.open("rb") as written:
            written.seek(self.start.mark)
            line, is_last = written.readline(), not written.read(1)
        if line and is_last and LINE_START.startswith(line[: len(LINE_START)]):
            self._out.truncate(self.start.mark)

    def add(self, message: Message | Gap) -> None:
        line = json_line(message)
        if self._out.write(line) < len(line):
            raise InputError(f"{self._path}: the disk is full")

    def note(self, cursor: Cursor) -> None:
        """All that was added up to this cursor is to stay."""
        self._cursor_file.save(msgspec.structs.replace(cursor, mark=self._out.seek(0, os.SEEK_END)))


@contextmanager
def appending(path: Path) -> Iterator[MessageFile]:
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: is not a plain file; for a pipe, use --json and --cursor")
    with owning(path, path), path.open("ab", buffering=0) as out:
        yield MessageFile(path, out)
