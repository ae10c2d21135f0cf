"""Reads vivid's colour bars in each pixel format that a camera may be limited to."""

from contextlib import closing

import numpy as np

from camera_daemon.settings import VideoSettings
from camera_daemon.sources.address import Address, address_of
from camera_daemon.sources.live import Connection
from camera_daemon.sources.timing import FrameClock

FORMATS = ("yuyv422", "uyvy422", "nv12", "yuv420p", "yuv422p", "gray", "rgb24", "bgr24", "rgb565le")
BARS = 8  # from white to black, each darker than the one before


def bar_levels(pixel_format: str) -> list[int]:
    settings = VideoSettings(size="320x180", rate=2)
    usual = address_of("/dev/video0", settings)
    address = Address(usual.target, usual.format, usual.options | {"input_format": pixel_format})
    with closing(Connection(address, settings).frames(FrameClock(), lambda: None)) as frames:
        frame, _ = next(frames)
    # A frame may still be tracked when its device has been closed.
    return [int(np.median(bar)) for bar in np.split(frame.planes[0][-1], BARS)]


if __name__ == "__main__":
    for name in FORMATS:
        levels = bar_levels(name)
        print(name, levels)
        assert (np.diff(levels) < 0).all()
