"""Draws boxes, ids and trails into a video. This is the only place that stores pixels."""

import colorsys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from camera_daemon.arrays import Array, Frame
from camera_daemon.files import replacing
from camera_daemon.outcome import Outcome, Sighting
from camera_daemon.types import InputError

TRAIL_S = 3.0
TICKS_A_SECOND = 90_000
CONTAINERS = (".mp4", ".mkv", ".mov")


def to_bgr(frame: Frame, size: tuple[int, int]) -> Array:
    planes = np.array([cv2.resize(plane, size) for plane in frame.planes], np.uint8)
    return av.VideoFrame.from_ndarray(planes, format="yuv444p").to_ndarray(format="bgr24").copy()


class Renderer:
    def __init__(self, container: av.container.OutputContainer, rate: float) -> None:
        self._container = container
        self._stream = container.add_stream(
            "libx264", Fraction(rate).limit_denominator(1001), {"preset": "veryfast"}
        )
        self._stream.codec_context.time_base = Fraction(1, TICKS_A_SECOND)
        self._size: tuple[int, int] | None = None
        self._trails: dict[int, deque[tuple[float, int, int]]] = {}

    def draw(self, frame: Frame, outcome: Outcome) -> None:
        if not self._size:
            width, height = frame.size
            self._size = max(round(width * frame.pixel_aspect / 2), 1) * 2, max(height // 2, 1) * 2
            self._stream.width, self._stream.height = self._size
        image = to_bgr(frame, self._size)
        self._trails = {
            sighting.id: self._trails.get(sighting.id, deque()) for sighting in outcome.sightings
        }
        for sighting in outcome.sightings:
            self._draw_track(image, sighting, frame.time)
        picture = av.VideoFrame.from_ndarray(np.asarray(image, np.uint8), format="bgr24")
        picture.pts, picture.time_base = (
            round(frame.time * TICKS_A_SECOND),
            Fraction(1, TICKS_A_SECOND),
        )
        self._container.mux(self._stream.encode(picture))

    def flush(self) -> None:
        self._container.mux(self._stream.encode(None))

    def _draw_track(self, image: Array, sighting: Sighting, time: float) -> None:
        height, width = image.shape[:2]
        left, top, right, bottom = (
            round(edge * side) for edge, side in zip(sighting.box, (width, height) * 2, strict=True)
        )
        colour = [255 * part for part in colorsys.hsv_to_rgb(sighting.id * 0.618 % 1, 0.85, 1)]
        weight = max(height // 400, 1)
        trail = self._trails[sighting.id]
        trail.append((time, (left + right) // 2, bottom))
        while trail[0][0] < time - TRAIL_S:
            trail.popleft()
        cv2.polylines(
            image, [np.array(trail)[:, 1:].astype(np.int32)], False, colour, weight, cv2.LINE_AA
        )
        cv2.rectangle(
            image, (left, top), (right, bottom), colour, weight * (2 if sighting.seen else 1)
        )
        cv2.putText(
            image,
            str(sighting.id),
            (left, max(top - 4, 12)),
            cv2.FONT_HERSHEY_SIMPLEX,
            0.5 * weight,
            colour,
            weight,
        )


@contextmanager
def rendering(path: Path, rate: float) -> Iterator[Renderer]:
    if path.suffix.lower() not in CONTAINERS:
        raise InputError(f"{path}: the name must end in one of {', '.join(CONTAINERS)}")
    with replacing(path) as draft, av.open(f"file:{draft}", "w") as container:
        renderer = Renderer(container, rate)
        yield renderer
        renderer.flush()
