"""`Pipeline.step` from Python, on simulated scenes and with the Atom's kernels."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from camera_daemon.config import load_config
from camera_daemon.pipeline import Pipeline
from camera_daemon.sources.simulated import Camera, SimulatedScene
from camera_daemon.sources.walker import Walker
from tools.timings.growth import Figure
from tools.timings.site import write_site

WARM_FRAME = 60


def _step_ms(people: int, size: tuple[int, int], site: Path | None = None) -> float:
    seconds = 4 if people else 12
    places = np.random.default_rng(0).uniform((-9, 11, -1), (9, 24, 1), (people, 3)).tolist()
    walkers = [Walker(((0, x, y), (seconds, x + 4 * pace, y))) for x, y, pace in places]
    pipeline, spent = Pipeline(load_config(site, ["picture.kernels=sse42"])), []
    for frame in SimulatedScene(walkers, seconds, 25, Camera(size, 0.9 * size[0], 8, 26)).frames():
        start = time.thread_time()
        pipeline.step(frame)
        spent.append(time.thread_time() - start)
    return 1000 * float(np.mean(spent[WARM_FRAME:]))


def empty_scene(size: tuple[int, int], _: Path) -> Iterator[Figure]:
    yield Figure("`Pipeline.step`, empty scene", _step_ms(0, size), "ms")


def crowd(people: int, _: Path) -> Iterator[Figure]:
    yield Figure("`Pipeline.step`, a crowd", _step_ms(people, (960, 540)), "ms")


def counting(shapes: int, folder: Path) -> Iterator[Figure]:
    site = write_site(folder, shapes)
    yield Figure("`Pipeline.step`, 20 people", _step_ms(20, (960, 540), site), "ms")
