"""All sensors to one broker. A route has its own links and cursors, and waits for no other."""

import asyncio
import hashlib
import logging
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from pathlib import Path
from typing import NoReturn

from camera_daemon.client import Cursor, CursorFile, Gap
from camera_daemon.forwarding.broker import CONNECT_PATIENCE_S, Connection
from camera_daemon.forwarding.complaints import Complaints
from camera_daemon.forwarding.parcels import LONGEST_NAME, GapMessage, Parcel, pack
from camera_daemon.forwarding.sensors import Sensor
from camera_daemon.forwarding.tap import Tap
from camera_daemon.forwarding.turns import Turns

RETRY_S, SENSOR_RETRY_S = 1.0, 3.0
CANCEL_PERIOD_S = 0.02


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:16]


async def _cancel(tasks: Collection[asyncio.Task[NoReturn]]) -> None:
    """Again and again: nats-py swallows a cancellation while it waits for room to write."""
    while tasks:
        for task in tasks:
            task.cancel()
        _, tasks = await asyncio.wait(tasks, timeout=CANCEL_PERIOD_S)


class Courier:
    """Carries one sensor's messages a batch at a time, and saves the cursor after each."""

    def __init__(self, sensor: Sensor, topics: Sequence[str], to: str, state: Path) -> None:
        self._sensor, self._topics = sensor, topics
        self._file = CursorFile(state / f"{_digest(f'{to} {sensor.endpoint}')}.cursor")
        self.cursor = self._file.load()
        """What the broker has acknowledged. Its `mark` is a place in the broker's log."""
        self.gaps = 0
        self._complaints = Complaints(sensor.endpoint)
        self._gap_complaints = Complaints(f"{sensor.endpoint} to {to}")

    async def run(self, connection: Connection, turns: Turns) -> NoReturn:
        while True:
            try:
                tap = Tap(self._sensor, self._topics, self.cursor, turns, self._complaints)
                with closing(tap):
                    await self._carry(tap, connection)
            except Exception as error:  # whatever one sensor causes, the others go on
                if not connection.fault:
                    self._complaints.add(error)
            await asyncio.sleep(SENSOR_RETRY_S)

    async def _carry(self, tap: Tap, connection: Connection) -> NoReturn:
        name, stored = "", None
        if not self.cursor.mark:
            self._save(self.cursor.copy(), connection.mark)
        while True:
            batch = await tap.batch()
            names = (item.sensor for item, _ in batch if not isinstance(item, Gap))
            name = next(names, name)[:LONGEST_NAME]
            if stored is None:
                stored = await connection.stored_after(name, self.cursor.mark)
            packed = (pack(item, name, journal, connection.most_bytes) for item, journal in batch)
            parcels = [parcel for parcel in packed if parcel]
            unsent = [parcel for parcel in parcels if parcel.id not in stored]
            mark = await connection.deliver(unsent)
            self._note_gaps(unsent)
            stored = set() if tap.caught_up else stored - {parcel.id for parcel in parcels}
            if stored or not mark:  # they must be found again after the next failure
                mark = self.cursor.mark
            if any(item.topic not in ("health", "frame") for item, _ in batch):
                self._save(tap.cursor, mark)

    def _save(self, cursor: Cursor, mark: int) -> None:
        self.cursor, cursor.mark = cursor, mark
        self._file.save(cursor)

    def _note_gaps(self, parcels: Sequence[Parcel]) -> None:
        for gap, _, _ in parcels:
            if isinstance(gap, GapMessage):
                self.gaps += 1
                numbers = f"{gap.first} to {gap.last or '?'}"
                self._gap_complaints.add(f"gap: {gap.of} {numbers}, {gap.reason}")


class Route:
    def __init__(
        self,
        name: str,
        connect: Callable[[], Connection],
        sensors: Sequence[Sensor],
        topics: Sequence[str],
        state: Path,
    ) -> None:
        self.name, self._connect, self._complaints = name, connect, Complaints(name)
        self.couriers = {each.endpoint: Courier(each, topics, name, state) for each in sensors}
        self.is_up = False

    async def run(self) -> NoReturn:
        """While the broker is away nothing is held here: the sensors' journals are the queue."""
        while True:
            began, connection = time.monotonic(), self._connect()
            try:
                await self._serve(connection)
            except Exception as error:  # each library has its own, and all mean: try again
                self._complaints.add(f"{str(error) or 'no answer'}; trying again")
            finally:
                self.is_up = False
                await connection.close()
            await asyncio.sleep(began + RETRY_S - time.monotonic())

    async def _serve(self, connection: Connection) -> None:
        async with asyncio.timeout(CONNECT_PATIENCE_S):
            await connection.open()
        self.is_up, turns = True, Turns()
        self._complaints.add("connected", logging.INFO)
        jobs = (courier.run(connection, turns) for courier in self.couriers.values())
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            await connection.watch()
        finally:
            await _cancel(tasks)
