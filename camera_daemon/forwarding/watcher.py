"""Follows each sensor's health, whether or not a broker is up."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import closing
from typing import NoReturn

from camera_daemon.client import Cursor
from camera_daemon.forwarding.complaints import Complaints
from camera_daemon.forwarding.route import SENSOR_RETRY_S, Route
from camera_daemon.forwarding.sensors import Sensor
from camera_daemon.forwarding.tap import Tap
from camera_daemon.forwarding.turns import Turns
from camera_daemon.messages import HealthMessage, JournalStatus

SILENCE_S = 10.0


class Watcher:
    def __init__(self, sensor: Sensor, routes: Sequence[Route], topics: Sequence[str]) -> None:
        self.sensor, self._routes, self._topics = sensor, routes, topics
        self.health: HealthMessage | None = None
        self._heard = 0.0
        self._goals: dict[Route, tuple[float, JournalStatus]] = {}
        """What the journal held at some moment, and the broker still lacked."""

    @property
    def is_up(self) -> bool:
        return bool(self.health) and time.monotonic() - self._heard < SILENCE_S

    def backlog(self, route: Route, journal: JournalStatus) -> int:
        cursor = route.couriers[self.sensor.endpoint].cursor
        done = cursor.seq if cursor.journal == journal.id else {}
        return sum(max(journal.last.get(each, 0) - done.get(each, 0), 0) for each in self._topics)

    def lag_s(self, route: Route) -> float:
        """On this machine's clock alone, since a sensor's may be wrong."""
        if not (health := self.health):
            return 0.0
        newest = self._heard, health.journal
        for since, journal in (self._goals.get(route, newest), newest):
            if self.backlog(route, journal):
                return time.monotonic() - since
        return 0.0

    def note(self, health: HealthMessage) -> None:
        self.health, self._heard = health, time.monotonic()
        for route in self._routes:
            _, goal = self._goals.get(route, (0, None))
            if not goal or goal.id != health.journal.id or not self.backlog(route, goal):
                self._goals[route] = self._heard, health.journal

    async def run(self) -> NoReturn:
        complaints = Complaints(self.sensor.endpoint)
        while True:
            try:
                with closing(Tap(self.sensor, ["health"], Cursor(), Turns(), complaints)) as tap:
                    while True:
                        for health, _ in await tap.batch():
                            if isinstance(health, HealthMessage):
                                self.note(health)
            except Exception as error:  # whatever one sensor causes, the others go on
                complaints.add(error)
            await asyncio.sleep(SENSOR_RETRY_S)
