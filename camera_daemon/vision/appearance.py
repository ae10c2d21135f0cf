"""The DCT descriptor of Loibner's §3.2.1."""

import numpy as np

from camera_daemon import _core
from camera_daemon.arrays import Array, Boxes
from camera_daemon.vision.picture import Picture

# The sides and ends of a box are mostly background.
INSET_ACROSS, INSET_DOWN = 0.2, 0.07
PLANE_WEIGHTS = (1.0, 3.5, 3.5)
BLOCK_WEIGHTS = (1.0, 1.1, 1.0, 0.5)
FREQUENCY_WEIGHTS = (1.0, 0.1, 0.6, 0.6, 0.3, 0.5)  # left against right changes with every step
UNIT = 600.0
DARKEST, MID_GREY, NO_COLOUR = (
    8 * 16,
    8 * 80,
    8 * 128,
)  # a block's first coefficient is 8 times its mean


class Appearance:
    """Vectors whose Euclidean distance is about 0.4 within one person, and 1.2 between two."""

    def __init__(self) -> None:
        self._core = _core.DctDescriptor()
        weights = np.einsum("i,j,k->ijk", PLANE_WEIGHTS, BLOCK_WEIGHTS, FREQUENCY_WEIGHTS) / UNIT
        self._weights = weights.ravel().astype(np.float32)
        insets = np.diag([INSET_ACROSS, INSET_DOWN])
        self._to_middle = np.eye(4) + np.block([[-insets, insets], [insets, -insets]])

    def describe(self, picture: Picture, boxes: Boxes) -> Array:
        coefficients = self._core.describe(picture, boxes @ self._to_middle).reshape(-1, 3, 4, 6)
        # Contrast counts relative to brightness, so that dark clothes differ as much as light ones.
        brightness = (coefficients[:, :1, :, :1] + DARKEST) / MID_GREY
        coefficients[:, 1:, :, 0] -= NO_COLOUR
        coefficients[:, 1:] /= np.sqrt(brightness)
        coefficients[:, :1] /= brightness
        coefficients[:, :1, :, :1] = MID_GREY * np.log(brightness)
        return np.asarray(coefficients.reshape(-1, len(self._weights)) * self._weights)
