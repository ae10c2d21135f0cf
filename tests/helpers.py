import shutil
import socket
import sys
import time
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from camera_daemon.config import load_config
from camera_daemon.pipeline import Pipeline
from camera_daemon.vision.picture import new_picture

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
BIN = Path(sys.executable).parent
PATIENCE_S = 40
PRESETS = ("default", "slr")


def write_video(
    path, frames, rate, codec="libx264", pixel_format="yuv420p", options=None, prepare=None
):
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(
            codec, rate, {"preset": "ultrafast", "crf": "18"} if codec == "libx264" else {}
        )
        for number, frame in enumerate(frames):
            width, height = frame.size
            if number == 0:
                stream.width, stream.height, stream.pix_fmt = width, height, pixel_format
                if prepare:
                    prepare(stream)
            packed = np.concatenate([plane.ravel() for plane in frame.planes]).reshape(-1, width)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(packed, format="yuv420p")))
        container.mux(stream.encode(None))
    return path


def texture(seed, width=160, height=120, blur=2.0):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=(height, width)), (0, 0), blur)
    return (128 + 40 * noise / noise.std()).clip(0, 255).astype(np.uint8)


def picture_of(luma, blue=None, red=None):
    grey = np.full((1, 1), 128, np.uint8)
    picture = new_picture(*luma.shape[::-1])
    picture.load((luma, grey if blue is None else blue, grey if red is None else red))
    return picture


def boxes(*rows):
    return np.array(rows, float).reshape(-1, 4)


def track(frames, *settings, scene=None):
    """Each frame's outcome, and then that of the end."""
    pipeline = Pipeline(load_config(None, settings), scene=scene)
    return [*(pipeline.step(frame) for frame in frames), pipeline.finish("source_ended")]


def trajectories(outcomes):
    return [trajectory for outcome in outcomes for trajectory in outcome.finished]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def program(name):
    """The full path of a test server."""
    return (
        shutil.which(name)
        or shutil.which(name, path=f"{BIN}:/usr/sbin")
        or pytest.skip(f"needs {name}")
    )


def eventually(attempt, patience_s=PATIENCE_S):
    """The first true result."""
    deadline = time.monotonic() + patience_s
    while not (result := attempt()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


def until(subscriber, is_last, patience_s=PATIENCE_S):
    """The messages up to and with the first that fits."""
    messages, deadline = [], time.monotonic() + patience_s
    while not messages or not is_last(messages[-1]):
        messages.append(subscriber.receive(max(deadline - time.monotonic(), 0)))
        assert messages[-1] and time.monotonic() < deadline, "it did not come in time"
    return messages


def mutations(data, count, seed=0):
    """Copies with a few bytes changed, cut out or repeated."""
    random = np.random.default_rng(seed)
    for _ in range(count):
        copy = bytearray(data)
        for _ in range(random.integers(1, 4)):
            at, length = random.integers(len(copy) + 1), random.integers(1, 9)
            piece = copy[at : at + length]
            copy[at : at + length] = (b"", random.bytes(len(piece)), 2 * piece)[random.integers(3)]
        yield bytes(copy)
