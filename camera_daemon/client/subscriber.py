"""The blocking subscriber for one sensor."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

import zmq

from camera_daemon.client.cursor import Cursor, CursorFile
from camera_daemon.client.link import BUSY_PAUSE_S, Keys, Link
from camera_daemon.client.sequencer import Gap
from camera_daemon.messages import TOPICS, Message


class Subscriber:
    """Connects in the background, and again whenever the sensor restarts.

    Journalled topics come once each and in order: holes are fetched, and what is gone comes as a
    `Gap`. `cursor` says where to begin. If it is a path, the place is kept in that file, and a
    message counts as done when the next is asked for or the subscriber is closed without an error.
    """

    def __init__(
        self,
        endpoint: str,
        topics: Iterable[str] = TOPICS,
        cursor: Cursor | Path | str | None = None,
        keys: Keys | None = None,
    ) -> None:
        self._file = None
        if isinstance(cursor, Path | str):
            self._file = CursorFile(Path(cursor))
            cursor = self._file.load()
        self._link = Link(endpoint, topics, cursor, keys)
        self._unsaved = False

    @property
    def cursor(self) -> Cursor:
        """Just after the last message. Store it with that message's effects for exactly-once."""
        return self._link.sequencer.cursor.copy()

    @property
    def caught_up(self) -> bool:
        """Whether all that the sensor is known to have has been handed over."""
        return self._link.sequencer.caught_up

    def receive(self, timeout_s: float | None = None) -> Message | Gap | None:
        """The next message, or None if none came in time."""
        self._save()
        deadline = time.monotonic() + (float("inf") if timeout_s is None else timeout_s)
        while not (item := self._link.take()):
            left = deadline - time.monotonic()
            if left <= 0:
                return None
            zmq.select(self._link.sockets, [], [], min(left + 0.001, BUSY_PAUSE_S))
        self._unsaved = item.topic not in ("frame", "health")
        return item

    def _save(self) -> None:
        if self._file and self._unsaved:
            self._file.save(self._link.sequencer.cursor)
        self._unsaved = False

    def close(self) -> None:
        self._save()
        self._link.close()

    def __iter__(self) -> Iterator[Message | Gap]:
        while message := self.receive():
            yield message

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self._unsaved &= error is None
        self.close()
