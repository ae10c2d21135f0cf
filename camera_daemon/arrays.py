"""The values that are numpy arrays. Subscribers and `camera-ctl` start faster without them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Pixels = NDArray[np.uint8]
Planes = tuple[Pixels, Pixels, Pixels]
Boxes = NDArray[np.float64]
"""One box a row."""


@dataclass(frozen=True, slots=True)
class Frame:
    planes: Planes
    """Y, U and V, upright."""
    time: float
    """Seconds on the source's clock; it always increases."""
    pixel_aspect: float = 1.0
    full_range: bool = False
    """True if black is 0 and white 255, not 16 and 235."""

    @property
    def size(self) -> tuple[int, int]:
        height, width = self.planes[0].shape
        return width, height

    @property
    def aspect(self) -> float:
        """Width over height, as it is seen."""
        width, height = self.size
        return width * self.pixel_aspect / height
