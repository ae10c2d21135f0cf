"""How well each detection fits each track."""

from collections.abc import Sequence

import numpy as np

from camera_daemon.arrays import Array, Boxes
from camera_daemon.boxes import areas, shared_areas
from camera_daemon.tracking.tracker import Track

CENTRE_SPREAD = (0.05, 0.06)  # of a detection around the true centre, in heights
HEIGHT_SPREAD = 0.09
TAIL = 8.0  # degrees of freedom: boxes in a crowd stray further than a Gaussian allows
BEST_FIT = 8.0
APPEARANCE_WEIGHT = 4.0
SAME_LOOK = 0.6  # the distance that counts neither for nor against
LARGEST_LOOK_DISTANCE = 1.4


def hidden_shares(boxes: Boxes, others: Boxes) -> Array:
    """How much of each box is behind others. Whoever's feet are lower in the frame is nearer."""
    nearer = others[:, 3] > boxes[:, 3:]
    return np.asarray(np.minimum((shared_areas(boxes, others) * nearer).sum(1) / areas(boxes), 1))


def motion_fit(tracks: Sequence[Track], boxes: Boxes) -> Array:
    """A log likelihood, scaled so that 0 is as good as no match."""
    x, y, height, x_variance, y_variance, height_variance = np.array(
        [
            (
                m.x.position,
                m.y.position,
                m.height,
                m.x.position_variance,
                m.y.position_variance,
                m.height_variance,
            )
            for m in (track.motion for track in tracks)
        ]
    ).T[..., None]
    x_noise, y_noise = (CENTRE_SPREAD[0] * height) ** 2, (CENTRE_SPREAD[1] * height) ** 2
    x_variance, y_variance = x_variance + x_noise, y_variance + y_noise
    squared = (
        ((boxes[:, 0] + boxes[:, 2]) / 2 - x) ** 2 / x_variance
        + ((boxes[:, 1] + boxes[:, 3]) / 2 - y) ** 2 / y_variance
        + np.log((boxes[:, 3] - boxes[:, 1]) / height) ** 2 / (height_variance + HEIGHT_SPREAD**2)
    )
    vagueness = np.log(x_variance * y_variance / (x_noise * y_noise)) / 2
    return np.asarray(BEST_FIT - vagueness - (TAIL + 3) / 2 * np.log1p(squared / TAIL))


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
