"""Picks the reader for a source's name."""

from collections.abc import Generator
from pathlib import Path
from typing import Protocol

from camera_daemon.arrays import Frame
from camera_daemon.redaction import redacted
from camera_daemon.settings import VideoSettings
from camera_daemon.sources.images import ImageFolder
from camera_daemon.sources.video import Video
from camera_daemon.types import InputError

SIMULATED = "simulated"


class Source(Protocol):
    """A recording: it has an end, and waits for its reader."""

    rate: float
    frame_count: int | None

    def frames(self) -> Generator[Frame]: ...


def is_live(name: str) -> bool:
    """A camera that is unplugged has no device file, and is still waited for."""
    is_device = name.startswith(("/dev/video", "/dev/v4l/"))
    return "://" in name or is_device or Path(name).is_char_device()


def open_source(name: str, settings: VideoSettings = VideoSettings()) -> Source:
    if name == SIMULATED:
        from camera_daemon.sources.simulated import demo_scene  # OpenCV is slow to import

        return demo_scene()
    if is_live(name):
        raise InputError(f"{redacted(name)}: is live, and this command needs a recording")
    if ":" in name.rpartition("@")[0] and not Path(name).exists():  # it may hold a password
        raise InputError("source: no such file; a camera's URL begins with rtsp:// or http://")
    return (ImageFolder if Path(name).is_dir() else Video)(Path(name), settings)
