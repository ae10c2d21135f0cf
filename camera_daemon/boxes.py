"""Arithmetic on boxes, and their optimal pairing."""

import lap
import numpy as np

from camera_daemon.arrays import Array, Boxes
from camera_daemon.types import Box

NO_BOXES: Boxes = np.zeros((0, 4))
OVERHANG = 0.2  # of the part in view


def from_corner_and_size(rows: Array) -> Boxes:
    return np.hstack([rows[:, :2], rows[:, :2] + rows[:, 2:4]]).astype(float)


def as_reported(box: Box) -> Box:
    """What lies beyond the frame is a guess, so a box in fractions keeps only some of it."""
    left, top, right, bottom = box
    across = OVERHANG * max(min(right, 1) - max(left, 0), 0.01)
    down = OVERHANG * max(min(bottom, 1) - max(top, 0), 0.01)
    return _within(left, across), _within(top, down), _within(right, across), _within(bottom, down)


def _within(edge: float, overhang: float) -> float:
    return min(max(edge, -overhang), 1 + overhang)


def share_in_view(box: Box, width: float, height: float) -> float:
    left, top, right, bottom = box
    across = max(min(right, width) - max(left, 0), 0)
    down = max(min(bottom, height) - max(top, 0), 0)
    return across * down / ((right - left) * (bottom - top))


def areas(boxes: Boxes) -> Array:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def shared_areas(first: Boxes, second: Boxes) -> Array:
    far = np.minimum(first[:, None, 2:4], second[:, 2:4])
    sides = np.maximum(far - np.maximum(first[:, None, :2], second[:, :2]), 0)
    return np.asarray(sides[..., 0] * sides[..., 1])


def overlaps(first: Boxes, second: Boxes) -> Array:
    """Intersection over union of each of the first with each of the second."""
    shared = shared_areas(first, second)
    return np.asarray(shared / (areas(first)[:, None] + areas(second) - shared + 1e-9))


def best_pairs(gains: Array) -> list[tuple[int, int]]:
    """The rows and columns, each used once, with the largest total of positive gains."""
    if not gains.size:
        return []
    columns, _ = lap.lapjv(-np.maximum(gains, 0), extend_cost=True, return_cost=False)
    pairs = enumerate(columns.tolist())
    return [(row, column) for row, column in pairs if column >= 0 and gains[row, column] > 0]
