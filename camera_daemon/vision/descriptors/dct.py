"""The DCT descriptor of Loibner's §3.2.1."""

import numpy as np

from camera_daemon import _core
from camera_daemon.arrays import Array, Boxes
from camera_daemon.vision.descriptors.descriptor import TO_MIDDLE, Descriptor
from camera_daemon.vision.picture import Picture

PLANE_WEIGHTS = (1.0, 3.5, 3.5)
BLOCK_WEIGHTS = (1.0, 1.1, 1.0, 0.5)
FREQUENCY_WEIGHTS = (1.0, 0.1, 0.6, 0.6, 0.3, 0.5)  # left against right changes with every step
UNIT = 600.0
# A block's first coefficient is 8 times its mean.
DARKEST, MID_GREY, NO_COLOUR = 8 * 16, 8 * 80, 8 * 128


class Dct(Descriptor):
    def __init__(self) -> None:
        self._core = _core.DctDescriptor()
        weights = np.einsum("i,j,k->ijk", PLANE_WEIGHTS, BLOCK_WEIGHTS, FREQUENCY_WEIGHTS) / UNIT
        self._weights = weights.ravel().astype(np.float32)

    def describe(self, picture: Picture, boxes: Boxes) -> Array:
        coefficients = self._core.describe(picture, boxes @ TO_MIDDLE).reshape(-1, 3, 4, 6)
        # Contrast counts relative to brightness, so that dark clothes differ as much as light ones.
        brightness = (coefficients[:, :1, :, :1] + DARKEST) / MID_GREY
        coefficients[:, 1:, :, 0] -= NO_COLOUR
        coefficients[:, 1:] /= np.sqrt(brightness)
        coefficients[:, :1] /= brightness
        coefficients[:, :1, :, :1] = MID_GREY * np.log(brightness)
        return np.asarray(coefficients.reshape(-1, len(self._weights)) * self._weights)

    def distances(self, first: Array, second: Array) -> Array:
        differences = first[:, None] - second
        return np.asarray(np.sqrt((differences * differences).sum(2)))
