"""One forwarder on one core, a simulated fleet, and a real broker, all on loopback.

    python tools/fleet_benchmark.py nats --people 600 3600 --seconds 60
    python tools/fleet_benchmark.py mqtt --people 600 --behind 2 --backlog-hours 72

Lag is from a sensor's sending to a subscriber's receiving, for one sensor in fifty.
"""

import argparse
import asyncio
import math
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec
import nats
import numpy as np
from nats.aio.msg import Msg
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from simulated_fleet import SimulatedFleet, hourly

from camera_daemon.client import Cursor
from camera_daemon.messages import Envelope

SAMPLED = 50
lags_s: dict[str, list[float]] = {}


def _received(topic: str, body: bytes | bytearray) -> None:
    sent_ns = msgspec.json.decode(body, type=Envelope).time_ns
    lags_s.setdefault(re.split(r"[./]", topic)[-1], []).append((time.time_ns() - sent_ns) / 1e9)


def _listen(kind: str, port: int, names: list[str]) -> None:
    if kind == "mqtt":
        client = Client(CallbackAPIVersion.VERSION2)
        client.on_message = lambda _, __, message: _received(message.topic, message.payload)
        client.connect("127.0.0.1", port)
        client.subscribe([(f"camera/{name}/+", 0) for name in names])
        client.loop_start()
        return

    async def on_message(message: Msg) -> None:
        _received(message.subject, message.data)

    async def ignore(_: Exception) -> None:
        """The server is killed at the end."""

    async def listen() -> None:
        connection = await nats.connect(
            f"nats://127.0.0.1:{port}", allow_reconnect=False, error_cb=ignore
        )
        for name in names:
            await connection.subscribe(f"camera.{name}.*", cb=on_message)
        await asyncio.Event().wait()

    threading.Thread(target=asyncio.run, args=[listen()], daemon=True).start()


def _start(stack: ExitStack, *command: object, quiet: bool = False) -> int:
    process = subprocess.Popen(
        list(map(str, command)), stderr=subprocess.DEVNULL if quiet else None
    )
    stack.enter_context(process)
    stack.callback(process.kill)
    return process.pid


def _start_broker(stack: ExitStack, kind: str, folder: Path) -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port: int = probe.getsockname()[1]
    search = f"{os.environ['PATH']}:/usr/sbin"
    if kind == "mqtt":
        (config := folder / "conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\n")
        _start(stack, shutil.which("mosquitto", path=search), "-c", config, quiet=True)
    else:
        server = shutil.which("nats-server", path=search)
        _start(stack, server, "-js", "-sd", folder, "-a", "127.0.0.1", "-p", port, quiet=True)
    for _ in range(300):
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            break
        time.sleep(0.1)
    return port


def _cpu_s(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def _megabytes(pid: int, kind: str = "VmRSS") -> int:
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{kind}:")[1].split()[0]) // 1024


def _acknowledged(state: Path) -> int:
    saved = (path.read_bytes() or b"{}" for path in state.glob("*.cursor"))
    return sum(sum(msgspec.json.decode(each, type=Cursor).seq.values()) for each in saved)


def _lag(*topics: str) -> str:
    lags = [lag for topic in topics for lag in lags_s.get(topic, ())] or [np.nan]
    return f"lag p99 {np.percentile(lags, 99):.2f} s, most {max(lags):.2f} s"


def _catch_up(fleet: SimulatedFleet, people: float, pid: int, state: Path) -> None:
    began, backlog, rates = time.monotonic(), fleet.journalled, hourly(people)
    goal = math.inf
    while _acknowledged(state) < goal or "health" not in lags_s:
        goal = fleet.journalled
        fleet.run(3, rates)
        print(f"{_acknowledged(state):,} of {goal:,}", end="\r", file=sys.stderr)
    print(
        f"{backlog:,} messages behind: {time.monotonic() - began:.0f} s, {_cpu_s(pid):.0f} s "
        f"of CPU, peak {_megabytes(pid, 'VmHWM')} MB; health's {_lag('health')}"
    )


def _hold(fleet: SimulatedFleet, people: float, seconds: int, pid: int, state: Path) -> None:
    rates, memory = hourly(people), []
    fleet.run(2, rates)
    lags_s.clear()
    began, cpu_s, before = time.monotonic(), _cpu_s(pid), fleet.journalled
    for _ in range(4):
        fleet.run(seconds // 4, rates)
        memory.append(_megabytes(pid))
    passed = (time.monotonic() - began) / fleet.slowdown
    rate = (fleet.journalled - before + len(fleet.sensors) * (seconds // 4 * 4)) / passed
    print(
        f"{people:g} people an hour: {rate:,.0f} messages a second, "
        f"{(_cpu_s(pid) - cpu_s) / passed:.0%} of a core, {_lag(*lags_s)}, MB {memory}, "
        f"{fleet.journalled - _acknowledged(state):,} not yet acknowledged",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("broker", choices=["mqtt", "nats"])
    add("--sensors", type=int, default=500)
    add("--people", type=float, nargs="+", default=[600], help="an hour and sensor; a step each")
    add("--seconds", type=int, default=60, help="of each step")
    add("--behind", type=int, default=0, help="how many sensors start with a backlog")
    add("--backlog-hours", type=float, default=72, help="at the first step's rate")
    add(
        "--slowdown",
        type=float,
        default=1,
        help="up to 5: stretches time on a busy machine",
    )
    given = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        port, state = _start_broker(stack, given.broker, folder), folder / "state"
        _listen(given.broker, port, [f"sensor-{n}" for n in range(given.sensors)][::-SAMPLED])
        time.sleep(1)  # the listener needs a low descriptor
        hours = [given.backlog_hours * (number < given.behind) for number in range(given.sensors)]
        fleet = SimulatedFleet.with_backlogs(hours, given.people[0])
        fleet.slowdown = given.slowdown
        pid = _start(
            stack,
            *("taskset", "--cpu-list", max(os.sched_getaffinity(0))),
            *(Path(sys.executable).with_name("camera-ctl"), "forward", "--state-dir", state),
            *("--to", f"{given.broker}://127.0.0.1:{port}"),
            *("--from", *(sensor.endpoint for sensor in fleet.sensors)),
        )
        _catch_up(fleet, given.people[0], pid, state)
        for people in given.people:
            _hold(fleet, people, given.seconds, pid, state)


if __name__ == "__main__":
    main()
