"""Frames from a video file or a V4L2 device, through PyAV."""

import math
import stat
from collections.abc import Generator, Iterator
from pathlib import Path

import av
import numpy as np

from camera_daemon.arrays import Frame
from camera_daemon.types import LONGEST_SIDE, InputError

# FFmpeg would play text as a terminal, and one picture as a film.
NOT_VIDEO = ("tty", "bin", "xbin", "adf", "idf", "image2")
MISSING_TOLERANCE_S = 0.25
DEVICE_TIMEOUT_S = 5.0


class Video:
    def __init__(self, path: Path) -> None:
        self.path = path
        status = path.stat()
        self.live = stat.S_ISCHR(status.st_mode)
        if stat.S_ISREG(status.st_mode) and status.st_size == 0:
            raise InputError(f"{path}: the file is empty")
        try:
            if self.live:
                self._container = av.open(str(path), format="v4l2", timeout=DEVICE_TIMEOUT_S)
            else:  # a playlist must not lead to the network
                options = {"protocol_whitelist": "file"}
                self._container = av.open(
                    f"file:{path}", options=options, metadata_errors="replace"
                )
        except av.FFmpegError as error:
            cause = error.strerror if isinstance(error, OSError) else "not a video, or cut off"
            raise InputError(f"{path}: {cause}") from None
        stream, kind = self._container.streams.best("video"), self._container.format.name
        if not isinstance(stream, av.VideoStream) or kind in NOT_VIDEO or kind.endswith("_pipe"):
            raise InputError(f"{path}: not a video")
        if stream.codec_context is None:
            raise InputError(f"{path}: there is no decoder for its video")
        self._stream = stream
        self._check_size(stream.width, stream.height)
        stream.thread_count = 1
        self.rate = float(stream.average_rate or stream.guessed_rate or 25)
        self.frame_count = stream.frames or None

    def frames(self) -> Generator[Frame]:
        """Raises InputError at damage, and at the end of a file that is shorter than it says."""
        time, offset = -math.inf, 0.0
        aspect = float(self._stream.sample_aspect_ratio or 1)
        with self._container:
            for picture in self._decoded():
                self._check_size(picture.width, picture.height)
                stamp = picture.time or 0.0
                if time == -math.inf:
                    offset = -stamp
                elif stamp + offset <= time:  # no timestamps, or they started again
                    offset = time + 1 / self.rate - stamp
                time = stamp + offset
                yield _upright(picture, time, aspect)
        if time == -math.inf:
            raise InputError(f"{self.path}: cut off before its first frame")

    def _decoded(self) -> Iterator[av.VideoFrame]:
        declared = max(
            (self._container.duration or 0) / av.time_base, self._stream.frames / self.rate
        )
        first, last, broken_off = 0.0, 0.0, False
        try:
            for packet in self._container.demux():
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None and packet.time_base:
                    first = min(first, float(stamp * packet.time_base))
                    last = max(last, float((stamp + (packet.duration or 0)) * packet.time_base))
                if packet.stream is self._stream:
                    broken_off = packet.is_corrupt if packet.size else broken_off
                    yield from self._stream.decode(packet)
        except av.FFmpegError as error:
            raise InputError(
                f"{self.path}: cut off or damaged after {last:.1f} s: {error.strerror}"
            ) from None
        if broken_off:  # in mid-file the flag only marks a seam, as between joined recordings
            raise InputError(f"{self.path}: cut off after {last:.1f} s")
        if last and last - first < declared - MISSING_TOLERANCE_S - 1 / self.rate:
            raise InputError(f"{self.path}: cut off after {last:.1f} s of {declared:.1f} s")

    def _check_size(self, width: int, height: int) -> None:
        if max(width, height) > LONGEST_SIDE:
            raise InputError(
                f"{self.path}: a frame of {width}x{height} is over {LONGEST_SIDE} px a side"
            )


def _upright(picture: av.VideoFrame, time: float, pixel_aspect: float) -> Frame:
    turns = round(picture.rotation / 90) % 4
    if picture.format.name not in (
        "yuv420p",
        "yuvj420p",
        "yuv422p",
        "yuvj422p",
        "yuv444p",
        "yuvj444p",
    ):
        picture = picture.reformat(format="yuv420p")
    views = [
        np.ndarray(
            (plane.height, plane.width), np.uint8, memoryview(plane), strides=(plane.line_size, 1)
        )
        for plane in picture.planes
    ]
    luma, blue, red = (
        np.ascontiguousarray(np.rot90(view, turns)) if turns else view for view in views
    )
    return Frame((luma, blue, red), time, 1 / pixel_aspect if turns % 2 else pixel_aspect)
