"""One sensor's messages, in batches, for an asyncio loop."""

import asyncio
import re
import time
from collections.abc import Iterable

import zmq

from camera_daemon.client import Cursor, Gap, Link, ProtocolError
from camera_daemon.forwarding.complaints import Complaints
from camera_daemon.forwarding.sensors import Sensor
from camera_daemon.messages import HealthMessage, Message

BATCH = 100
FEW = 50  # a hole of up to so many messages is fetched without waiting for a turn
TURNS, IDLE_TURN_S = 8, 0.5
SILENCE_PAUSE_S = 10.0
_JOURNAL_ID = re.compile(r"[\w-]{1,64}", re.ASCII)


class Turns:
    """A replay's answer is megabytes once decoded, so only a few sensors catch up at a time."""

    def __init__(self) -> None:
        self.holders: set[Tap] = set()
        self._waiting: dict[Tap, None] = {}

    def ask(self, tap: "Tap") -> bool:
        if tap not in self.holders:
            self._waiting[tap] = None
            self._hand_out()
        return tap in self.holders

    def end(self, tap: "Tap") -> None:
        self.holders.discard(tap)
        self._waiting.pop(tap, None)
        self._hand_out()

    def _hand_out(self) -> None:
        while self._waiting and len(self.holders) < TURNS:
            del self._waiting[tap := next(iter(self._waiting))]
            self.holders.add(tap)
            tap.wake()


class Tap:
    def __init__(
        self,
        sensor: Sensor,
        topics: Iterable[str],
        cursor: Cursor,
        turns: Turns,
        complaints: Complaints,
    ) -> None:
        self._link = Link(sensor.endpoint, topics, cursor, sensor.keys, self._may_ask)
        self._sequencer, self._turns, self._complaints = self._link.sequencer, turns, complaints
        self._news = asyncio.Event()
        self.wake = self._news.set
        self._asked_at: Cursor | None = None
        self._asked_when = self._paused_until = 0.0

    @property
    def cursor(self) -> Cursor:
        """Just after the last batch."""
        return self._sequencer.cursor.copy()

    async def batch(self) -> list[tuple[Message | Gap, str]]:
        """Each with its journal's id."""
        await asyncio.sleep(0)  # a sensor that always has more must let the others run
        while not (items := self._take()):
            await self._wait()
        if len(items) == BATCH:  # an answer that came after its turn takes memory all the same
            self._turns.holders.add(self)
        return items

    def _take(self) -> list[tuple[Message | Gap, str]]:
        items = []
        for _ in range(BATCH):
            try:
                item = self._link.take()
            except ProtocolError as error:
                self._complaints.add(error)
                continue
            if not item:
                break
            journal = self._sequencer.cursor.journal
            newest = item.journal.id if isinstance(item, HealthMessage) else journal
            if (newest or item.topic != "frame") and not _JOURNAL_ID.fullmatch(newest):
                raise ProtocolError("the journal's id is malformed")
            items.append((item, journal))
        return items

    def _may_ask(self) -> bool:
        """The link calls this when all of its last answer has been taken, or none came."""
        now = time.monotonic()
        if self._asked_at:
            if self._asked_at == self._sequencer.cursor:
                self._paused_until = now + SILENCE_PAUSE_S
            self._asked_at = None
            self._turns.end(self)
        if self._sequencer.missing <= FEW:
            return True
        if now < self._paused_until or not self._turns.ask(self):
            return False
        self._asked_at, self._asked_when = self.cursor, now
        return True

    async def _wait(self) -> None:
        """ZeroMQ's descriptor signals only what happens after a look at the socket's events."""
        is_behind = self._sequencer.missing > 0
        if not is_behind:
            self._asked_at = None
        if self in self._turns.holders and (
            not is_behind or time.monotonic() > self._asked_when + IDLE_TURN_S
        ):
            self._turns.end(self)
        sockets = self._link.sockets
        if any(int(socket.get(zmq.EVENTS)) & zmq.POLLIN for socket in sockets):
            await asyncio.sleep(0)
            return
        loop, descriptors = asyncio.get_running_loop(), [socket.fileno() for socket in sockets]
        patience_s = IDLE_TURN_S if self in self._turns.holders else 1.0
        timer = loop.call_later(patience_s, self.wake) if is_behind else None
        for descriptor in descriptors:
            loop.add_reader(descriptor, self.wake)
        try:
            self._news.clear()
            await self._news.wait()
        finally:
            for descriptor in descriptors:
                loop.remove_reader(descriptor)
            if timer:
                timer.cancel()

    def close(self) -> None:
        self._turns.end(self)
        self._link.close()
