"""Reading the files that users type, and writing without loss."""

import os
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from camera_daemon.types import InputError


def read_text(path: Path, most_bytes: int) -> str:
    if path.stat().st_size > most_bytes:
        raise InputError(f"{path}: larger than the limit of {most_bytes:,} bytes")
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None


def read_login(path: Path) -> tuple[str, str] | None:
    lines = [line for line in read_text(path, 4096).splitlines() if line.strip()]
    if not lines:
        return None
    if len(lines) > 1 or ":" not in lines[0]:
        raise InputError(f"{path}: must hold one line, USER:PASSWORD")
    user, _, password = lines[0].partition(":")
    return user.strip(), password


def refuse_overwriting(output: Path, others: Iterable[Path | str | None]) -> None:
    if any(Path(other).resolve() == output.resolve() for other in others if other):
        raise InputError(f"{output}: this command already uses that file; choose another name")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a new file, which takes the place of `path` only if the block succeeds."""
    if path.is_dir():
        raise InputError(f"{path}: is a folder")
    if path.exists() and not path.is_file():  # a pipe or a terminal has nothing to lose
        yield path
        return
    target = path.resolve()
    draft = target.with_name(f".{os.urandom(4).hex()}{path.suffix}")
    try:
        draft.touch(0o600 if target.exists() else 0o666, exist_ok=False)
        if target.exists():  # root may edit a file that the service's user must still read
            old = target.stat()
            draft.chmod(old.st_mode)
            with suppress(PermissionError):
                os.chown(draft, old.st_uid, old.st_gid)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    try:
        yield draft
        with draft.open() as written:
            os.fsync(written.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


class InPlaceFile:
    """A few bytes that change often. A write is whole or nothing, and needs no new disk space."""

    SIZE = 512  # one sector

    def __init__(self, path: Path) -> None:
        self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        weakref.finalize(self, os.close, self._file)

    def read(self) -> bytes:
        return os.pread(self._file, self.SIZE, 0).strip()

    def write(self, content: bytes) -> None:
        os.pwrite(self._file, content.ljust(self.SIZE - 1) + b"\n", 0)
