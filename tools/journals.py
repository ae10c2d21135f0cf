"""Journals of any size, with simulated people and counts that end now."""

import itertools
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np

from camera_daemon.config import load_config
from camera_daemon.messages import CountMessage, LineCount, TrajectoryMessage, ZoneCount
from camera_daemon.outcome import Trajectory
from camera_daemon.sources.crowd import crowd
from camera_daemon.sources.simulated import Camera, SimulatedScene
from camera_daemon.stream import totals
from camera_daemon.stream.composing import trajectory_message
from camera_daemon.stream.journal import FILE_NAME, Entry, Journal
from camera_daemon.stream.outlet import opening_outlet

CAMERA = Camera((640, 480))
DAY_S, NS = 86_400, 10**9
WALK_S, SHAPES = 6, 50


@cache
def _walks() -> list[TrajectoryMessage]:
    walks, scene, size = [], SimulatedScene([], 0, camera=CAMERA), np.tile(CAMERA.size, 2)
    for walker in crowd(CAMERA, 200, seed=0, gap_s=0):
        scene.walkers = [walker]
        seen = {at: scene.truth(at) for at in np.arange(0, WALK_S, 0.2).tolist()}
        boxes = {at: tuple((truth[1] / size).tolist()) for at, truth in seen.items() if truth}
        walk = Trajectory(1, list(boxes), list(boxes.values()), "left", [])
        walks.append(trajectory_message(walk, "person", None, 0))
    return walks


def _store(state: Path, messages: Iterable[TrajectoryMessage | CountMessage]) -> None:
    with opening_outlet(load_config(None, [f"state_dir={state}"])) as outlet:
        seal, clock = outlet.publisher.seal, outlet.store.clock()
        entries = (
            Entry(message.topic, seq, clock, not summed, seal(message, seq), summed)
            for seq, message in enumerate(messages, 1)
            for summed in [message if isinstance(message, CountMessage) else None]
        )
        while batch := list(itertools.islice(entries, 10_000)):
            outlet.store.save(batch, None)


def store_walks(state: Path, count: int) -> None:
    """Walks of up to six seconds, over the last day."""

    def walks() -> Iterator[TrajectoryMessage]:
        starts = np.linspace(time.time() - DAY_S, time.time() - WALK_S, count)
        for start, walk in zip(starts.tolist(), itertools.cycle(_walks())):
            walk.time_ns = walk.start_ns = int(start * NS)
            yield walk

    _store(state, walks())


def _counts(seconds: int, interval_s: int) -> Iterator[CountMessage]:
    random, end = np.random.default_rng(0), int(time.time()) // interval_s * interval_s
    for start in range(end - seconds, end, interval_s):
        draws = list(enumerate(random.poisson(20, SHAPES).tolist()))
        yield CountMessage(
            time_ns=(start + interval_s) * NS,
            start_ns=start * NS,
            end_ns=(start + interval_s) * NS,
            observed=1,
            lines={f"line{at}": LineCount(n, n) for at, n in draws},
            zones={f"zone{at}": ZoneCount(n, n, 0, 3, 9 * n, 9 * n) for at, n in draws},
            rooms={},
        )


def store_minutes(state: Path, minutes: int) -> None:
    _store(state, _counts(60 * minutes, 60))


def store_quarters(state: Path, days: int) -> None:
    """Only the sums, as in a journal whose messages have made room."""
    with closing(Journal(state / FILE_NAME)) as journal, journal.db:
        for message in _counts(days * DAY_S, totals.QUARTER_S):
            totals.add(journal.db, message, message.start_ns / NS)
