"""Local binary patterns (§3.2.2) and colour histograms (§3.2.3)."""

import numpy as np

from camera_daemon import _core
from camera_daemon.arrays import Array, Boxes
from camera_daemon.vision.descriptors.descriptor import TO_MIDDLE, Descriptor
from camera_daemon.vision.picture import Picture

LEVELS = 8


class Histogram(Descriptor):
    def __init__(self, core: _core.ColourHistogram | _core.LbpHistogram) -> None:
        self._core = core

    def describe(self, picture: Picture, boxes: Boxes) -> Array:
        return self._core.describe(picture, boxes @ TO_MIDDLE)

    def distances(self, first: Array, second: Array) -> Array:
        """One less the histograms' intersection, as in eq. 3.25."""
        return np.asarray(np.abs(first[:, None] - second).sum(2) / 2)


class CumulativeHistogram(Histogram):
    """Eq. 3.21: a colour that slips into the next bin changes it only a little."""

    def describe(self, picture: Picture, boxes: Boxes) -> Array:
        shares = super().describe(picture, boxes).reshape(-1, LEVELS, LEVELS, LEVELS)
        return np.asarray(shares.cumsum(1).cumsum(2).cumsum(3).reshape(-1, LEVELS**3) / LEVELS**2)
