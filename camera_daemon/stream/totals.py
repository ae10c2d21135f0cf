"""Sums of the count messages for each quarter of an hour, kept in the journal's file.

A quarter is one row of float32 figures, in the order that its layout gives, so a year is read
without decoding any message. Every time zone's offset is a whole number of quarters.
"""

import sqlite3
from array import array
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from camera_daemon.messages import DWELL_EDGES_S, ClockEvent, CountMessage

QUARTER_S = 900
FIRST_TRUE_S = 1_577_836_800
"""2020. A clock that shows an earlier time has not been set."""
SETTING_STEP_S, SETTING_WITHIN_S = 2 * 3600, 86_400
LINE_SUMS = ("in", "out")
ZONE_SUMS = ("entries", "exits", "person_s", "dwell_s", *map(str, range(len(DWELL_EDGES_S) + 1)))
"""The numbers stand for the dwell bins."""


class Layout(NamedTuple):
    """A row holds the sums of each line and zone, then the peak of each zone and room."""

    lines: tuple[str, ...]
    zones: tuple[str, ...]
    rooms: tuple[str, ...]

    @property
    def sums(self) -> int:
        return len(self.lines) * len(LINE_SUMS) + len(self.zones) * len(ZONE_SUMS)

    @property
    def width(self) -> int:
        return self.sums + len(self.zones) + len(self.rooms)


class _Part(NamedTuple):
    """What is known of one quarter, and the count messages that it came from."""

    clock: float
    first_seq: int
    last_seq: int
    observed_s: float
    figures: bytes


_PART = ", ".join(_Part._fields)


def flatten(message: CountMessage) -> tuple[Layout, list[float]]:
    figures: list[float] = []
    for line in message.lines.values():
        figures += line.inward, line.outward
    for zone in message.zones.values():
        figures += zone.entries, zone.exits, zone.person_s, zone.dwell_s, *zone.dwell_bins
    figures += [zone.peak for zone in message.zones.values()]
    figures += message.rooms.values()
    return Layout(tuple(message.lines), tuple(message.zones), tuple(message.rooms)), figures


def observed_s(message: CountMessage) -> float:
    return message.observed * (message.end_ns - message.start_ns) / 1e9


def create(db: sqlite3.Connection) -> None:
    db.execute("CREATE TABLE layouts (id INTEGER PRIMARY KEY, names BLOB UNIQUE)")
    # Runs are kept apart, since one may turn out to have had a wrong clock.
    db.execute(
        "CREATE TABLE quarters (start INTEGER, layout INTEGER, run TEXT, clock REAL,"
        " first_seq INTEGER, last_seq INTEGER, observed_s REAL, figures BLOB,"
        " UNIQUE (start, layout, run))"
    )
    db.execute("CREATE INDEX quarters_by_age ON quarters (clock)")


def add(db: sqlite3.Connection, message: CountMessage | ClockEvent, clock: float) -> None:
    if isinstance(message, ClockEvent):
        _move_misdated(db, message, clock)
    else:
        layout, figures = flatten(message)
        part = _Part(clock, message.seq, message.seq, observed_s(message), _packed(figures))
        _merge(db, message.start_ns // 10**9, message.run, layout, part)


def expire(db: sqlite3.Connection, oldest_clock: float) -> None:
    db.execute("DELETE FROM quarters WHERE clock < ?", [oldest_clock])


def layouts(db: sqlite3.Connection) -> dict[int, Layout]:
    rows = db.execute("SELECT id, names FROM layouts")
    try:
        return {number: msgspec.json.decode(names, type=Layout) for number, names in rows}
    except msgspec.DecodeError as error:
        raise sqlite3.DatabaseError(f"a layout is damaged: {error}") from None


def _packed(figures: Iterable[float]) -> bytes:
    return array("f", figures).tobytes()


def _joined(old: _Part, new: _Part, sums: int) -> _Part:
    if not isinstance(old.figures, bytes) or len(old.figures) != len(new.figures):
        raise sqlite3.DatabaseError("a quarter does not match its layout")
    pairs = list(zip(array("f", old.figures), array("f", new.figures), strict=True))
    return _Part(
        max(old.clock, new.clock),
        min(old.first_seq, new.first_seq),
        max(old.last_seq, new.last_seq),
        old.observed_s + new.observed_s,
        _packed([*map(sum, pairs[:sums]), *map(max, pairs[sums:])]),
    )


def _merge(db: sqlite3.Connection, time_s: int, run: str, layout: Layout, part: _Part) -> None:
    names = [msgspec.json.encode(layout)]
    db.execute("INSERT OR IGNORE INTO layouts (names) VALUES (?)", names)
    [number] = db.execute("SELECT id FROM layouts WHERE names = ?", names).fetchone()
    key = time_s - time_s % QUARTER_S, number, run
    query = f"SELECT {_PART} FROM quarters WHERE (start, layout, run) = (?, ?, ?)"
    if earlier := db.execute(query, key).fetchone():
        part = _joined(_Part(*earlier), part, layout.sums)
    db.execute("INSERT OR REPLACE INTO quarters VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*key, *part))


def _move_misdated(db: sqlite3.Connection, step: ClockEvent, clock: float) -> None:
    """Each quarter goes to the one in which its middle truly lay.

    A device without a battery boots in 1970, or at the time it last saved, until NTP answers.
    """
    [first] = db.execute("SELECT min(clock) FROM quarters WHERE run = ?", [step.run]).fetchone()
    was_set = abs(step.step_ns) > SETTING_STEP_S * 10**9 and clock - (first or 0) < SETTING_WITHIN_S
    undated = "FROM quarters WHERE start < ? AND run = ?"
    key = (2**62 if was_set else FIRST_TRUE_S), step.run
    rows = db.execute(f"SELECT start, layout, {_PART} {undated}", key).fetchall()
    db.execute(f"DELETE {undated}", key)
    known = layouts(db)
    for start, layout, *part in rows:
        middle = start + QUARTER_S // 2 + step.step_ns // 10**9
        _merge(db, middle, step.run, known[layout], _Part(*part))
