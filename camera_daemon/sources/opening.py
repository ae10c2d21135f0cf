"""Picks the reader for a source's name."""

from collections.abc import Generator
from pathlib import Path
from typing import Protocol

from camera_daemon.arrays import Frame
from camera_daemon.sources.video import Video
from camera_daemon.types import InputError

SIMULATED = "simulated"


class Source(Protocol):
    live: bool
    """True if frames arrive at their own pace."""
    rate: float
    frame_count: int | None

    def frames(self) -> Generator[Frame]: ...


def open_source(name: str) -> Source:
    if name == SIMULATED:
        from camera_daemon.sources.simulated import demo_scene  # OpenCV is slow to import

        return demo_scene()
    scheme, is_url, _ = name.partition("://")
    if is_url:  # the rest may hold a password
        raise InputError(
            f"source: {scheme}:// is not supported; give a video file or a V4L2 device"
        )
    return Video(Path(name))
