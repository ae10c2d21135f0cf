"""A replay's answer is megabytes once decoded, so only a few sensors catch up at a time."""

import asyncio

AT_ONCE = 8


class Turns:
    """First come, first served. A sensor is known by the event that tells it of its turn."""

    def __init__(self) -> None:
        self.holders: set[asyncio.Event] = set()
        self._waiting: dict[asyncio.Event, None] = {}

    def ask(self, sensor: asyncio.Event) -> bool:
        if sensor not in self.holders:
            self._waiting[sensor] = None
            self._hand_out()
        return sensor in self.holders

    def end(self, sensor: asyncio.Event) -> None:
        self.holders.discard(sensor)
        self._waiting.pop(sensor, None)
        self._hand_out()

    def _hand_out(self) -> None:
        while self._waiting and len(self.holders) < AT_ONCE:
            del self._waiting[sensor := next(iter(self._waiting))]
            self.holders.add(sensor)
            sensor.set()
