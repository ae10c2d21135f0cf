"""The places where the network might look, and what the scene says of each."""

import math

import numpy as np

from camera_daemon._core import Scheduler
from camera_daemon.arrays import Array
from camera_daemon.scene.grid import cells_of
from camera_daemon.scene.model import SceneModel

LEVEL_STEP = math.sqrt(2)
TALLEST = 1.3  # frame heights
SPACING = 1 / 3  # between places, in body heights
SURROUND = (3, 1.6)  # body widths and heights
PATCH = (3, 5)  # rows and columns of places that are searched together, since they share most work
TOLERANCE = 2.0  # in surprise: a place also serves the heights and feet around its own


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


class Places:
    """A place is one position and height of a person, on a grid that covers all of them."""

    def __init__(self, width: int, height: int, heights: list[float], aspect: float) -> None:
        # Tall ones first: they are few, and the first person found says where the rest can be.
        x, y, tall, row, column = np.concatenate(
            [_level_places(width, height, level) for level in heights[::-1]]
        ).T
        levels = np.unique(tall, return_inverse=True)[1]
        patches = np.unique(levels * 1e8 + row * 1e4 + column, return_inverse=True)[1]
        centres, reach = np.column_stack([x, y, x, y]), np.outer(tall / 2, (-1, -1, 1, 1))
        body = reach * (aspect, 1, aspect, 1)
        surround, spacing = body * np.tile(SURROUND, 2), reach * SPACING * (0.8, 0.6, 0.8, 0.6)
        self.scheduler = Scheduler(
            np.column_stack([centres + body, centres + surround, centres + spacing, tall, patches])
        )
        self._bodies = (centres + body) / (width, height, width, height)
        self._cells = cells_of(x / width, self._bodies[:, 3])
        # Small places are many, and mostly empty.
        self._rarity = np.sqrt(np.minimum(5 * tall / height, 1.5))
        self._revision = -1

    def weigh(self, scene: SceneModel) -> None:
        """Tells the scheduler what the scene has learned, if that has changed."""
        if scene.revision == self._revision:
            return
        fit = np.exp(-0.5 * (scene.heights.plane.surprise(self._bodies) / TOLERANCE) ** 2)
        interest = 1 + scene.traffic.interest()[self._cells] / 2
        self.scheduler.weigh(np.column_stack([fit, interest * self._rarity]))
        self._revision = scene.revision
