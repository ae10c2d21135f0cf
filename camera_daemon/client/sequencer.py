"""Puts live and replayed messages into one order without holes. It opens no socket."""

from collections import deque
from collections.abc import Callable, Collection
from typing import ClassVar, Literal

import msgspec

from camera_daemon.client.cursor import Cursor
from camera_daemon.messages import HealthMessage, Message
from camera_daemon.requests import Replay, ReplayRequest

MOST_HELD = 1000  # a topic; any more are fetched again


class Gap(msgspec.Struct):
    """Messages `first` to `last` of the topic `of` cannot be had."""

    topic: ClassVar[str] = "gap"
    of: str
    first: int
    last: int | None
    """None if the journal that knew was lost."""
    reason: Literal["expired", "journal_lost", "unreachable"]


class Sequencer:
    def __init__(self, topics: Collection[str], cursor: Cursor | None) -> None:
        """Without a cursor it begins with whatever is published next."""
        self.cursor = cursor.copy() if cursor else Cursor()
        """Moves as messages are handed over."""
        self._from_now = cursor is None
        self._journal, self._run = self.cursor.journal, ""
        self._queued = {topic: self.cursor.seq.get(topic, 0) for topic in topics}
        self._newest = dict(self._queued)
        self._held: dict[str, dict[int, Message]] = {topic: {} for topic in topics}
        self._behind: dict[str, int] = {}
        """Where a run began, if before our place. A replay says whether the journal went back."""
        self._unverified: deque[Message] = deque(maxlen=MOST_HELD)
        self._ready: deque[tuple[Message | Gap, str, str | None, int]] = deque()

    @property
    def caught_up(self) -> bool:
        return bool(self._run) and not self._ready and not self.wanted()

    @property
    def missing(self) -> int:
        """How many messages are known of, and not yet in order."""
        return sum(max(self._newest[topic] - seq, 0) for topic, seq in self._queued.items())

    def pop(self) -> Message | Gap | None:
        if not self._ready:
            return None
        item, journal, topic, seq = self._ready.popleft()
        if topic:
            if journal != self.cursor.journal:
                self.cursor.journal, self.cursor.seq = journal, {}
            self.cursor.seq[topic] = seq
        return item

    def pass_on(self, message: Message) -> None:
        self._ready.append((message, "", None, 0))

    def live(self, message: Message) -> None:
        if message.run != self._run:  # its journal is not known until the next health
            self._unverified.append(message)
            return
        topic, held = message.topic, self._held[message.topic]
        self._newest[topic] = max(self._newest[topic], message.seq)
        if 0 < message.seq - self._queued[topic] <= MOST_HELD:
            held[message.seq] = message
        self._release(topic)

    def health(self, health: HealthMessage) -> None:
        early = [message for message in self._unverified if message.run == health.run]
        self._unverified.clear()
        if health.journal.id != self._journal:
            self._change_journal(health, early)
        for topic, position in self._queued.items():
            last = health.journal.last.get(topic, 0)
            self._newest[topic] = max(self._newest[topic], last)
            if last < position and health.run != self._run:
                self._behind[topic] = last
        self._run = health.run
        for message in early:
            self.live(message)

    def _change_journal(self, health: HealthMessage, early: list[Message]) -> None:
        had_one, self._journal = bool(self._journal), health.journal.id
        for topic in self._queued:
            if had_one:
                self._declare_lost(topic, 0)
            starts = [message.seq - 1 for message in early if message.topic == topic]
            now = min([*starts, health.journal.last.get(topic, 0)])
            self._begin_after(topic, now if self._from_now else 0)
        self._from_now = False

    def _declare_lost(self, topic: str, new_position: int) -> None:
        self._queue(Gap(topic, self._queued[topic] + 1, None, "journal_lost"), topic, new_position)

    def _begin_after(self, topic: str, seq: int) -> None:
        self._queued[topic] = self._newest[topic] = seq
        self._held[topic].clear()
        self._behind.pop(topic, None)

    def wanted(self) -> ReplayRequest | None:
        """Counts first: they are few, and matter most."""
        for topic in ("count", "event", "trajectory"):
            if topic in self._behind or self._newest.get(topic, 0) > self._queued.get(topic, 0):
                return ReplayRequest(topic, self._queued[topic])
        return None

    def replayed(self, reply: Replay, decode: Callable[[str, bytes], Message | None]) -> None:
        topic = reply.topic
        if reply.journal != self._journal or reply.after > self._queued.get(topic, -1):
            return
        run_start = self._behind.pop(topic, None)
        if run_start is not None and reply.last < reply.after:  # as when a backup is put back
            self._declare_lost(topic, run_start)
            self._begin_after(topic, run_start)
            return
        for seq, body in reply.messages:
            if seq > self._queued[topic] and (message := decode(topic, body)):
                self._skip(topic, seq - 1, "expired")
                self._queue(message, topic, seq)
        self._skip(topic, reply.messages[-1][0] if reply.messages else reply.last, "expired")
        self._held[topic] = {
            seq: held for seq, held in self._held[topic].items() if seq > self._queued[topic]
        }
        self._release(topic)

    def give_up(self, topic: str) -> None:
        self._behind.pop(topic, None)
        next_at_hand = min(self._held[topic], default=self._newest[topic] + 1)
        self._skip(topic, next_at_hand - 1, "unreachable")
        self._release(topic)

    def _skip(self, topic: str, last: int, reason: Literal["expired", "unreachable"]) -> None:
        if last > self._queued[topic]:
            self._queue(Gap(topic, self._queued[topic] + 1, last, reason), topic, last)

    def _release(self, topic: str) -> None:
        while message := self._held[topic].pop(self._queued[topic] + 1, None):
            self._queue(message, topic, message.seq)

    def _queue(self, item: Message | Gap, topic: str, seq: int) -> None:
        self._ready.append((item, self._journal, topic, seq))
        self._queued[topic] = seq
