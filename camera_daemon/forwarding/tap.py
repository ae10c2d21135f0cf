"""One sensor's messages, in batches, for an asyncio loop."""

import asyncio
import re
import time
from collections.abc import Iterable

import zmq

from camera_daemon.client import Cursor, Gap, Link, ProtocolError
from camera_daemon.client.link import SILENCE_S
from camera_daemon.forwarding.complaints import Complaints
from camera_daemon.forwarding.sensors import Sensor
from camera_daemon.forwarding.turns import Turns
from camera_daemon.messages import HealthMessage, Message

BATCH = 100
FEW = 50  # a hole of up to so many messages is fetched without waiting for a turn
IDLE_TURN_S = 0.5
SILENCE_PAUSE_S = 10.0
READABLE = int(zmq.POLLIN)  # arithmetic on the enum is slow
_JOURNAL_ID = re.compile(r"[\w-]{1,64}", re.ASCII)


def _has_input(socket: "zmq.Socket[bytes]") -> bool:
    """This also arms the socket's descriptor, which signals only what happens after such a look."""
    return bool(int(socket.get(zmq.EVENTS)) & READABLE)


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
        self._asked_at: Cursor | None = None
        self._asked_when = self._paused_until = 0.0
        self._loop, self._is_drained = asyncio.get_running_loop(), False
        self._stream = self._link.sockets[0]
        self._stream_descriptor = self._watch(self._stream)

    @property
    def cursor(self) -> Cursor:
        """Just after the last batch."""
        return self._sequencer.cursor.copy()

    @property
    def caught_up(self) -> bool:
        return self._sequencer.caught_up

    async def batch(self) -> list[tuple[Message | Gap, str]]:
        """Each with its journal's id."""
        items: list[tuple[Message | Gap, str]] = []
        while not items:
            # A sensor that always has more must still let the others run.
            await (self._wait() if self._is_drained else asyncio.sleep(0))
            items = self._take()
            if self._stream.closed:  # the link has made a new one, after a silence
                self._loop.remove_reader(self._stream_descriptor)
                self._stream = self._link.sockets[0]
                self._stream_descriptor = self._watch(self._stream)
        if len(items) == BATCH:  # an answer that came after its turn takes memory all the same
            self._turns.holders.add(self._news)
        return items

    def _take(self) -> list[tuple[Message | Gap, str]]:
        items, self._is_drained = [], False
        for _ in range(BATCH):
            try:
                item = self._link.take()
            except ProtocolError as error:
                self._complaints.add(error)
                continue
            if not item:
                self._is_drained = True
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
            self._turns.end(self._news)
        if self._sequencer.missing <= FEW:
            return True
        if now < self._paused_until or not self._turns.ask(self._news):
            return False
        self._asked_at, self._asked_when = self.cursor, now
        return True

    async def _wait(self) -> None:
        is_behind = self._sequencer.missing > 0
        if not is_behind:
            self._asked_at = None
        is_idle = not is_behind or time.monotonic() > self._asked_when + IDLE_TURN_S
        if is_idle and self._news in self._turns.holders:
            self._turns.end(self._news)
        replay = self._link.sockets[1:] if is_behind else []
        if any(_has_input(socket) for socket in (self._stream, *replay)):
            await asyncio.sleep(0)
            return
        patience_s = IDLE_TURN_S if self._news in self._turns.holders else 1.0
        timer = self._loop.call_later(patience_s if is_behind else SILENCE_S / 2, self._news.set)
        for socket in replay:
            self._watch(socket)
        try:
            self._news.clear()
            await self._news.wait()
        finally:
            for socket in replay:
                self._loop.remove_reader(socket.fileno())
            timer.cancel()

    def _watch(self, socket: "zmq.Socket[bytes]") -> int:
        def look() -> None:
            if _has_input(socket):
                self._news.set()

        self._loop.add_reader(socket.fileno(), look)
        return socket.fileno()

    def close(self) -> None:
        self._turns.end(self._news)
        self._loop.remove_reader(self._stream_descriptor)
        self._link.close()
