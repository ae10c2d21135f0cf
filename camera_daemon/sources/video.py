"""Frames from a video file, through PyAV."""

import math
from collections.abc import Generator, Iterator
from pathlib import Path

import av

from camera_daemon.arrays import Frame
from camera_daemon.settings import VideoSettings
from camera_daemon.sources.decoded import check_size, open_file, packets, upright
from camera_daemon.types import InputError

# FFmpeg would play text as a terminal, and one picture as a film.
NOT_VIDEO = ("tty", "bin", "xbin", "adf", "idf", "image2")
MISSING_TOLERANCE_S = 0.25
MOST_UNREAD_SHARE, MOST_PADDING_BYTES = 0.05, 1 << 15


class Video:
    def __init__(self, path: Path, settings: VideoSettings = VideoSettings()) -> None:
        self.path, self._settings = path, settings
        if path.stat().st_size == 0 and path.is_file():
            raise InputError(f"{path}: the file is empty")
        try:
            self._container = open_file(path)
        except av.FFmpegError as error:
            cause = error.strerror if isinstance(error, OSError) else "not a video, or cut off"
            raise InputError(f"{path}: {cause}") from None
        stream, kind = self._container.streams.best("video"), self._container.format.name
        if not isinstance(stream, av.VideoStream) or kind in NOT_VIDEO or kind.endswith("_pipe"):
            raise InputError(f"{path}: not a video")
        if stream.codec_context is None:
            raise InputError(f"{path}: there is no decoder for its video")
        self._stream = stream
        check_size(path, stream.width, stream.height)
        stream.thread_count = 1
        self.rate = float(settings.rate or stream.average_rate or stream.guessed_rate or 25)
        self.frame_count = stream.frames or None

    def frames(self) -> Generator[Frame]:
        """Raises InputError at damage, and at the end of a file that is shorter than it says."""
        time, offset = -math.inf, 0.0
        with self._container:
            for number, picture in enumerate(self._decoded()):
                check_size(self.path, picture.width, picture.height)
                stamp = number / self.rate if self._settings.rate else picture.time or 0.0
                if time == -math.inf:
                    offset = -stamp
                elif stamp + offset <= time:  # no timestamps, or they started again
                    offset = time + 1 / self.rate - stamp
                time = stamp + offset
                yield upright(picture, time, self._stream, self._settings)
        if time == -math.inf:
            raise InputError(f"{self.path}: cut off before its first frame")

    def _decoded(self) -> Iterator[av.VideoFrame]:
        rate = float(self._stream.average_rate or self.rate)
        declared = max((self._container.duration or 0) / av.time_base, self._stream.frames / rate)
        first, last, broken_off, bytes_read = 0.0, 0.0, False, 0
        try:
            for packet in packets(self._container):
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None and packet.time_base:
                    first = min(first, float(stamp * packet.time_base))
                    last = max(last, float((stamp + (packet.duration or 0)) * packet.time_base))
                if packet.stream is self._stream and packet.size:
                    broken_off = packet.is_corrupt
                    yield from self._stream.decode(packet)
                bytes_read = max(bytes_read, packet.pos or 0) + packet.size
            yield from self._stream.decode(None)
        except av.FFmpegError as error:
            cause = f"cut off or damaged after {last:.1f} s: {error.strerror}"
            raise InputError(f"{self.path}: {cause}") from None
        if broken_off:  # in mid-file the flag only marks a seam, as between joined recordings
            raise InputError(f"{self.path}: cut off after {last:.1f} s")
        if last and last - first < declared - MISSING_TOLERANCE_S - 1 / rate:
            raise InputError(f"{self.path}: cut off after {last:.1f} s of {declared:.1f} s")
        if self._container.format.name == "mpegts":  # PyAV passes over a stream that begins late
            size = self.path.stat().st_size
            if size - bytes_read > MOST_UNREAD_SHARE * size + MOST_PADDING_BYTES:
                raise InputError(f"{self.path}: another stream or damage follows {last:.1f} s")
