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
TICK_S = Fraction(1, 90_000)
QUICK = {"preset": "ultrafast", "crf": "25"}
CONTAINERS = (".mp4", ".mkv", ".mov")


def _colour_of(track: int) -> list[int]:
    """In Y, U and V."""
    rgb = [255 * part for part in colorsys.hsv_to_rgb(track * 0.618 % 1, 0.7, 1)]
    luma, red, blue = cv2.cvtColor(np.array([[rgb]], np.uint8), cv2.COLOR_RGB2YCrCb)[0, 0].tolist()
    return [luma, blue, red]


class Renderer:
    """Draws on the planes as they are, since converting them would cost more than tracking."""

    def __init__(self, container: av.container.OutputContainer, rate: float) -> None:
        self._container = container
        self._stream = container.add_stream(
            "libx264", Fraction(rate).limit_denominator(1001), QUICK
        )
        self._stream.codec_context.time_base = TICK_S
        self._size: tuple[int, int] | None = None
        self._trails: dict[int, deque[tuple[float, int, int]]] = {}

    def draw(self, frame: Frame, outcome: Outcome) -> None:
        if not self._size:
            width, height = frame.size
            self._size = max(round(width * frame.pixel_aspect / 2), 1) * 2, max(height // 2, 1) * 2
            self._stream.width, self._stream.height = self._size
            self._stream.codec_context.color_range = 1 + frame.full_range
        width, height = self._size
        packed = np.empty((height * 3 // 2, width), np.uint8)
        planes = [packed[:height], *packed[height:].reshape(2, height // 2, width // 2)]
        for given, plane in zip(frame.planes, planes, strict=True):
            cv2.resize(given, plane.shape[::-1], plane)
        self._trails = {
            sighting.id: self._trails.get(sighting.id, deque()) for sighting in outcome.sightings
        }
        for sighting in outcome.sightings:
            self._draw_track(planes, sighting, frame.time)
        picture = av.VideoFrame.from_numpy_buffer(packed, format="yuv420p")
        picture.pts, picture.time_base = round(frame.time / TICK_S), TICK_S
        self._container.mux(self._stream.encode(picture))

    def flush(self) -> None:
        self._container.mux(self._stream.encode(None))

    def _draw_track(self, planes: list[Array], sighting: Sighting, time: float) -> None:
        height, width = planes[0].shape
        left, top, right, bottom = (
            round(edge * side) for edge, side in zip(sighting.box, (width, height) * 2, strict=True)
        )
        trail = self._trails[sighting.id]
        trail.append((time, (left + right) // 2, bottom))
        while trail[0][0] < time - TRAIL_S:
            trail.popleft()
        way, weight = np.array(trail)[:, 1:].astype(np.int32), max(height // 400, 1)
        text, start, base = str(sighting.id), max(left, 0), max(top, 16 * weight)
        tag = (start, base - 16 * weight), (start + (10 * len(text) + 4) * weight, base)
        for plane, level, halved in zip(planes, _colour_of(sighting.id), (0, 1, 1), strict=True):
            thickness = max(weight * (1 + sighting.seen) >> halved, 1)
            cv2.polylines(plane, [way], False, level, weight, shift=halved)
            cv2.rectangle(plane, (left, top), (right, bottom), level, thickness, shift=halved)
            cv2.rectangle(plane, *tag, level, cv2.FILLED, shift=halved)
        corner = start + 2 * weight, base - 3 * weight
        cv2.putText(planes[0], text, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.5 * weight, 0, weight)


@contextmanager
def rendering(path: Path, rate: float) -> Iterator[Renderer]:
    if path.suffix.lower() not in CONTAINERS:
        raise InputError(f"{path}: the name must end in one of {', '.join(CONTAINERS)}")
    with replacing(path) as draft, av.open(f"file:{draft}", "w") as container:
        renderer = Renderer(container, rate)
        yield renderer
        renderer.flush()
