"""The Prometheus endpoint. A scrape reads the latest values, in the server's thread."""

from collections.abc import Iterator, Sequence
from typing import get_args

from prometheus_client import CollectorRegistry, Metric, ProcessCollector, start_http_server
from prometheus_client.registry import Collector

from camera_daemon.forwarding.route import Route
from camera_daemon.forwarding.watcher import Watcher
from camera_daemon.messages import HealthMessage
from camera_daemon.types import Condition, InputError

FAMILIES = {
    "up": "1 if the sensor's health came in the last 10 s",
    "frame_rate": "Frames tracked a second",
    "dropped_frames_total": "Frames that were not tracked",
    "hurried_frames_total": "Frames that were tracked without detection",
    "latency_seconds": "The longest time from a frame's arrival to its publication, in 1 s",
    "condition": "1 for the camera's present condition",
    "journal_writable": "0 if the sensor cannot write its journal",
    "line_crossings_total": "People who crossed the line",
    "zone_occupancy": "People in the zone; absent while the camera is not ok",
    "zone_wait_seconds": "The expected wait in a queue; absent while the camera is not ok",
    "room_occupancy": "In minus out",
    "forward_connected": "1 if the broker is connected",
    "forward_backlog_messages": "Journalled messages that the broker has not acknowledged",
    "forward_lag_seconds": "How long the forwarder has known of a message that is still waiting",
    "forward_gaps_total": "Runs of messages that were lost before they could be forwarded",
}
Sample = tuple[str, dict[str, str], float]


def _family(name: str, meaning: str) -> Metric:
    kind = "counter" if name.endswith("_total") else "gauge"
    return Metric(f"camera_{name.removesuffix('_total')}", meaning, kind)


def _of_health(health: HealthMessage) -> Iterator[Sample]:
    yield "frame_rate", {}, health.frame_rate
    yield "dropped_frames_total", {}, health.drops
    yield "hurried_frames_total", {}, health.hurried
    yield "latency_seconds", {}, health.latency_ms / 1000
    yield "journal_writable", {}, health.journal.writable
    for condition in get_args(Condition):
        yield "condition", {"condition": condition}, condition == health.condition
    for name, line in health.lines.items():
        yield "line_crossings_total", {"line": name, "direction": "in"}, line.inward
        yield "line_crossings_total", {"line": name, "direction": "out"}, line.outward
    for name, zone in health.zones.items() if health.condition == "ok" else ():
        yield "zone_occupancy", {"zone": name}, zone.occupancy
        if zone.wait_s is not None:
            yield "zone_wait_seconds", {"zone": name}, zone.wait_s
    for name, people in health.rooms.items():
        yield "room_occupancy", {"room": name}, people


class Fleet(Collector):
    def __init__(self, watchers: Sequence[Watcher], routes: Sequence[Route]) -> None:
        self._watchers, self._routes = watchers, routes

    def _of_sensor(self, watcher: Watcher) -> Iterator[Sample]:
        yield "up", {}, watcher.is_up
        if not (health := watcher.health):
            return
        if watcher.is_up:
            yield from _of_health(health)
        for route in self._routes:
            to = {"to": route.name}
            yield "forward_backlog_messages", to, watcher.backlog(route, health.journal)
            yield "forward_lag_seconds", to, watcher.lag_s(route)
            yield "forward_gaps_total", to, route.couriers[watcher.sensor.endpoint].gaps

    def _samples(self) -> Iterator[Sample]:
        for route in self._routes:
            yield "forward_connected", {"to": route.name}, route.is_up
        for watcher in self._watchers:
            sensor = watcher.health.sensor if watcher.health else ""
            who = {"sensor": sensor, "endpoint": watcher.sensor.endpoint}
            for name, labels, value in self._of_sensor(watcher):
                yield name, who | labels, value

    def collect(self) -> list[Metric]:
        families = {name: _family(name, meaning) for name, meaning in FAMILIES.items()}
        for name, labels, value in self._samples():
            families[name].add_sample(f"camera_{name}", labels, float(value))
        return list(families.values())


def serve_metrics(host: str, port: int, fleet: Fleet) -> None:
    registry = CollectorRegistry()
    registry.register(fleet)
    ProcessCollector(registry=registry)
    try:
        start_http_server(port, host, registry)
    except OSError as error:
        raise InputError(f"--metrics {host}:{port}: {error.strerror}") from None
