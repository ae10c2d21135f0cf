"""One forwarder on one core, a simulated fleet, and a real broker, all on loopback.

    python -m tools.fleet nats --people 600 3600 --seconds 60
    python -m tools.fleet mqtt --people 600 --behind 2 --backlog-hours 72

Lag is from a sensor's sending to a subscriber's receiving, for one sensor in fifty.
"""

import argparse
import math
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from tools.fleet.rig import BROKERS, Forwarder, Listener, start_broker
from tools.fleet.simulated import SimulatedFleet, hourly
from tools.processes import cpu_s, megabytes

SAMPLED = 50


def _lag(listener: Listener, *topics: str) -> str:
    lags = [lag for topic in topics for lag in listener.lags_s[topic]] or [np.nan]
    return f"lag p99 {np.percentile(lags, 99):.2f} s, most {max(lags):.2f} s"


def _catch_up(
    fleet: SimulatedFleet, forwarder: Forwarder, listener: Listener, people: float
) -> None:
    began, backlog, rates = time.monotonic(), fleet.journalled, hourly(people)
    goal = math.inf
    while forwarder.acknowledged() < goal or "health" not in listener.lags_s:
        goal = fleet.journalled
        fleet.run(3, rates)
        print(f"{forwarder.acknowledged():,} of {goal:,}", end="\r", file=sys.stderr)
    print(
        f"{backlog:,} messages behind: {time.monotonic() - began:.0f} s, "
        f"{cpu_s(forwarder.pid):.0f} s of CPU, peak {megabytes(forwarder.pid, peak=True):.0f} MB; "
        f"health's {_lag(listener, 'health')}"
    )


def _hold(
    fleet: SimulatedFleet, forwarder: Forwarder, listener: Listener, people: float, seconds: int
) -> None:
    rates, memory = hourly(people), []
    fleet.run(2, rates)
    listener.lags_s.clear()
    began, used, before = time.monotonic(), cpu_s(forwarder.pid), fleet.journalled
    for _ in range(4):
        fleet.run(seconds // 4, rates)
        memory.append(round(megabytes(forwarder.pid)))
    passed = time.monotonic() - began
    rate = (fleet.journalled - before + len(fleet.sensors) * (seconds // 4 * 4)) / passed
    print(
        f"{people:g} people an hour: {rate:,.0f} messages a second, "
        f"{(cpu_s(forwarder.pid) - used) / passed:.0%} of a core, "
        f"{_lag(listener, *listener.lags_s)}, MB {memory}, "
        f"{fleet.journalled - forwarder.acknowledged():,} not yet acknowledged",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("broker", choices=BROKERS)
    add("--sensors", type=int, default=500)
    add("--people", type=float, nargs="+", default=[600], help="an hour and sensor; a step each")
    add("--seconds", type=int, default=60, help="of each step")
    add("--behind", type=int, default=0, help="how many sensors start with a backlog")
    add("--backlog-hours", type=float, default=72, help="at the first step's rate")
    given = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        port = start_broker(stack, given.broker, folder)
        names = [f"sensor-{number}" for number in range(given.sensors)]
        listener = Listener(given.broker, port, names[::-SAMPLED])
        time.sleep(1)  # the listener needs a low descriptor
        hours = [given.backlog_hours * (number < given.behind) for number in range(given.sensors)]
        fleet = SimulatedFleet.with_backlogs(hours, given.people[0])
        forwarder = Forwarder(
            stack, fleet, folder / "state", f"--to={given.broker}://127.0.0.1:{port}"
        )
        _catch_up(fleet, forwarder, listener, given.people[0])
        for people in given.people:
            _hold(fleet, forwarder, listener, people, given.seconds)


if __name__ == "__main__":
    main()
