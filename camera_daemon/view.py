"""What the pipeline knows of the picture, from one cold start to the next."""

import numpy as np

from camera_daemon.arrays import Array, Boxes, Frame
from camera_daemon.boxes import NO_BOXES
from camera_daemon.scene.model import SceneModel
from camera_daemon.settings import Config
from camera_daemon.tracking.methods import new_tracker
from camera_daemon.types import Box
from camera_daemon.vision.appearance import Appearance
from camera_daemon.vision.picture import Background, new_picture, working_size

HOLD_MARGIN = 0.04  # heights: a box is never exact, and limbs stick out
MASKED_S = 3.0
CALM_S = 2.0


class View:
    """The parts whose size the first frame decides. Later frames are scaled to it."""

    def __init__(self, config: Config, scene: SceneModel, looks: Appearance, first: Frame) -> None:
        size = working_size(first, config.picture.most_pixels)
        self.picture, self.previous = (new_picture(*size, config.picture.kernels) for _ in range(2))
        self.background = Background(*size)
        self.to_fractions = 1 / np.array(size * 2)
        self.last_stir = first.time
        self._masked, self._masked_at = NO_BOXES, first.time
        """The people last seen in masks. They have no track, and must not be learned either."""
        self.tracker = new_tracker(config.tracker, *size, looks, scene.traffic.is_exit)

    @property
    def is_calm(self) -> bool:
        return self.tracker.time - self.last_stir > CALM_S

    def is_fresh(self, box: Box) -> bool:
        """Whether the box is foreground, and not just because the light has changed everywhere."""
        inside, everywhere = self.background.foreground_share(
            np.array([box, (0, 0, 1, 1)]) / self.to_fractions
        )
        return bool(inside > 0.35 and everywhere < 0.25)

    def foreground_pixels(self) -> float:
        width, height = self.picture.width, self.picture.height
        return float(
            width * height * self.background.foreground_share(np.array([[0, 0, width, height]]))[0]
        )

    def note_masked(self, time: float, boxes: Boxes) -> None:
        if len(boxes) or time - self._masked_at > MASKED_S:
            self._masked, self._masked_at = boxes, time

    def occupied(self) -> Boxes:
        """What the background must not swallow."""
        tracks = [track for track in self.tracker.tracks if track.shown or track.id is None]
        people = np.concatenate([self.tracker.boxes(tracks), self._masked])
        return np.asarray(people + HOLD_MARGIN * (people[:, 3:] - people[:, 1:2]) * (-1, -1, 1, 1))

    def empty_scene(self) -> Array:
        """Y, U and V at half size, and grey where a person may have been learned."""
        planes = np.array([self.background.learned(plane) for plane in range(3)])
        still = [track for track in self.tracker.tracks if not track.moved]
        for left, top, right, bottom in self.tracker.boxes(still).clip(0).astype(int) // 2:
            planes[:, top:bottom, left:right] = 128
        return planes
