"""The coarse grid on which the scene is remembered."""

import numpy as np

from camera_daemon.arrays import Array

COLUMNS, ROWS = 16, 16
CELLS = COLUMNS * ROWS


def cell_of(x: float, y: float) -> int:
    """For a point in fractions of the frame; one outside it belongs to the nearest cell."""
    return min(max(int(y * ROWS), 0), ROWS - 1) * COLUMNS + min(
        max(int(x * COLUMNS), 0), COLUMNS - 1
    )


def cells_of(x: Array, y: Array) -> Array:
    return np.asarray(
        (y * ROWS).astype(int).clip(0, ROWS - 1) * COLUMNS
        + (x * COLUMNS).astype(int).clip(0, COLUMNS - 1)
    )
