"""The capture thread: it plays a recording at its pace, or keeps a camera connected."""

import threading
import time
from collections import deque
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from camera_daemon.arrays import Frame
from camera_daemon.messages import SourceState
from camera_daemon.settings import VideoSettings
from camera_daemon.sources.address import Address, address_of
from camera_daemon.sources.live import CameraLostError, Connection
from camera_daemon.sources.opening import Source, is_live, open_source
from camera_daemon.sources.timing import FrameClock

# Frames come in bursts, so a few may wait; but never so long that the stream lags.
MOST_WAITING, LONGEST_WAIT_S = 5, 0.18
SILENCE_S = 5.0
STEADY_S = 2.0  # a shorter connection was a failure too
FIRST_RETRY_S, LONGEST_RETRY_S = 0.25, 4.0


class Arrival(NamedTuple):
    frame: Frame
    """Its time is on the monotonic clock."""
    time: float
    is_newest: bool


class Feed:
    """Creating one checks the source; nothing runs before `start`."""

    def __init__(self, name: str, settings: VideoSettings) -> None:
        self._name, self._settings = name, settings
        self.origin = address_of(name, settings) if is_live(name) else open_source(name, settings)
        self._waiting: deque[tuple[Frame, float]] = deque()
        self._changed, self._stopping = threading.Condition(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="capture", daemon=True)
        self._state: SourceState = "connecting"
        self._last_arrival = time.monotonic()
        self._problem: str | None = None
        self.failure: Exception | None = None
        """What ended the capture thread early."""
        self.drops = 0

    def has_new_login(self) -> bool:
        is_camera = isinstance(self.origin, Address)
        return is_camera and self.origin != address_of(self._name, self._settings)

    def start(self) -> None:
        self._last_arrival = time.monotonic()
        self._thread.start()

    def stop(self) -> None:
        """A thread that is stuck on the network is left to its timeout."""
        self._stopping.set()
        self._thread.join(1)

    @property
    def state(self) -> SourceState:
        with self._changed:
            if self._waiting:
                return "running"
            is_silent = time.monotonic() - self._last_arrival > SILENCE_S
            return "lost" if is_silent and self._state != "ended" else self._state

    @property
    def problem(self) -> str | None:
        return (self._problem or "it sends nothing") if self.state == "lost" else None

    def take(self, timeout_s: float) -> Arrival | None:
        with self._changed:
            if not self._changed.wait_for(lambda: self._waiting, timeout_s):
                return None
            oldest = time.monotonic() - LONGEST_WAIT_S
            while len(self._waiting) > 1 and self._waiting[0][1] < oldest:
                self._drop_oldest()
            return Arrival(*self._waiting.popleft(), is_newest=not self._waiting)

    def _put(self, frame: Frame, arrival: float) -> None:
        with self._changed:
            if len(self._waiting) >= MOST_WAITING:
                self._drop_oldest()
            self._waiting.append((frame, arrival))
            self._state, self._problem, self._last_arrival = "running", None, time.monotonic()
            self._changed.notify()

    def _drop_oldest(self) -> None:
        self._waiting.popleft()
        self._count_drop()

    def _count_drop(self) -> None:
        with self._changed:
            self.drops += 1

    def _run(self) -> None:
        try:
            if isinstance(self.origin, Address):
                self._follow(self.origin)
            else:
                self._play(self.origin)
        except Exception as error:
            self.failure = error
        self._state = "ended"

    def _play(self, recording: Source) -> None:
        start = time.monotonic()
        with closing(recording.frames()) as frames:
            for frame in frames:
                if self._stopping.wait(start + frame.time - time.monotonic()):
                    return
                self._put(replace(frame, time=start + frame.time), time.monotonic())

    def _follow(self, address: Address) -> None:
        clock, pause = FrameClock(), 0.0
        while not self._stopping.wait(pause):
            try:
                connection, opened = Connection(address, self._settings), time.monotonic()
                with closing(connection.frames(clock, self._count_drop)) as frames:
                    for frame, arrival in frames:
                        if self._stopping.is_set():
                            return
                        self._put(frame, arrival)
                        pause = 0 if arrival - opened > STEADY_S else pause
            except CameraLostError as error:
                self._problem, self._state = str(error), "lost"
            pause = min(max(2 * pause, FIRST_RETRY_S), LONGEST_RETRY_S)
