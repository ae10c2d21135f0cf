"""The daemon's helper threads."""

import threading
import time
from abc import ABC, abstractmethod
from typing import Self

import zmq

NAP_MS = 200
LOOK_PERIOD_S = 0.5


class Worker(threading.Thread):
    """Runs inside a `with`. The frame loop watches `is_alive`, and gives up if one has died."""

    def __init__(self, name: str) -> None:
        super().__init__(name=name, daemon=True)
        self.stopping = threading.Event()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self.join()


class SocketWorker(Worker, ABC):
    def __init__(self, socket: "zmq.Socket[bytes]", name: str) -> None:
        super().__init__(name)
        self.socket, socket.linger = socket, 0

    @abstractmethod
    def answer(self) -> None:
        """Takes the request that is waiting."""

    @abstractmethod
    def look_around(self) -> None:
        """Called twice a second, busy or not."""

    def run(self) -> None:
        due = 0.0
        with self.socket:
            while not self.stopping.is_set():
                if self.socket.poll(NAP_MS):
                    self.answer()
                if time.monotonic() > due:
                    due = time.monotonic() + LOOK_PERIOD_S
                    self.look_around()
