"""The descriptors by name, and their distances on the one scale that the trackers use."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from camera_daemon._core import ColourHistogram, LbpHistogram
from camera_daemon.arrays import Array
from camera_daemon.settings import DescriptorName, TrackerSettings
from camera_daemon.vision.descriptors.binary import Binary, brief, brisk, freak, orb
from camera_daemon.vision.descriptors.dct import Dct
from camera_daemon.vision.descriptors.descriptor import Descriptor
from camera_daemon.vision.descriptors.histograms import CumulativeHistogram, Histogram


class Kind(NamedTuple):
    make: Callable[[], Descriptor]
    threshold: float
    """The distance that speaks neither for one person nor for two."""
    gap: float
    """From the usual distance within one person to that between two."""


# From the study in docs/theses.md. Its pairs lie further apart in time than a tracker's, so its
# gaps are all widened by the factor that takes the DCT's to 0.8.
DESCRIPTORS: dict[DescriptorName, Kind] = {
    "dct": Kind(Dct, 0.8, 0.8),
    "lbp": Kind(lambda: Histogram(LbpHistogram()), 0.384, 0.083),
    "colour": Kind(lambda: Histogram(ColourHistogram()), 0.51, 0.36),
    "colour_cumulative": Kind(lambda: CumulativeHistogram(ColourHistogram()), 0.213, 0.24),
    "brief": Kind(lambda: Binary(brief()), 0.229, 0.036),
    "orb": Kind(lambda: Binary(orb()), 0.269, 0.017),
    "brisk": Kind(lambda: Binary(brisk()), 0.268, 0.02),
    "freak": Kind(lambda: Binary(freak()), 0.226, 0.017),
}


class Appearance:
    """The chosen descriptor, with its distances stretched and shifted to be like the DCT's."""

    def __init__(self, settings: TrackerSettings) -> None:
        kind, model = DESCRIPTORS[settings.descriptor], DESCRIPTORS["dct"]
        self._descriptor = kind.make()
        self.describe, self.blend = self._descriptor.describe, self._descriptor.blend
        self._gain = model.gap / kind.gap
        threshold = settings.descriptor_threshold or kind.threshold
        self._offset = model.threshold - self._gain * threshold

    def distances(self, first: Array, second: Array) -> Array:
        distances = self._descriptor.distances(first, second)
        if self._gain == 1 and not self._offset:
            return distances
        return np.asarray(np.maximum(self._gain * distances + self._offset, 0))
