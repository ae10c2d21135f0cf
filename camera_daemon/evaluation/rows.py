"""Writes results as MOTChallenge rows: frames and pixels both count from 1."""

import operator
from collections.abc import Iterator, Sequence

import numpy as np

from camera_daemon.boxes import as_reported
from camera_daemon.outcome import Trajectory
from camera_daemon.types import Box


def row(frame: int, track: int, box: Box, size: tuple[int, int]) -> str:
    left, top, right, bottom = map(operator.mul, as_reported(box), size * 2)
    place = f"{left + 1:.2f},{top + 1:.2f},{right - left:.2f},{bottom - top:.2f}"
    return f"{frame},{track},{place},1,-1,-1,-1\n"


def finished_rows(
    trajectories: Sequence[Trajectory], times: Sequence[float], sizes: Sequence[tuple[int, int]]
) -> Iterator[str]:
    """Each trajectory at every frame from its first sighting to its last, by frame."""
    clock, parts = np.array(times), [np.zeros((0, 6))]
    halfways = (clock[:-1] + clock[1:]) / 2  # the pipeline rounds times
    for trajectory in trajectories:
        first, last = halfways.searchsorted([trajectory.times[0], trajectory.times[-1]])
        indices = np.arange(first, last + 1)
        edges = [
            np.interp(clock[indices], trajectory.times, edge)
            for edge in np.array(trajectory.boxes).T
        ]
        parts.append(np.column_stack([indices, np.full(len(indices), trajectory.id), *edges]))
    table = np.concatenate(parts)
    for index, track, left, top, right, bottom in table[np.lexsort((table[:, 1], table[:, 0]))]:
        yield row(int(index) + 1, int(track), (left, top, right, bottom), sizes[int(index)])
