"""The detectors on single images, where there is no foreground and no track to guide them."""

from collections.abc import Callable

import numpy as np

from camera_daemon.arrays import Array, Frame
from camera_daemon.detectors import check_smallest, model_path
from camera_daemon.places import level_heights
from camera_daemon.settings import Config
from camera_daemon.vision.cascade import Cascade, Search
from camera_daemon.vision.icf import Icf, IcfModel
from camera_daemon.vision.network import Network, NetworkModel
from camera_daemon.vision.picture import Picture, new_picture, working_size

LEAST_NETWORK_SCORE = 0.05
Scan = Callable[[Picture, float], Array]
"""Finds all objects from a height up."""


def _icf(config: Config) -> tuple[str, float, Scan]:
    icf = Icf(IcfModel.load(model_path(config)), config.icf)
    return (
        icf.model.label,
        icf.model.window.object_height,
        lambda picture, smallest: icf.detect(picture, icf.levels(picture, smallest)),
    )


def _cascade(config: Config) -> tuple[str, float, Scan]:
    cascade, step = Cascade.load(model_path(config)), config.cascade.scale_step
    return (
        cascade.label,
        cascade.window.object_height,
        lambda picture, smallest: cascade.detect(picture, Search(smallest, step)),
    )


def _network(config: Config) -> tuple[str, float, Scan]:
    model = NetworkModel.load(model_path(config))

    def scan(picture: Picture, smallest: float) -> Array:
        size, heights = (picture.width, picture.height), level_heights(smallest, picture.height)
        looks = np.array([(0, 0, *size, height) for height in heights])
        network = Network(model, *size, heights)
        return network.detect(picture, None, looks, 2**60, LEAST_NETWORK_SCORE)[0]

    return model.label, model.height, scan


class StillDetector:
    def __init__(self, config: Config) -> None:
        self._settings = config.picture
        load = {"icf": _icf, "cascade": _cascade, "network": _network}[config.detector.method]
        self.label, height, self._scan = load(config)
        self._smallest = config.detector.smallest_still_height or height
        check_smallest("smallest_still_height", self._smallest, height / 2)
        self._picture: Picture | None = None

    def detect(self, frame: Frame) -> Array:
        """Rows of box, in the frame's own pixels, and score; the best first."""
        size = working_size(frame, self._settings.most_pixels)
        if not self._picture or (self._picture.width, self._picture.height) != size:
            self._picture = new_picture(*size, self._settings.kernels)
        self._picture.load(frame.planes, frame.full_range)
        found = self._scan(self._picture, self._smallest)
        found[:, :4] *= np.tile(np.divide(frame.size, size), 2)
        return found
