"""What all descriptors have in common."""

from abc import ABC, abstractmethod

import numpy as np

from camera_daemon.arrays import Array, Boxes
from camera_daemon.vision.picture import Picture

_INSETS = np.diag([0.2, 0.07])
TO_MIDDLE = np.eye(4) + np.block([[-_INSETS, _INSETS], [_INSETS, -_INSETS]])
"""`boxes @ TO_MIDDLE` leaves out their sides and ends, which are mostly background."""


class Descriptor(ABC):
    @abstractmethod
    def describe(self, picture: Picture, boxes: Boxes) -> Array:
        """One row a box."""

    @abstractmethod
    def distances(self, first: Array, second: Array) -> Array:
        """From each of the first rows to each of the second."""

    def blend(self, old: Array, new: Array, share: float) -> Array:
        """One step of a running mean."""
        return np.asarray(old + share * (new - old))
