"""The running daemon, through ZeroMQ."""

import itertools
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from camera_daemon.client import Cursor, Subscriber
from tools.copies import looped
from tools.journals import store_walks
from tools.processes import CTL, finished, megabytes, running_daemon
from tools.service.audience import delays_ms
from tools.timings.growth import Figure
from tools.timings.site import quick_command_s, wall_s
from tools.timings.video import clip


def full_hd(stored: int, state: Path) -> Iterator[Figure]:
    video = looped(clip(state, (1920, 1080)), state / "long.mp4", 30)
    endpoint = f"ipc://{state}/stream.sock"
    store_walks(state, stored)
    with (
        Subscriber(endpoint, ["frame"]) as live,
        running_daemon(state, "--source", video) as daemon,
    ):
        yield Figure("`run` on 1080p: first frame, wall time", wall_s(live.receive))
        time.sleep(5)
        yield Figure("`status`, wall time", quick_command_s("status", "--state-dir", state))
        with Subscriber(endpoint, ["trajectory"], Cursor()) as late:
            fetching = itertools.chain([late.receive()], itertools.islice(late, stored - 1))
            yield Figure("`Subscriber`: replay, wall time", wall_s(deque, fetching, 0))
        replay = finished(CTL, "replay", "--state-dir", state, "--out", state / "all.jsonl")
        yield Figure("`replay --out`", replay.cpu_s)
        yield Figure("`run` on 1080p: peak memory", megabytes(daemon.pid, peak=True), "MB")


def subscribers(count: int, state: Path) -> Iterator[Figure]:
    video = looped(clip(state, (640, 360)), state / "long.mp4", 30)
    with running_daemon(state, "--source", video):
        delays = delays_ms(f"ipc://{state}/stream.sock", count, frames=400)
    yield Figure("From a frame to its last subscriber: p99", float(np.percentile(delays, 99)), "ms")
