"""From what PyAV decodes to a frame: upright, 8 bits, and without a copy where possible."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange

from camera_daemon.arrays import Array, Frame
from camera_daemon.settings import VideoSettings
from camera_daemon.types import LONGEST_SIDE, InputError

PLANAR = ("yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p")
NO_COLOUR = np.full((2, 2), 128, np.uint8)


def open_file(path: Path) -> av.container.InputContainer:
    # A playlist must not lead to the network, and a % in a name is no pattern.
    options = {"protocol_whitelist": "file", "pattern_type": "none"}
    return av.open(f"file:{path}", options=options, metadata_errors="replace")


def packets(container: av.container.InputContainer) -> Iterator["av.Packet[Any]"]:
    """Some are empty, as a camera's damaged frame is. A decoder would take one for the end."""
    with suppress(IndexError):  # from PyAV at the end, if a stream began after the opening
        yield from container.demux()


def check_size(origin: object, width: int, height: int) -> None:
    if max(width, height) > LONGEST_SIDE:
        raise InputError(f"{origin}: a frame of {width}x{height} is over {LONGEST_SIDE} px a side")


def _as_array(plane: VideoPlane) -> Array:
    shape, strides = (plane.height, plane.width), (plane.line_size, 1)
    return np.ndarray(shape, np.uint8, memoryview(plane), strides=strides)


def upright(
    picture: av.VideoFrame, time: float, stream: av.VideoStream, settings: VideoSettings
) -> Frame:
    turns = round((picture.rotation if settings.rotation is None else -settings.rotation) / 90) % 4
    aspect = settings.pixel_aspect or float(stream.sample_aspect_ratio or 1)
    name = picture.format.name
    full_range = picture.color_range == ColorRange.JPEG or name.startswith("yuvj")
    if picture.format.is_rgb or picture.format.has_palette:
        picture, full_range = picture.reformat(format="yuv420p", dst_color_range="MPEG"), False
    elif name not in (*PLANAR, "gray"):
        levels = "JPEG" if full_range else "MPEG"
        picture = picture.reformat(format="yuv420p", src_color_range=levels, dst_color_range=levels)
    views = [_as_array(plane) for plane in picture.planes]
    luma, blue, red = (
        np.ascontiguousarray(np.rot90(view, turns)) if turns else view
        for view in [*views, NO_COLOUR, NO_COLOUR][:3]
    )
    if settings.range:
        full_range = settings.range == "full"
    return Frame((luma, blue, red), time, 1 / aspect if turns % 2 else aspect, full_range)
