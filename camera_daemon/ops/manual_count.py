"""Sets the sensor's counts beside a count made by hand, as when an installation is accepted."""

import itertools
import sqlite3
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import msgspec

from camera_daemon.ops.periods import MOST_DAYS, Period, Zone, parse_time
from camera_daemon.ops.sheets import Row, read_sheet
from camera_daemon.ops.tally import Shape, tally
from camera_daemon.stream.totals import LINE_SUMS
from camera_daemon.types import InputError

COLUMNS = ("start", "end", "line", *LINE_SUMS)


class ManualCount(NamedTuple):
    line: str
    period: Period
    counts: dict[str, int]
    """By direction. One that was not counted is missing."""
    row: Row


class Compared(msgspec.Struct):
    line: str
    direction: str
    period: Period
    manual: int
    sensor: int
    observed: float


class Comparison(msgspec.Struct):
    rows: list[Compared]
    manual: int
    sensor: int
    error: float | None
    """The rows' errors, which cannot cancel, as a share of the manual count."""


def _instant(row: Row, column: str, zone: Zone) -> int:
    try:
        return parse_time(row.cells[column], zone, is_end=column == "end")
    except ValueError as error:
        raise row.fault(column, str(error)) from None


def _manual(row: Row, zone: Zone) -> ManualCount:
    period = Period(_instant(row, "start", zone), _instant(row, "end", zone))
    if period.end <= period.start:
        raise row.fault("end", "is not after the start")
    if (":" in row.cells["start"]) != (":" in row.cells["end"]):
        raise row.fault("end", "and the start must both have a time of day, or neither")
    counts = {way: count for way in LINE_SUMS if (count := row.count(way)) is not None}
    if not counts:
        raise InputError(f"{row.place}: has no count under in or out")
    return ManualCount(row.cells["line"], period, counts, row)


def read_manual(path: Path, zone: Zone) -> list[ManualCount]:
    counts = [_manual(row, zone) for row in read_sheet(path, COLUMNS)]
    span = span_of(counts)
    if span.end - span.start > 86_400 * MOST_DAYS:
        raise InputError(f"{path}: spans more than the limit of {MOST_DAYS:,} days")
    return counts


def span_of(counts: list[ManualCount]) -> Period:
    return Period(min(c.period.start for c in counts), max(c.period.end for c in counts))


def _line_named(count: ManualCount, lines: Collection[str]) -> str:
    if count.line in lines:
        return count.line
    typed = count.line.removeprefix("'").casefold().split()
    alike = [name for name in lines if name.casefold().split() == typed]
    if len(alike) != 1:
        known = ", ".join(map(repr, lines)) or "none"
        raise count.row.fault("line", f"was not counted at these times; lines that were: {known}")
    return alike[0]


def compare(db: sqlite3.Connection, counts: list[ManualCount]) -> Comparison:
    edges = sorted({edge for count in counts for edge in count.period})
    found, index = tally(db, edges), {edge: number for number, edge in enumerate(edges)}
    lines = [shape.name for shape in found if shape.kind == "line"]
    rows = []
    for count in counts:
        line, (start, end) = _line_named(count, lines), count.period
        series, part = found[Shape("line", line)], slice(index[start], index[end])
        observed = min(float(series.observed_s[part].sum()) / (end - start), 1)
        for way, manual in count.counts.items():
            sensor = round(series.sums[part, LINE_SUMS.index(way)].sum())
            rows.append((Compared(line, way, count.period, manual, sensor, observed), count.row))
    rows.sort(key=lambda pair: (pair[0].line, pair[0].direction, pair[0].period))
    for (earlier, _), (later, row) in itertools.pairwise(rows):
        same = (earlier.line, earlier.direction) == (later.line, later.direction)
        if same and later.period.start < earlier.period.end:
            raise row.fault("start", f"is within another row for {later.line!r}")
    compared = sorted((row for row, _ in rows), key=lambda row: (row.line, row.period))
    manual, sensor = sum(row.manual for row in compared), sum(row.sensor for row in compared)
    missed = sum(abs(row.sensor - row.manual) for row in compared)
    return Comparison(compared, manual, sensor, missed / manual if manual else None)
