"""Tracks the source for a few seconds, to see what it gives and what that costs."""

import time
from typing import NamedTuple

from camera_daemon.pipeline import Pipeline
from camera_daemon.settings import Config
from camera_daemon.sources.feed import Feed
from camera_daemon.types import Condition

TRIAL_S, PATIENCE_S = 4.0, 12.0


class Trial(NamedTuple):
    condition: Condition
    problem: str | None = None
    size: str = ""
    offered: float = 0
    achievable: float = 0
    """Frames a second, with decoding."""


def try_source(config: Config) -> Trial:
    feed, pipeline = Feed(config.source or "", config.video), Pipeline(config)
    times: list[float] = []
    deadline, cpu, size = time.monotonic() + PATIENCE_S, 0.0, ""
    feed.start()
    try:
        while time.monotonic() < deadline and feed.state != "ended":
            if arrival := feed.take(0.1):
                pipeline.step(arrival.frame)
                times.append(arrival.frame.time)
                if len(times) == 1:
                    deadline, cpu = time.monotonic() + TRIAL_S, time.process_time()
                    size = "{}x{}".format(*arrival.frame.size)
            elif feed.problem and "nothing" not in feed.problem:
                break
        cpu, problem = time.process_time() - cpu, feed.problem
    finally:
        feed.stop()
    if feed.failure:
        raise feed.failure
    if len(times) < 2:
        return Trial("down", problem)
    steps = len(times) - 1
    offered = (steps + feed.drops) / (times[-1] - times[0])
    return Trial(pipeline.monitor.condition, None, size, offered, achievable=steps / cpu)
