"""Puts the forwarder together, and runs it."""

import asyncio
import logging
import os
import signal
import socket
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from camera_daemon.files import InPlaceFile
from camera_daemon.forwarding.broker import Connection
from camera_daemon.forwarding.destination import Destination
from camera_daemon.forwarding.discovery import Discovery
from camera_daemon.forwarding.parcels import level
from camera_daemon.forwarding.route import Route
from camera_daemon.forwarding.sensors import Sensor, check_sensors, make_room
from camera_daemon.forwarding.watcher import SILENCE_S, Watcher
from camera_daemon.messages import JOURNALLED
from camera_daemon.stream.endpoints import owning
from camera_daemon.types import InputError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    sensors: Sequence[Sensor]
    destinations: Sequence[Destination]
    topics: Sequence[str]
    state: Path
    metrics: tuple[str, int] | None
    discovery_prefix: str


def _own_name(state: Path) -> str:
    """A broker drops a client when another takes its name, and devices may share a host name."""
    file = InPlaceFile(state / "forward.id")
    if not file.read():
        file.write(os.urandom(4).hex().encode())
    return f"{level(socket.gethostname())}-{level(file.read().decode(errors='replace'))}"


def _connector(destination: Destination, plan: Plan) -> Callable[[], Connection]:
    """Each library is imported only for those who use it."""
    if destination.is_mqtt:
        from camera_daemon.forwarding.mqtt import MqttConnection

        discovery = Discovery(plan.discovery_prefix)
        return partial(MqttConnection, destination, _own_name(plan.state), discovery)
    from camera_daemon.forwarding.jetstream import JetStreamConnection

    return partial(JetStreamConnection, destination, deque(destination.urls))


def _faults(watchers: Sequence[Watcher]) -> set[str]:
    """Sensors that are silent, or share a name."""
    faults, named = set(), defaultdict(list)
    for watcher in watchers:
        if watcher.health and watcher.is_up:
            named[level(watcher.health.sensor, "_.")].append(watcher.sensor.endpoint)
        else:
            faults.add(f"{watcher.sensor.endpoint}: silent; check the sensor and the keys")
    return faults | {
        f"{' and '.join(endpoints[:3])} are each called {name}; set `sensor` on them"
        for name, endpoints in named.items()
        if len(endpoints) > 1
    }


def _log_catching_up(watchers: Sequence[Watcher], route: Route) -> None:
    late = [each for each in watchers if each.is_up and each.lag_s(route) > SILENCE_S / 2]
    left = sum(each.backlog(route, each.health.journal) for each in late if each.health)
    if left:
        sensors = late[0].sensor.endpoint + f" and {len(late) - 1} more" * (len(late) > 1)
        log.info("%s: %s messages to catch up, from %s", route.name, f"{left:,}", sensors)


async def _report(watchers: Sequence[Watcher], routes: Sequence[Route]) -> None:
    faults: set[str] = set()
    while True:
        await asyncio.sleep(SILENCE_S)
        said, faults = faults, _faults(watchers)
        for fault in sorted(faults - said):
            log.warning("%s", fault)
        for route in routes:
            if route.is_up:
                _log_catching_up(watchers, route)


async def _run(watchers: Sequence[Watcher], routes: Sequence[Route]) -> None:
    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    async with asyncio.TaskGroup() as group:
        jobs = [*(each.run() for each in watchers), *(each.run() for each in routes)]
        tasks = [group.create_task(job) for job in (*jobs, _report(watchers, routes))]
        await stopping.wait()
        for task in tasks:
            task.cancel()


def forward(plan: Plan) -> None:
    """Until SIGTERM or SIGINT."""
    check_sensors(plan.sensors)
    if len({destination.name for destination in plan.destinations}) < len(plan.destinations):
        raise InputError("--to: a broker is given twice")
    make_room(len(plan.sensors) * (len(plan.destinations) + 1))
    plan.state.mkdir(0o700, parents=True, exist_ok=True)
    with owning(plan.state / "forward.lock", plan.state):
        routes = [
            Route(each.name, _connector(each, plan), plan.sensors, plan.topics, plan.state)
            for each in plan.destinations
        ]
        journalled = [topic for topic in JOURNALLED if topic in plan.topics]
        watchers = [Watcher(sensor, routes, journalled) for sensor in plan.sensors]
        if plan.metrics:
            from camera_daemon.forwarding.metrics import Fleet, serve_metrics

            serve_metrics(*plan.metrics, Fleet(watchers, routes))
        asyncio.run(_run(watchers, routes))
