"""Which side of each line and zone every counted person is on. The core does the geometry."""

from collections.abc import Iterator, Sequence

import numpy as np

from camera_daemon import _core
from camera_daemon.arrays import Array, Boxes
from camera_daemon.geometry import corners
from camera_daemon.settings import Line, Mask, Zone
from camera_daemon.types import Box

MARGIN = 0.1  # body heights, about 17 cm: how far past a boundary the feet must be


def _outlines(
    lines: Sequence[Line], areas: Sequence[Zone | Mask], aspect: float
) -> _core.Boundaries:
    return _core.Boundaries(
        [np.multiply(line.points, (aspect, 1)) for line in lines],
        [np.multiply(corners(area), (aspect, 1)) for area in areas],
        aspect,
    )


class Masks:
    def __init__(self, masks: Sequence[Mask]) -> None:
        self._core = _outlines((), masks, 1)

    def cover(self, boxes: Boxes) -> Array:
        """Per box in fractions, whether its feet are in a mask."""
        return self._core.in_any_zone(np.column_stack([boxes[:, 0:3:2].mean(1), boxes[:, 3]]))


class Boundaries:
    """A slot holds one person's sides."""

    def __init__(self) -> None:
        self._shapes: list[Line | Zone] = []
        self._states = np.zeros((0, 0, 2))
        self._free: list[int] = []
        self.reshape((), (), 1)

    def reshape(self, lines: Sequence[Line], zones: Sequence[Zone], aspect: float) -> None:
        """A line keeps its sides unless it was changed, and a zone while it keeps its name."""
        columns = {self._identity(shape): column for column, shape in enumerate(self._shapes)}
        self._shapes, self._aspect = [*lines, *zones], aspect
        self._core = _outlines(lines, zones, aspect)
        before = self._states
        self._states = np.full((len(before), len(self._shapes), 2), np.nan)
        for column, shape in enumerate(self._shapes):
            if (old := columns.get(self._identity(shape))) is not None:
                self._states[:, column] = before[:, old]

    @staticmethod
    def _identity(shape: Line | Zone) -> Line | str:
        return shape if isinstance(shape, Line) else shape.name

    def take_slot(self) -> int:
        if not self._free:
            count = len(self._states)
            more = np.empty((count + 8, *self._states.shape[1:]))
            self._states = np.concatenate([self._states, more])
            self._free += range(count, len(self._states))
        self._states[self._free[-1]] = np.nan
        return self._free.pop()

    def release(self, slot: int) -> None:
        self._free.append(slot)

    def advance(
        self, slots: list[int], boxes: list[Box]
    ) -> Iterator[tuple[int, Line | Zone, bool]]:
        """Takes the steps in order. Yields a step's index, what it passed, and whether inward."""
        half = self._aspect / 2
        steps: list[float] = []
        for slot, (left, top, right, bottom) in zip(slots, boxes, strict=True):
            steps += slot, half * (left + right), bottom, MARGIN * (bottom - top)
        changes = self._core.advance(np.array(steps).reshape(-1, 4), self._states)
        for step, shape, by in changes.astype(int).tolist():
            yield step, self._shapes[shape], by > 0
