"""Where people walk, enter and vanish."""

import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.outcome import Trajectory
from camera_daemon.scene.grid import CELLS, cell_of
from camera_daemon.types import Box

WALKED, ENTERED, VANISHED = range(3)
MEMORY = 200  # walkers through a cell, after which older ones fade
DOUBT = 3  # walkers: a share means little until a cell has seen more than these


def _cell(box: Box) -> int:
    return cell_of((box[0] + box[2]) / 2, box[3])


class Traffic:
    def __init__(self, counts: Array | None = None) -> None:
        self.counts = np.zeros((CELLS, 3)) if counts is None else counts

    def add(self, trajectory: Trajectory) -> None:
        cells = [_cell(box) for box in trajectory.boxes]
        if len(set(cells)) < 3:  # it went nowhere
            return
        self.counts[list(set(cells)), WALKED] += 1
        self.counts[cells[0], ENTERED] += 1
        self.counts[cells[-1], VANISHED] += trajectory.reason in ("left", "lost")
        self.counts[self.counts[:, WALKED] > MEMORY] /= 2

    def interest(self) -> Array:
        """Per cell, from 0 to 2: half for being walked on, and half for being an entrance."""
        walked = self.counts[:, WALKED]
        return np.asarray((walked + self.counts[:, ENTERED]) / (walked + DOUBT))

    def is_exit(self, box: Box) -> bool:
        walked, _, vanished = self.counts[_cell(box)].tolist()
        return bool(vanished > 0.5 * (walked + DOUBT))
