"""Where people spent their time and which ways they went, from the journal's trajectories."""

import itertools
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.messages import TrajectoryMessage
from camera_daemon.ops.periods import Period
from camera_daemon.ops.records import decoded

CELLS = 48
PATH_POINTS = 9
PLACE_RADIUS = 0.17  # of the frame: ends that lie this close are one door or one edge
MOST_PLACES, MOST_FLOWS = 12, 6
LEAST_PEOPLE = 3  # a flow never shows one person's path


class Flow(NamedTuple):
    people: int
    path: Array


@dataclass(frozen=True)
class Movement:
    people: int
    period: Period
    """From the first trajectory to the last. They are not kept as long as counts are."""
    seconds: Array
    """Spent in each cell of the frame, by row."""
    flows: list[Flow]


class _Ended(msgspec.Struct):
    time_ns: int


def newest_trajectories(db: sqlite3.Connection, period: Period) -> Iterator[TrajectoryMessage]:
    """Of people, as against things that never moved, whose tracks ended in the period."""
    for [body] in db.execute("SELECT body FROM trajectory ORDER BY seq DESC"):
        if period.start <= decoded(body, _Ended).time_ns // 10**9 < period.end:
            message = decoded(body, TrajectoryMessage)
            if message.reason != "never_moved" and len(message.path) > 1:
                yield message


def _evenly(feet: Array) -> Array:
    walked = np.append(0, np.hypot(*np.diff(feet, axis=0).T).cumsum())
    marks = np.linspace(0, walked[-1], PATH_POINTS)
    return np.column_stack([np.interp(marks, walked, axis) for axis in feet.T])


def _places(ends: Array) -> Array:
    """Numbers each end by the nearest busy place, or with -1 if none is near."""
    cells, cell_of, people = np.unique(
        np.rint(ends * 24) / 24, axis=0, return_inverse=True, return_counts=True
    )
    apart = np.linalg.norm(cells[:, None] - cells, axis=2)
    closeness, centres = np.maximum(1 - apart / PLACE_RADIUS, 0), list[int]()
    free = np.ones(len(cells), bool)
    while free.any() and len(centres) < MOST_PLACES:
        centres.append((closeness @ (people * free) * free).argmax())
        free &= apart[centres[-1]] >= PLACE_RADIUS
    return np.where(free, -1, apart[centres].argmin(axis=0))[cell_of.ravel()]


def _flows(paths: Array) -> list[Flow]:
    routes = _places(paths[:, (0, -1)].reshape(-1, 2)).reshape(-1, 2)
    taken = Counter(map(tuple, routes[(routes >= 0).all(axis=1)].tolist())).most_common()
    flows = (
        Flow(people, np.median(paths[(routes == route).all(axis=1)], axis=0))
        for route, people in taken
        if route[0] != route[1] and people >= LEAST_PEOPLE
    )
    return list(itertools.islice(flows, MOST_FLOWS))


def movement_of(trajectories: Iterable[TrajectoryMessage]) -> Movement | None:
    seconds, paths, times = np.zeros((CELLS, CELLS)), [], list[int]()
    for trajectory in trajectories:
        table = np.array([(point.offset_s, *point.foot) for point in trajectory.path])
        feet = table[:, 1:].clip(0, 1)
        columns, rows = np.minimum(feet[1:] * CELLS, CELLS - 1).astype(int).T
        np.add.at(seconds, (rows, columns), np.diff(table[:, 0]))
        paths.append(_evenly(feet))
        times += trajectory.start_ns // 10**9, trajectory.time_ns // 10**9
    if len(paths) < LEAST_PEOPLE:
        return None
    return Movement(len(paths), Period(min(times), max(times)), seconds, _flows(np.array(paths)))
