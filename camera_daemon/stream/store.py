"""The journal as the daemon uses it: it outlasts a damaged file and a full disk."""

import logging
import os
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from camera_daemon.files import InPlaceFile
from camera_daemon.messages import JOURNALLED
from camera_daemon.requests import Refusal, Replay, ReplayRequest
from camera_daemon.settings import Config
from camera_daemon.stream.journal import FILE_NAME, Entry, Journal, is_damage
from camera_daemon.stream.totals import FIRST_TRUE_S
from camera_daemon.types import InputError

MOST_UNSAVED_BYTES = 4 << 20
Result = TypeVar("Result")

log = logging.getLogger(__name__)


class _Notes(msgspec.Struct):
    """What the journal holds beside its messages, as of its last transaction."""

    id: str = msgspec.field(default_factory=lambda: os.urandom(8).hex())
    clock: float = 0
    wall: float = 0
    memory: bytes = b""
    trajectory: int = 0
    event: int = 0
    count: int = 0


class Store:
    """Safe to share between threads, until it is closed."""

    def __init__(self, state: Path, config: Config) -> None:
        self.config = config
        self._path, self._lock = state / FILE_NAME, threading.Lock()
        self._journal: Journal | None = None
        self._unsaved: list[Entry] = []
        self.writable = True
        notes = self._attempt(_read_notes) or self._notes_without_writing()
        self.id = notes.id
        self.memory = notes.memory
        """What the daemon last gave `save`."""
        # Numbers that were published while the disk was full must not be given out again.
        self._numbers = InPlaceFile(state / "journal.seq")
        numbers = map(int, filter(bytes.isdigit, self._numbers.read().split()))
        published = dict(zip(JOURNALLED, numbers, strict=False))
        self.last: dict[str, int] = {
            topic: max(getattr(notes, topic), published.get(topic, 0)) for topic in JOURNALLED
        }
        self.missed_counts = self.last["count"] > notes.count
        """Then the interval in `memory` has been published already."""
        self._epoch = notes.clock + self._time_off(notes.wall) - time.monotonic()
        self.save([], None)

    def _notes_without_writing(self) -> _Notes:
        """Going on without them would overwrite the memory, and have everything fetched twice."""
        self.close()
        try:
            with closing(Journal(self._path, read_only=True)) as journal:
                return _read_notes(journal)
        except sqlite3.Error as error:
            if is_damage(error) or not self._path.exists():  # the disk was full from the first
                return _Notes()
            raise InputError(f"{self._path}: cannot be read: {error}; is the disk full?") from None

    def _time_off(self, stopped_at: float) -> float:
        """Capped, so that a date far ahead expires no counts."""
        passed = time.time() - stopped_at if stopped_at > FIRST_TRUE_S else 0
        return min(max(passed, 0), 3600 * self.config.journal.keep_records_h + 1)

    def clock(self) -> float:
        return self._epoch + time.monotonic()

    def save(self, entries: list[Entry], memory: bytes | None) -> None:
        """One transaction. What cannot be written now is kept, and tried again with the next."""
        with self._lock:
            self._unsaved += entries
            self.last |= {entry.topic: entry.seq for entry in entries}
            self.memory = self.memory if memory is None else memory
            was_writable, self.writable = self.writable, bool(self._attempt(self._append))
            if self.writable:
                self._unsaved = []
            elif sum(len(entry.body) for entry in self._unsaved) > MOST_UNSAVED_BYTES:
                self._shed()
            if self.writable and not was_writable:
                log.info("the journal is being written again")
            numbers = " ".join(str(self.last[topic]) for topic in JOURNALLED)
            with suppress(OSError):
                self._numbers.write(numbers.encode())

    def _append(self, journal: Journal) -> bool:
        notes = _Notes(self.id, self.clock(), time.time(), self.memory, **self.last)
        for_readers = {key: getattr(self.config, key) for key in ("aggregate_only", "timezone")}
        journal.append(self._unsaved, msgspec.structs.asdict(notes) | for_readers)
        return True

    def _shed(self) -> None:
        """Keeps the counts first, then the events, each from the newest back."""
        kept, room = set(), MOST_UNSAVED_BYTES * 3 // 4
        for entry in sorted(self._unsaved, key=_worth, reverse=True):
            if (room := room - len(entry.body)) < 0:
                break
            kept.add(_worth(entry))
        # In their order, since a clock step moves the sums that came before it.
        self._unsaved = [entry for entry in self._unsaved if _worth(entry) in kept]

    def expire(self) -> None:
        with self._lock:
            self._attempt(lambda journal: journal.expire(self.clock(), self.config.journal))

    def replay(self, request: ReplayRequest) -> Replay | Refusal:
        topic, after, personal = request.topic, request.after, not self.config.aggregate_only
        with self._lock:
            messages = self._attempt(lambda journal: journal.read(topic, after, personal))
            if messages is None:
                return Refusal("the journal cannot be read now", "busy")
            messages = messages or [
                (entry.seq, entry.body)
                for entry in self._unsaved
                if entry.topic == topic and entry.seq > after and entry.personal <= personal
            ]
            return Replay(self.id, topic, after, self.last[topic], messages)

    def _attempt(self, action: Callable[[Journal], Result]) -> Result | None:
        for _ in range(2):
            try:
                self._journal = self._journal or Journal(self._path)
                return action(self._journal)
            except FileNotFoundError:  # SQLite would go on writing to the deleted file
                log.error("%s was deleted; a new one begins", self._path)
                self.close()
            except (sqlite3.Error, UnicodeDecodeError, OSError) as error:
                if not is_damage(error):
                    if self.writable:
                        log.error("%s: %s; publishing goes on", self._path, error)
                    break
                self._set_aside(error)
        return None

    def _set_aside(self, error: Exception) -> None:
        """Within a run the numbering is known, so subscribers see only a gap."""
        aside = damaged_name(".sqlite")
        for suffix in ("-wal", "-shm", ""):
            with suppress(OSError):
                Path(f"{self._path}{suffix}").rename(self._path.with_name(aside + suffix))
        self.close()
        log.error("the journal is damaged (%s); it is now %s, and a new one begins", error, aside)

    def close(self) -> None:
        if self._journal:
            self._journal.close()
        self._journal = None


def damaged_name(suffix: str) -> str:
    """For what is set aside. The date alone may repeat, on a device without a battery."""
    return f"damaged-{time.strftime('%Y%m%dT%H%M%S')}-{os.urandom(2).hex()}{suffix}"


def _read_notes(journal: Journal) -> _Notes:
    try:
        return msgspec.convert(journal.notes(), _Notes)
    except msgspec.ValidationError as error:
        raise sqlite3.DatabaseError(f"a note is damaged: {error}") from None


def _worth(entry: Entry) -> tuple[int, int]:
    return JOURNALLED.index(entry.topic), entry.seq
