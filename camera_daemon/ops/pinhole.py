"""A camera above a flat floor, and how it sees the box of someone who stands on that floor."""

from dataclasses import dataclass

import numpy as np

from camera_daemon.arrays import Array

BODY_DEPTH = 0.25  # metres from the nearer toe to the far side of the head, which a box includes


@dataclass(frozen=True)
class Pinhole:
    """The floor's origin is below it, with x to the right and y ahead. Angles are in radians."""

    aspect: float
    focal_length: float
    """In heights of the frame."""
    tilt: float
    roll: float
    elevation: float

    @property
    def field_of_view(self) -> float:
        """From left to right."""
        return float(2 * np.arctan(self.aspect / 2 / self.focal_length))

    @property
    def _axes(self) -> Array:
        """The picture's right, down and ahead, in the floor's terms."""
        sine, cosine = np.sin(self.tilt), np.cos(self.tilt)
        level = np.array([[1, 0, 0], [0, -sine, -cosine], [0, cosine, -sine]])
        sine, cosine = np.sin(self.roll), np.cos(self.roll)
        return np.asarray(np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]]) @ level)

    def stand(self, boxes: Array, person_height: float) -> tuple[Array, Array]:
        """Where each box's person stands, and the height of the box that they should have."""
        axes = self._axes
        middle = ((boxes[..., 0] + boxes[..., 2]) / 2 - 0.5) * self.aspect
        foot = np.stack([middle, boxes[..., 3] - 0.5, 0 * middle + self.focal_length], axis=-1)
        body = axes @ (0, BODY_DEPTH, person_height) / self.elevation
        for _ in range(2):
            head = foot - (foot @ axes[:, 2])[..., None] * body
            head *= self.focal_length / np.maximum(head[..., 2:], 0.2 * self.focal_length)
            # Seen from above people lean outwards, so the middle of a box is beside the feet.
            lean = head[..., 0] - foot[..., 0]
            foot[..., 0] = (foot[..., 0] + middle - lean / 2) / 2
        ray = foot @ axes
        descent = np.maximum(-ray[..., 2:], 0.002 * self.focal_length)
        return self.elevation * ray[..., :2] / descent, foot[..., 1] - head[..., 1]
