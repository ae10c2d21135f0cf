"""Frames from a folder of numbered images."""

import re
from collections.abc import Generator
from pathlib import Path

import av

from camera_daemon.arrays import Frame
from camera_daemon.files import read_text
from camera_daemon.settings import VideoSettings
from camera_daemon.sources.decoded import check_size, open_file, upright
from camera_daemon.types import InputError

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".pgm", ".ppm", ".tif", ".tiff", ".webp")
USUAL_RATE = 25.0


def _by_number(path: Path) -> list[str]:
    """So that 9 comes before 10."""
    parts = re.split(r"(\d+)", path.name.lower())
    return [part.zfill(32) if part.isdecimal() else part for part in parts]


def _stated_rate(folder: Path) -> float | None:
    """MOTChallenge gives it in a file beside the folder of images."""
    info = folder.absolute().parent / "seqinfo.ini"
    text = read_text(info, 1 << 16) if info.is_file() else ""
    found = re.search(r"(?i)frameRate\s*=\s*([1-9]\d*(\.\d+)?)", text)
    return float(found[1]) if found else None


class ImageFolder:
    def __init__(self, folder: Path, settings: VideoSettings) -> None:
        folder = folder / "img1" if (folder / "img1").is_dir() else folder
        images = [path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES]
        visible = [path for path in images if not path.name.startswith(".")]
        self._paths = sorted(visible, key=_by_number)
        if not self._paths:
            raise InputError(f"{folder}: the directory holds no images")
        self._settings = settings
        self.rate = settings.rate or _stated_rate(folder) or USUAL_RATE
        self.frame_count: int | None = len(self._paths)

    def frames(self) -> Generator[Frame]:
        for number, path in enumerate(self._paths):
            try:
                with open_file(path) as container:
                    stream = container.streams.video[0]
                    check_size(path, stream.width, stream.height)
                    [picture, *_] = container.decode(stream)
                    frame = upright(picture, number / self.rate, stream, self._settings)
            except (av.FFmpegError, IndexError, ValueError):
                raise InputError(f"{path}: not a readable image") from None
            yield frame
