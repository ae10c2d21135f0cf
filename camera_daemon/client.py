"""A typed subscriber. It needs only pyzmq and msgspec.

with Subscriber("tcp://127.0.0.1:5556", ["trajectory"]) as subscriber:
    for message in subscriber:
        print(message)
"""

import time
from collections.abc import Iterable, Iterator
from typing import Self

import msgspec
import zmq

from camera_daemon.messages import TOPICS, VERSION, Message
from camera_daemon.types import InputError

HEARTBEAT_MS = 2000


class ProtocolError(InputError):
    """A message could not be read. The subscriber can go on with the next."""


class _Version(msgspec.Struct):
    v: int


class Subscriber:
    """Connects in the background, and again whenever the sensor restarts."""

    def __init__(self, endpoint: str, topics: Iterable[str] = TOPICS) -> None:
        self.endpoint, self._topics = endpoint, set(topics)
        for topic in self._topics - TOPICS.keys():
            raise InputError(f"unknown topic {topic!r}; there are {', '.join(TOPICS)}")
        self._socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.SUB)
        self._socket.set(zmq.IPV6, "[" in endpoint)
        self._socket.set(zmq.HEARTBEAT_IVL, HEARTBEAT_MS)
        self._socket.set(zmq.HEARTBEAT_TIMEOUT, 5 * HEARTBEAT_MS)
        for topic in self._topics:
            self._socket.subscribe(topic)
        try:
            self._socket.connect(endpoint)
        except zmq.ZMQError as error:
            self.close()
            raise InputError(
                f"{endpoint}: cannot connect: {zmq.strerror(error.errno or 0)}"
            ) from None

    def receive(self, timeout_s: float | None = None) -> Message | None:
        """The next message, or None if none came in time."""
        deadline = None if timeout_s is None else time.monotonic() + timeout_s
        while self._socket.poll(
            None if deadline is None else round(1000 * max(deadline - time.monotonic(), 0))
        ):
            topic, *body = self._socket.recv_multipart()
            name = topic.decode(errors="replace")
            if name in self._topics:  # ZeroMQ matches prefixes
                return self._decode(name, b"".join(body))
        return None

    def _decode(self, topic: str, body: bytes) -> Message:
        try:
            version = msgspec.msgpack.decode(body, type=_Version).v
            if version != VERSION:
                raise ProtocolError(
                    f"{self.endpoint}: message version {version}; this client reads {VERSION}"
                )
            message: Message = msgspec.msgpack.decode(body, type=TOPICS[topic])
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise ProtocolError(f"{self.endpoint}: unreadable {topic} message: {error}") from None
        return message

    def close(self) -> None:
        self._socket.close(linger=0)

    def __iter__(self) -> Iterator[Message]:
        while message := self.receive():
            yield message

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
