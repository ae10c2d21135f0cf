"""Frames at the working size."""

import math

from camera_daemon import _core
from camera_daemon.arrays import Frame, Pixels, Planes
from camera_daemon.types import InputError

Picture = _core.Picture
Background = _core.Background
SHORTEST_SIDE = 16


def working_size(frame: Frame, most_pixels: int) -> tuple[int, int]:
    """Square pixels, and no more of them than allowed."""
    width, height = frame.size[0] * frame.pixel_aspect, frame.size[1]
    shrink = max(math.sqrt(width * height / most_pixels), 1)
    if 2 / 1.1 < shrink < 2:  # halving is much cheaper than resampling
        shrink = 2
    across, down = (
        min(max(round(side / shrink / 2) * 2, SHORTEST_SIDE), 8192) for side in (width, height)
    )
    return across, down


def new_picture(width: int, height: int, kernels: str = "auto") -> Picture:
    available = _core.kernel_sets()
    if kernels not in ("auto", *available):
        raise InputError(f"picture.kernels: this processor runs only {', '.join(available)}")
    return Picture(width, height, available[0] if kernels == "auto" else kernels)


def measure_difference(image: Planes, background: Planes) -> Pixels:
    """What the background model would report, for trainers."""
    return _core.measure_difference(image, background)
