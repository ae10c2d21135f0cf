"""Ranks the places where the network might look, so that its budget goes where it matters."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from camera_daemon.arrays import Array, Boxes
from camera_daemon.scene.grid import cells_of
from camera_daemon.scene.model import SceneModel

LEVEL_STEP = math.sqrt(2)
TALLEST = 1.3  # frame heights
SPACING = 1 / 3  # between places, in body heights
SURROUND = (3, 1.6)  # body widths and heights
PATCH = (3, 5)  # rows and columns of places that are searched together, since they share most work
PATCH_OVERHEAD = 3  # the work around a patch, in places

TOLERANCE = 2.0  # in surprise: a place also serves the heights and feet around its own
LIKELY = 0.55
IMPLAUSIBLE = 0.1  # still worth this much: the model may be wrong, or someone is on a stair
TURNS = 7  # the implausible places are considered one frame in this many

LEAST_FOREGROUND = 0.1
FOREGROUND_URGENCY = 4.5
REST_S, MOST_RESTED = 0.25, 9  # a place that was just searched can wait
FIRST_PATCH_URGENCY = 1.3
LEAST_URGENCY = 0.4
MOST_LOOKS = 1000


class Agenda(NamedTuple):
    """Looks, the most urgent first."""

    looks: Array
    origins: Array
    """For each look, its place's index, or its track's counted from the end."""
    track_count: int


def level_heights(smallest: float, frame_height: int) -> list[float]:
    first = smallest * math.sqrt(LEVEL_STEP)
    count = max(math.floor(math.log(TALLEST * frame_height / first, LEVEL_STEP)) + 1, 1)
    return [first * LEVEL_STEP**level for level in range(count)]


def _level_places(width: int, height: int, level: float) -> Array:
    """Rows of centre, body height, and the row and column of the patch."""
    step = SPACING * level
    shape = max(round(height / step), 1), max(round(width / step), 1)
    rows, columns = np.indices(shape).reshape(2, -1)
    return np.column_stack(
        [
            (columns + 0.5) * step,
            (rows + 0.5) * step,
            np.full(len(rows), level),
            rows // PATCH[0],
            columns // PATCH[1],
        ]
    )


class Scheduler:
    """A place is one position and height of a person, on a grid that covers all of them."""

    def __init__(self, width: int, height: int, heights: list[float], aspect: float) -> None:
        # Tall ones first: they are few, and the first person found says where the rest can be.
        x, y, tall, row, column = np.concatenate(
            [_level_places(width, height, level) for level in heights[::-1]]
        ).T
        levels = np.unique(tall, return_inverse=True)[1]
        self._patches = np.unique(levels * 1e8 + row * 1e4 + column, return_inverse=True)[1]
        centres, reach = np.column_stack([x, y, x, y]), np.outer(tall / 2, (-1, -1, 1, 1))
        body = reach * (aspect, 1, aspect, 1)
        self._outlines = np.hstack([centres + body, centres + body * np.tile(SURROUND, 2)])
        self._looks = np.column_stack([centres + reach * SPACING * (0.8, 0.6, 0.8, 0.6), tall])
        self._feet = x / width, (y + tall / 2) / height, tall / height
        self._cells = cells_of(*self._feet[:2])
        # Small places are many, and mostly empty.
        self._rarity = np.sqrt(np.minimum(5 * tall / height, 1.5))
        self._last_look = np.full(len(x), -np.inf)
        self._revision, self._turn = -1, 0

    def plan(
        self,
        time: float,
        scene: SceneModel,
        track_looks: Array,
        unexplained: Callable[[Boxes], Array],
        sweep: int,
    ) -> Agenda:
        """`track_looks` are looks with an urgency. `unexplained` gives shares of new foreground.

        `sweep` places without foreground are added, for people who have not moved since the start.
        """
        if scene.revision != self._revision:
            self._weigh_places(scene)
        places, urgency = self._stirring_places(time, unexplained)
        due = np.flatnonzero(track_looks[:, 5] > LEAST_URGENCY)
        urgencies = np.concatenate([track_looks[due, 5], urgency])
        order = np.argsort(-urgencies, kind="stable")[:MOST_LOOKS]
        origins = np.concatenate([due - len(track_looks), places])[order]
        looks = np.concatenate([track_looks[due, :5], self._looks.take(places, 0)]).take(order, 0)
        if sweep:
            stale = self._likely[np.argsort(self._last_look[self._likely], kind="stable")[:sweep]]
            looks = np.concatenate([looks, self._looks[stale]])
            origins = np.concatenate([origins, stale])
        return Agenda(looks, origins, len(track_looks))

    def record(self, time: float, agenda: Agenda, taken: int) -> Array:
        """Notes that the first looks were taken. Returns, per track, whether its own was."""
        done = agenda.origins[:taken]
        self._last_look[done[done >= 0]] = time
        looked_at = np.zeros(agenda.track_count, bool)
        looked_at[done[done < 0]] = True
        return looked_at

    def _stirring_places(
        self, time: float, unexplained: Callable[[Boxes], Array]
    ) -> tuple[Array, Array]:
        self._turn = (self._turn + 1) % TURNS
        places = self._places_by_turn[self._turn]
        shares = unexplained(self._outlines.take(places, 0).reshape(-1, 4))
        contrast = shares[::2] - shares[1::2]  # inside a larger blob, a place has the wrong size
        stirring = np.flatnonzero(contrast > LEAST_FOREGROUND)
        places, contrast = places[stirring], contrast[stirring]
        if not len(places):
            return places, contrast
        rested = np.sqrt(np.minimum((time - self._last_look[places]) / REST_S, MOST_RESTED))
        patches = self._patches[places]
        worth = np.bincount(patches, contrast * self._worth[places] * rested)
        urgency = FOREGROUND_URGENCY * worth / (np.bincount(patches) + PATCH_OVERHEAD)
        urgent = urgency[patches] > LEAST_URGENCY
        # However much stirs, only the first few patches go before the tracks.
        ranked = np.argsort(-urgency, kind="stable")
        urgency[ranked] = np.minimum(
            urgency[ranked], FIRST_PATCH_URGENCY / np.arange(1, len(ranked) + 1)
        )
        return places[urgent], urgency[patches[urgent]]

    def _weigh_places(self, scene: SceneModel) -> None:
        fit = np.exp(-0.5 * (scene.heights.surprise(*self._feet)[0] / TOLERANCE) ** 2)
        interest = 1 + scene.traffic.interest()[self._cells] / 2
        self._worth = np.maximum(fit, IMPLAUSIBLE) * interest * self._rarity
        self._likely = np.flatnonzero(fit > LIKELY)
        plausible, rest = np.flatnonzero(fit > IMPLAUSIBLE), np.flatnonzero(fit <= IMPLAUSIBLE)
        self._places_by_turn = [
            np.concatenate([plausible, rest[turn::TURNS]]) for turn in range(TURNS)
        ]
        self._revision = scene.revision
