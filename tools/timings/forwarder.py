"""The forwarder, between simulated sensors and real brokers."""

import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from tools.fleet.rig import BROKERS, Forwarder, free_port, start_broker
from tools.fleet.simulated import SimulatedFleet, hourly
from tools.processes import cpu_s
from tools.timings.growth import Figure

PEOPLE_AN_HOUR, HELD_S = 600, 10
RATES = hourly(PEOPLE_AN_HOUR)


@contextmanager
def _caught_up(
    kind: str, backlogs_h: list[float], folder: Path, *options: str
) -> Iterator[tuple[SimulatedFleet, Forwarder]]:
    with ExitStack() as stack:
        target = f"--to={kind}://127.0.0.1:{start_broker(stack, kind, folder)}"
        fleet = stack.enter_context(
            closing(SimulatedFleet.with_backlogs(backlogs_h, PEOPLE_AN_HOUR))
        )
        forwarder, goal = Forwarder(stack, fleet, folder / kind, target, *options), fleet.journalled
        while forwarder.acknowledged() < goal:
            fleet.run(1, RATES)
        yield fleet, forwarder


def backlog(hours: int, folder: Path) -> Iterator[Figure]:
    for kind in BROKERS:
        with _caught_up(kind, [hours], folder) as (_, forwarder):
            yield Figure(f"`forward`, {kind}: a backlog", cpu_s(forwarder.pid))


def sensors(count: int, folder: Path) -> Iterator[Figure]:
    for kind in BROKERS:
        port = free_port()
        with _caught_up(kind, [0.01] * count, folder, f"--metrics={port}") as (fleet, forwarder):
            before = cpu_s(forwarder.pid)
            fleet.run(HELD_S, RATES)
            used = cpu_s(forwarder.pid) - before
            yield Figure(f"`forward`, {kind}: a second's messages", 1000 * used / HELD_S, "ms")
            start = time.monotonic()
            with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as page:
                page.read()
            scrape_ms = 1000 * (time.monotonic() - start)
    yield Figure("`forward --metrics`: a scrape, wall time", scrape_ms, "ms")
