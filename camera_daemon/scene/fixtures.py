"""Things that look like people and never move: dummies, posters, bins."""

import numpy as np

from camera_daemon.arrays import Array, Boxes
from camera_daemon.boxes import NO_BOXES, overlaps
from camera_daemon.types import Box

MOST_FIXTURES = 64
SAME_OVERLAP = 0.5


class Fixtures:
    def __init__(self, boxes: Boxes = NO_BOXES) -> None:
        self.boxes = boxes

    def add(self, box: Box) -> None:
        self.boxes = np.vstack([self.boxes, box])[-MOST_FIXTURES:]

    def cover(self, boxes: Boxes) -> Array:
        return np.asarray((overlaps(boxes, self.boxes) > SAME_OVERLAP).any(1))
