"""Journals messages and then publishes them, in a thread: the disk must not hold up a frame."""

import threading
import time
from collections.abc import Sequence

from camera_daemon.messages import ClockEvent, CountMessage, Personal, Record
from camera_daemon.stream.journal import Entry
from camera_daemon.stream.publisher import Publisher
from camera_daemon.stream.store import MOST_UNSAVED_BYTES, Store
from camera_daemon.stream.worker import Worker

COMMIT_PERIOD_S = 1.0  # each commit wears the flash, so a busy scene's messages share one
EXPIRY_PERIOD_S = 600.0
EXPIRY_SHARE = 0.02  # of the size limit: when this much was written, expiry comes sooner
EXPIRY_LATENESS = 0.1  # at the most, as a share of the time for which records are kept
PATIENCE_S = 2.0


class Recorder(Worker):
    def __init__(self, store: Store, publisher: Publisher) -> None:
        super().__init__("recorder")
        self._store, self._publisher = store, publisher
        self._numbered = dict(store.last)
        self.published = dict(store.last)
        self._waiting: list[Entry] = []
        self._waiting_bytes = 0
        self._memory: bytes | None = None
        self._changed = threading.Condition()

    def add(self, records: Sequence[Record], memory: bytes | None = None) -> None:
        """`memory` is saved in the same transaction, and is the store's at the next start."""
        clock = self._store.clock()
        with self._changed:
            for record in records:
                topic = record.topic
                self._numbered[topic] = seq = self._numbered[topic] + 1
                body = self._publisher.seal(record, seq)
                summed = record if isinstance(record, CountMessage | ClockEvent) else None
                # If the disk hangs, subscribers find a gap where memory ran out.
                if self._waiting_bytes < MOST_UNSAVED_BYTES * (2 if summed else 1):
                    is_personal = isinstance(record, Personal)
                    self._waiting.append(Entry(topic, seq, clock, is_personal, body, summed))
                    self._waiting_bytes += len(body)
            self._memory = memory or self._memory
            self._changed.notify()

    def run(self) -> None:
        expiry_due, written = 0.0, 0
        while True:
            with self._changed:
                self._changed.wait_for(self._has_work, EXPIRY_PERIOD_S)
                is_last, written = self.stopping.is_set(), written + self._waiting_bytes
                entries, memory = self._waiting, self._memory
                self._waiting, self._waiting_bytes, self._memory = [], 0, None
            self._store.save(entries, memory)
            for entry in entries:
                self._publisher.send(entry.topic, entry.body)
                self.published[entry.topic] = entry.seq
            if is_last:
                return
            limits = self._store.config.journal
            has_grown = written > EXPIRY_SHARE * 1e6 * limits.most_megabytes
            if has_grown or time.monotonic() > expiry_due:
                self._store.expire()
                period_s = min(EXPIRY_PERIOD_S, EXPIRY_LATENESS * 3600 * limits.keep_records_h)
                expiry_due, written = time.monotonic() + period_s, 0
            self.stopping.wait(COMMIT_PERIOD_S)

    def _has_work(self) -> bool:
        has_news = bool(self._waiting or self._memory)
        return has_news or self.stopping.is_set() or not self._store.writable

    def finish(self) -> None:
        """Delivers what is waiting, unless the disk is slow."""
        with self._changed:
            self.stopping.set()
            self._changed.notify()
        self.join(PATIENCE_S)

    def __exit__(self, *_: object) -> None:
        """However slow the disk is: the journal and the socket must not close under a write."""
        self.finish()
        self.join()
