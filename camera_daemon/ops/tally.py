"""Adds up the journal's counts between given instants."""

import itertools
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.messages import CountMessage
from camera_daemon.ops.records import decoded
from camera_daemon.stream import totals
from camera_daemon.stream.totals import LINE_SUMS, QUARTER_S, ZONE_SUMS, Layout
from camera_daemon.types import InputError

Kind = Literal["line", "zone", "room"]
SUMS: dict[Kind, tuple[str, ...]] = {"line": LINE_SUMS, "zone": ZONE_SUMS, "room": ()}
MOST_ROWS = 1_000_000
READ_AT_ONCE = 256


class Shape(NamedTuple):
    kind: Kind
    name: str


@dataclass(frozen=True)
class Series:
    """Of one line, zone or room, with a row for each interval."""

    observed_s: Array
    sums: Array
    """The columns are those of `SUMS`."""
    peak: Array


class _Batch(NamedTuple):
    layout: Layout
    starts: Array
    """Ascending."""
    observed_s: Array
    figures: Array


def _columns(layout: Layout) -> Iterator[tuple[Shape, slice, int | None]]:
    """Where each shape's sums and peak lie in a row."""
    first, peaks = 0, iter(range(layout.sums, layout.width))
    for (kind, sums), names in zip(SUMS.items(), layout, strict=True):
        for name in names:
            peak = None if kind == "line" else next(peaks)
            yield Shape(kind, name), slice(first, first + len(sums)), peak
            first += len(sums)


def _quarters(db: sqlite3.Connection, first: int, end: int, cut: Array) -> Iterator[_Batch]:
    """Those that no edge cuts."""
    layouts = totals.layouts(db)
    query = "SELECT layout, start, observed_s, figures FROM quarters WHERE start >= ? AND start < ?"
    cursor, left_out = db.execute(f"{query} ORDER BY start", (first, end)), set(cut.tolist())
    while rows := cursor.fetchmany(READ_AT_ONCE):
        rows = [row for row in rows if row[1] not in left_out]
        for number in dict.fromkeys(row[0] for row in rows):
            of_layout = (row for row in rows if row[0] == number)
            _, starts, observed, blobs = zip(*of_layout, strict=True)
            try:
                figures = np.frombuffer(b"".join(blobs), np.float32)
                figures = figures.reshape(len(blobs), layouts[number].width)
            except (KeyError, TypeError, ValueError):
                raise sqlite3.DatabaseError("a quarter does not match its layout") from None
            yield _Batch(layouts[number], np.array(starts), np.array(observed), figures)


def _messages(db: sqlite3.Connection, quarter: int, edges: Array) -> Iterator[_Batch]:
    """Those of one quarter, for when an edge cuts it."""
    span = "SELECT min(first_seq), max(last_seq) FROM quarters WHERE start = ?"
    query = "SELECT body FROM count WHERE seq BETWEEN ? AND ?"
    for [body] in db.execute(query, db.execute(span, [quarter]).fetchone()):
        message = decoded(body, CountMessage)
        start, end = message.start_ns // 10**9, message.end_ns // 10**9
        if not quarter <= start < quarter + QUARTER_S:
            continue
        if edges.searchsorted(start, "right") < edges.searchsorted(end):
            raise InputError(
                f"counts were kept in intervals of {end - start} s, which cannot be split;"
                " choose times and intervals that are multiples of that"
            )
        if edges[0] <= start < edges[-1]:
            layout, figures = totals.flatten(message)
            observed = totals.observed_s(message)
            yield _Batch(layout, np.array([start]), np.array([observed]), np.array([figures]))


def _batches(db: sqlite3.Connection, edges: Array) -> Iterator[_Batch]:
    cut = np.unique(edges[edges % QUARTER_S > 0] // QUARTER_S * QUARTER_S)
    yield from _quarters(db, int(edges[0]), int(edges[-1]), cut)
    for quarter in cut.tolist():
        yield from _messages(db, quarter, edges)


class _Sums:
    """What one layout's rows add up to in each interval."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.rows: dict[int, Array] = {}
        """By interval: the layout's figures, and then the observed seconds."""

    def add(self, batch: _Batch, edges: Array) -> None:
        intervals = edges.searchsorted(batch.starts, "right") - 1
        bounds = [0, *(np.flatnonzero(np.diff(intervals)) + 1).tolist(), len(intervals)]
        sums = self.layout.sums
        for first, end in itertools.pairwise(bounds):
            row = self.rows.setdefault(int(intervals[first]), np.zeros(self.layout.width + 1))
            row[:sums] += batch.figures[first:end, :sums].sum(axis=0)
            np.maximum(row[sums:-1], batch.figures[first:end, sums:].max(axis=0), out=row[sums:-1])
            row[-1] += batch.observed_s[first:end].sum()


def _only(names: Collection[str], batch: _Batch) -> _Batch:
    kept = [place for place in _columns(batch.layout) if place[0].name in names]
    columns = [column for _, sums, _ in kept for column in range(sums.start, sums.stop)]
    columns += [peak for _, _, peak in kept if peak is not None]
    layout = Layout(*(tuple(name for name in kind if name in names) for kind in batch.layout))
    return batch._replace(layout=layout, figures=batch.figures[:, columns])


def tally(
    db: sqlite3.Connection, edges: Sequence[int], names: Collection[str] = ()
) -> dict[Shape, Series]:
    """Of each shape that was counted, or of those named: lines first, then zones and rooms."""
    instants, length = np.array(edges), len(edges) - 1
    by_layout: dict[Layout, _Sums] = {}
    shapes: set[Shape] = set()
    for whole in _batches(db, instants):
        batch = _only(names, whole) if names else whole
        if batch.layout not in by_layout:
            by_layout[batch.layout] = _Sums(batch.layout)
            shapes.update(shape for shape, _, _ in _columns(batch.layout))
            if length * len(shapes) > MOST_ROWS:
                raise InputError(
                    f"that is over {MOST_ROWS:,} rows; choose a shorter period or longer intervals"
                )
        by_layout[batch.layout].add(batch, instants)
    found: dict[Shape, Series] = {}
    while by_layout:
        layout, summed = by_layout.popitem()
        intervals, rows = np.array(list(summed.rows)), np.array(list(summed.rows.values()))
        for shape, sums, peak in _columns(layout):
            empty = np.zeros(length), np.zeros((length, len(SUMS[shape.kind]))), np.zeros(length)
            series = found.setdefault(shape, Series(*empty))
            series.observed_s[intervals] += rows[:, -1]
            series.sums[intervals] += rows[:, sums]
            if peak is not None:
                series.peak[intervals] = np.maximum(series.peak[intervals], rows[:, peak])
    return dict(sorted(found.items(), key=lambda item: list(SUMS).index(item[0].kind)))
