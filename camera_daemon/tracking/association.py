"""How well each detection fits each track."""

from collections.abc import Sequence

import numpy as np

from camera_daemon._core import motion_fits
from camera_daemon.arrays import Array, Boxes
from camera_daemon.tracking.tracker import Track

APPEARANCE_WEIGHT = 4.0
SAME_LOOK = 0.6  # the distance that counts neither for nor against
LARGEST_LOOK_DISTANCE = 1.4


def motion_fit(tracks: Sequence[Track], boxes: Boxes) -> Array:
    """A log likelihood, scaled so that 0 is as good as no match."""
    predictions: list[float] = []
    for track in tracks:
        motion = track.motion
        x, y = motion.x, motion.y
        predictions += x.position, y.position, motion.height
        predictions += x.position_variance, y.position_variance, motion.height_variance
    return motion_fits(np.array(predictions).reshape(-1, 6), boxes)


def look_fit(distance: Array, hidden: Array) -> Array:
    """To add to the motion's fit. A hidden detection's look is partly its occluder's."""
    return np.asarray(
        APPEARANCE_WEIGHT
        * (SAME_LOOK - np.minimum(distance, LARGEST_LOOK_DISTANCE))
        * (1 - hidden / 2)
    )


def greedy_pairs(merit: Array, allowed: Array) -> dict[int, int]:
    """Columns by row: the best allowed pair first, then the best of what is left, and so on."""
    pairs: dict[int, int] = {}
    for row, column in np.argwhere(allowed)[np.argsort(-merit[allowed], kind="stable")].tolist():
        if row not in pairs and column not in pairs.values():
            pairs[row] = column
    return pairs
