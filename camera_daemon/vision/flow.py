"""How far boxes have moved between two pictures."""

from collections.abc import Callable

from camera_daemon._core import MeanShift, box_flow
from camera_daemon.arrays import Array, Boxes
from camera_daemon.settings import FlowMethod
from camera_daemon.vision.picture import Picture

Flow = Callable[[Picture, Picture, Boxes, Array], Array]
"""From the picture before, the one after, boxes and a guess for each: per box, the shift across
and down, and from 0 to 1 how far to trust it."""


def new_flow(method: FlowMethod) -> Flow:
    return box_flow if method == "klt" else MeanShift().flow
