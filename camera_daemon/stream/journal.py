"""The journal's SQLite file. One thread at a time may use a connection.

Age is measured on the journal's own clock, which runs with the monotonic one, so that a wrong
date never expires anything.
"""

import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from camera_daemon.messages import JOURNALLED, ClockEvent, CountMessage
from camera_daemon.settings import JournalSettings
from camera_daemon.stream import totals
from camera_daemon.types import InputError

FILE_NAME = "journal.sqlite"
FORMAT_VERSION = 1
BATCH_MESSAGES, BATCH_BYTES = 2000, 1 << 20
TRIMMED_AT_ONCE = 50
VACUUMED_AT_ONCE = 256  # pages; each that moves goes through the log
LOG_ROOM_BYTES = 16 << 20  # left free on the disk: even deleting needs room in the log


class Entry(NamedTuple):
    topic: str
    seq: int
    clock: float
    personal: bool
    body: bytes
    summed: CountMessage | ClockEvent | None = None
    """The message itself, if the totals need it."""


def is_damage(error: Exception) -> bool:
    """As against a full or failing disk. A missing table is a plain SQLITE_ERROR."""
    if isinstance(error, OSError):
        return False
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class Journal:
    def __init__(self, path: Path, read_only: bool = False) -> None:
        self._path = path
        uri = f"{path.absolute().as_uri()}?mode={'ro' if read_only else 'rwc'}"
        log = Path(f"{path}-wal")
        if read_only and not (log.exists() and log.stat().st_size):
            uri += "&immutable=1"  # or SQLite would have to create its side files
        self.db = sqlite3.connect(uri, timeout=1, uri=True, check_same_thread=False)
        try:
            [version] = self.db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise InputError(f"{path}: journal format {version} is from a later release")
            if not read_only:
                self._prepare(is_new=version == 0)
        except BaseException:
            self.close()
            raise

    def _prepare(self, is_new: bool) -> None:
        if is_new:  # it must come before anything is written
            self.db.execute("PRAGMA auto_vacuum = INCREMENTAL")
        self.db.execute("PRAGMA journal_mode = WAL")
        # After a power cut, no number that was published may be given out again.
        self.db.execute("PRAGMA synchronous = FULL")
        self.db.execute("PRAGMA secure_delete = FAST")
        self.db.execute("PRAGMA journal_size_limit = 4194304")
        if is_new:
            with self.db:
                self.db.execute("BEGIN")
                self.db.execute("CREATE TABLE notes (key TEXT PRIMARY KEY, value) WITHOUT ROWID")
                for topic in JOURNALLED:
                    columns = "seq INTEGER PRIMARY KEY, clock REAL, personal INTEGER, body BLOB"
                    self.db.execute(f"CREATE TABLE {topic} ({columns})")
                totals.create(self.db)
                self.db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def notes(self) -> dict[str, Any]:
        return dict(self.db.execute("SELECT key, value FROM notes"))

    def append(self, entries: Sequence[Entry], notes: dict[str, Any]) -> None:
        """All or nothing."""
        self._limit_growth()
        with self.db:
            for topic, seq, clock, personal, body, summed in entries:
                insert = f"INSERT OR REPLACE INTO {topic} VALUES (?, ?, ?, ?)"
                self.db.execute(insert, (seq, clock, personal, body))
                if summed:
                    totals.add(self.db, summed, clock)
            self.db.executemany("INSERT OR REPLACE INTO notes VALUES (?, ?)", notes.items())

    def _limit_growth(self) -> None:
        """A journal that had filled the disk could never expire anything, and so never recover."""
        free = shutil.disk_usage(self._path.parent).free
        room = self._path.stat().st_size + free - LOG_ROOM_BYTES
        self.db.execute(f"PRAGMA max_page_count = {max(room // self._pragma('page_size'), 1)}")

    def read(self, topic: str, after: int, personal: bool = True) -> list[tuple[int, bytes]]:
        """One batch of the messages that follow `after`, each with its `seq`."""
        query = f"SELECT seq, body FROM {topic} WHERE seq > ? AND personal <= ? ORDER BY 1 LIMIT ?"
        batch, size = [], 0
        with closing(self.db.execute(query, (after, personal, BATCH_MESSAGES))) as rows:
            for row in rows:
                if not isinstance(row[1], bytes):
                    raise sqlite3.DatabaseError("a message is not a blob")
                batch.append(row)
                if (size := size + len(row[1])) > BATCH_BYTES:
                    break
        return batch

    def bodies(self, topic: str) -> Iterator[bytes]:
        after, personal = 0, not self.notes().get("aggregate_only")
        while batch := self.read(topic, after, personal):
            after = batch[-1][0]
            yield from (body for _, body in batch)

    def expire(self, clock: float, limits: JournalSettings) -> None:
        """When space is short, paths go first and counts last."""
        oldest_count = clock - 86_400 * limits.keep_counts_days
        with self.db:
            for topic in JOURNALLED:
                oldest = oldest_count if topic == "count" else clock - 3600 * limits.keep_records_h
                first_kept = f"(SELECT seq FROM {topic} WHERE clock >= ? ORDER BY seq LIMIT 1)"
                self.db.execute(
                    f"DELETE FROM {topic} WHERE seq < coalesce({first_kept}, 1 << 62)", [oldest]
                )
            totals.expire(self.db, oldest_count)
            for topic in JOURNALLED:
                front = f"SELECT seq FROM {topic} ORDER BY seq LIMIT {TRIMMED_AT_ONCE}"
                while self._used_bytes() > 1e6 * limits.most_megabytes:
                    if not self.db.execute(f"DELETE FROM {topic} WHERE seq IN ({front})").rowcount:
                        break
            while self._used_bytes() > 1e6 * limits.most_megabytes and oldest_count < clock:
                totals.expire(self.db, oldest_count := oldest_count + 86_400)
        self._vacuum()

    def _vacuum(self) -> None:
        free_pages = self._pragma("freelist_count")
        if free_pages > self._pragma("page_count") // 4:
            for _ in range(0, free_pages, VACUUMED_AT_ONCE):
                self.db.executescript(f"PRAGMA incremental_vacuum({VACUUMED_AT_ONCE})")

    def _pragma(self, name: str) -> int:
        return int(self.db.execute(f"PRAGMA {name}").fetchone()[0])

    def _used_bytes(self) -> int:
        used_pages = self._pragma("page_count") - self._pragma("freelist_count")
        return used_pages * self._pragma("page_size")

    def close(self) -> None:
        self.db.close()


@contextmanager
def reading_journal(state: Path) -> Iterator[Journal]:
    """For commands on the device. It works whether or not the daemon runs."""
    path = state / FILE_NAME
    if not path.exists():
        raise InputError(f"{state}: holds no journal; has the daemon run with this state folder?")
    try:
        with closing(Journal(path, read_only=True)) as journal:
            yield journal
    except sqlite3.Error as error:
        raise InputError(f"{path}: cannot be read: {error}") from None
