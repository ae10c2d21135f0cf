"""The DCT descriptor of Loibner's §3.2.1."""

from camera_daemon import _core
from camera_daemon.arrays import Array, Boxes
from camera_daemon.vision.descriptors.descriptor import TO_MIDDLE, Descriptor
from camera_daemon.vision.picture import Picture


class Dct(Descriptor):
    def __init__(self) -> None:
        self._core = _core.DctDescriptor()

    def describe(self, picture: Picture, boxes: Boxes) -> Array:
        return self._core.describe(picture, boxes @ TO_MIDDLE)

    def distances(self, first: Array, second: Array) -> Array:
        return self._core.distances(first, second)
