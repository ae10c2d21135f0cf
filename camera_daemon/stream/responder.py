"""A socket that answers requests, within limits of size and rate."""

import time
from collections import Counter
from collections.abc import Callable
from typing import Generic, TypeVar

import msgspec
import zmq

from camera_daemon.requests import LARGEST_REQUEST, Refusal
from camera_daemon.stream.endpoints import disconnect_all, keep_alive
from camera_daemon.stream.worker import LOOK_PERIOD_S, SocketWorker

REQUESTS_A_SECOND = 200  # of one connection
REST_S = 0.001  # after each request, so that no flood can starve the frame loop
Request = TypeVar("Request", bound=msgspec.Struct)


class Responder(SocketWorker, Generic[Request]):
    def __init__(
        self,
        context: "zmq.Context[zmq.Socket[bytes]]",
        name: str,
        kind: type[Request],
        handle: Callable[[Request], msgspec.Struct],
    ) -> None:
        super().__init__(context.socket(zmq.ROUTER), name)
        self.socket.maxmsgsize, self.socket.rcvhwm, self.socket.sndhwm = LARGEST_REQUEST, 16, 4
        keep_alive(self.socket)
        self._decoder, self._handle = msgspec.msgpack.Decoder(kind), handle
        self._asked: Counter[bytes] = Counter()
        self._to_disconnect: list[str] = []

    def cut_off(self, endpoint: str) -> None:
        self._to_disconnect.append(endpoint)

    def look_around(self) -> None:
        self._asked.clear()
        while self._to_disconnect:
            disconnect_all(self.socket, self._to_disconnect.pop())

    def answer(self) -> None:
        *envelope, body = self.socket.recv_multipart()
        self._asked[envelope[0]] += 1
        reply: msgspec.Struct
        if self._asked[envelope[0]] > REQUESTS_A_SECOND * LOOK_PERIOD_S:
            reply = Refusal(f"over {REQUESTS_A_SECOND} requests a second", "busy")
        else:
            try:
                request = self._decoder.decode(body)
            except (ValueError, RecursionError) as error:
                reply = Refusal(f"not a request: {error}")
            else:
                reply = self._handle(request)
        self.socket.send_multipart([*envelope[:3], msgspec.msgpack.encode(reply)])
        time.sleep(REST_S)
