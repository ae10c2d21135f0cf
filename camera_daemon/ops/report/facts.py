"""What the report says, before it is drawn."""

import sqlite3
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from camera_daemon.ops.count_rows import plain_figures
from camera_daemon.ops.manual_count import Comparison
from camera_daemon.ops.movement import Movement
from camera_daemon.ops.periods import Period, Zone, edges_of, local
from camera_daemon.ops.tally import SUMS, Series, Shape, tally
from camera_daemon.types import InputError

LONGEST_BY_HOUR_S = 2 * 86_400 + 3600


@dataclass(frozen=True)
class Grouped:
    """Hours, added up into groups."""

    labels: list[str]
    edges: list[int]
    """As if the groups followed each other: only their lengths have a meaning."""
    counts: dict[Shape, Series]


@dataclass(frozen=True)
class Facts:
    period: Period
    zone: Zone
    whole: Grouped
    over_time: Grouped
    by_hour_of_day: Grouped | None
    """Of a period so long that `over_time` is by day."""
    movement: Movement | None
    comparison: Comparison | None

    def summary(self) -> dict[str, Any]:
        def times(period: Period) -> dict[str, str]:
            return {key: local(at, self.zone).isoformat() for key, at in period._asdict().items()}

        totals: dict[str, dict[str, Any]] = {f"{kind}s": {} for kind in SUMS}
        for (kind, name), series in self.whole.counts.items():
            figures = plain_figures(kind, series, self.whole.edges)
            totals[f"{kind}s"][name] = {key: value for key, [value] in figures.items()}
        manual = msgspec.to_builtins(self.comparison)
        for row in manual["rows"] if manual else ():
            row |= times(Period(*row.pop("period")))
        return times(self.period) | totals | {"manual": manual}


def _grouped(hours: dict[Shape, Series], edges: list[int], keys: list[Any], form: str) -> Grouped:
    distinct = {key: number for number, key in enumerate(sorted(set(keys)))}
    group = np.array([distinct[key] for key in keys])
    order = np.argsort(group, kind="stable")
    firsts = np.unique(group[order], return_index=True)[1]
    counts = {
        shape: Series(
            np.add.reduceat(series.observed_s[order], firsts),
            np.add.reduceat(series.sums[order], firsts),
            np.maximum.reduceat(series.peak[order], firsts),
        )
        for shape, series in hours.items()
    }
    lengths = np.add.reduceat(np.diff(edges)[order], firsts)
    return Grouped([form.format(key) for key in distinct], [0, *lengths.cumsum().tolist()], counts)


def gather(
    db: sqlite3.Connection,
    period: Period,
    zone: Zone,
    movement: Movement | None,
    comparison: Comparison | None,
) -> Facts:
    edges = edges_of(period, "hour", zone)
    hours, starts = tally(db, edges), [local(edge, zone) for edge in edges[:-1]]
    if not hours and not movement:
        first, last = (f"{local(edge, zone):%Y-%m-%d %H:%M}" for edge in period)
        raise InputError(f"the journal has no counts and no paths from {first} to {last}")
    if period.end - period.start <= LONGEST_BY_HOUR_S:
        form = "%H:%M" if starts[0].date() == starts[-1].date() else "%a %H:%M"
        over_time, by_hour = Grouped([f"{at:{form}}" for at in starts], edges, hours), None
    else:
        over_time = _grouped(hours, edges, [at.date() for at in starts], "{0.day} {0:%b}")
        by_hour = _grouped(hours, edges, [at.hour for at in starts], "{:02}:00")
    whole = _grouped(hours, edges, [0] * len(starts), "")
    return Facts(period, zone, whole, over_time, by_hour, movement, comparison)
