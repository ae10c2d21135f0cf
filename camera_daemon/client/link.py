"""The two sockets to one sensor. Nothing here waits, so one loop can serve many sensors."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, get_args

import msgspec
import zmq

from camera_daemon.client.cursor import Cursor
from camera_daemon.client.sequencer import Gap, Sequencer
from camera_daemon.messages import (
    JOURNALLED,
    TOPICS,
    VERSION,
    Event,
    HealthMessage,
    Message,
    OtherEvent,
)
from camera_daemon.requests import Refusal, Replay
from camera_daemon.stream.endpoints import keep_alive, tcp_address
from camera_daemon.stream.keys import read_key
from camera_daemon.types import InputError

ANSWER_PATIENCE_S, LONGEST_PATIENCE_S, BUSY_PAUSE_S = 3.0, 48.0, 0.2
MOST_QUEUED = 200  # what does not fit waits at the sensor, or is fetched later
SILENCE_S = 6.0  # health comes every second
LARGEST_MESSAGE = 16 << 20
_DECODERS = {topic: msgspec.msgpack.Decoder(kind) for topic, kind in TOPICS.items()}
_KINDS = {kind.__struct_config__.tag for kind in get_args(Event)}
_REPLIES = msgspec.msgpack.Decoder(Replay | Refusal)


class ProtocolError(InputError):
    """A message could not be read. The subscriber can go on with the next."""


class Keys(NamedTuple):
    own: Path
    """The client's `.key_secret`."""
    sensor: Path
    """The sensor's public `.key`."""

    def read(self) -> tuple[bytes, bytes, bytes]:
        return read_key(self.own), read_key(self.own, "secret"), read_key(self.sensor)


class _Version(msgspec.Struct):
    v: int


def decode(topic: str, body: bytes) -> Message:
    problem = ""
    try:
        message: Message = _DECODERS[topic].decode(body)
        if message.v == VERSION:
            return message
    except (ValueError, RecursionError) as error:
        problem = f"unreadable {topic} message: {error}"
    with suppress(ValueError, RecursionError):
        other = msgspec.msgpack.decode(body, type=OtherEvent)
        if (topic, other.v) == ("event", VERSION) and other.kind not in _KINDS:
            return other
    with suppress(ValueError, RecursionError):
        if (version := msgspec.msgpack.decode(body, type=_Version).v) != VERSION:
            problem = f"message version {version}; this client reads {VERSION}"
    raise ProtocolError(problem)


def _decode_stored(topic: str, body: bytes) -> Message | None:
    """A damaged one would come again with every request, so it becomes a gap."""
    with suppress(ProtocolError):
        return decode(topic, body)
    return None


def _replay_endpoint(stream: str, announced: str) -> str | None:
    """A sensor names a port, never another host."""
    if ours := tcp_address(stream):
        theirs = tcp_address(announced)
        if theirs and theirs.port.isdecimal() and int(theirs.port[:6]) < 65_536:
            return str(ours._replace(port=theirs.port))
        return None
    # The daemon's own folder may be mounted elsewhere for us.
    beside = Path(stream.removeprefix("ipc://")).with_name("replay.sock")
    if stream.endswith("/stream.sock") and beside.exists():
        return f"ipc://{beside}"
    return announced if announced.startswith("ipc://") else None


class Link:
    def __init__(
        self,
        endpoint: str,
        topics: Iterable[str],
        cursor: Cursor | None,
        keys: Keys | None,
        may_ask: Callable[[], bool] = lambda: True,
    ) -> None:
        """`may_ask` can put off a request for a replay, whose answer takes memory."""
        self._may_ask = may_ask
        self.endpoint, self._topics = endpoint, set(topics)
        for topic in self._topics - TOPICS.keys():
            raise InputError(f"unknown topic {topic!r}; there are {', '.join(TOPICS)}")
        self.sequencer = Sequencer(self._topics & set(JOURNALLED), cursor)
        self._may_give_up = cursor is None
        self._keys = keys and keys.read()
        self._subscribe()
        self._replay: zmq.Socket[bytes] | None = None
        self._replay_endpoint: str | None = None
        self._next_request, self._unanswered = 0.0, 0
        self._asked, self._patience = 0.0, ANSWER_PATIENCE_S

    def _subscribe(self) -> None:
        self._stream, self._heard = self._connect(zmq.SUB, self.endpoint), time.monotonic()
        for topic in self._topics | {"health"}:
            self._stream.subscribe(topic)

    @property
    def sockets(self) -> "list[zmq.Socket[bytes]]":
        """To poll, for a second at the most, when `take` has nothing. The list changes."""
        return [self._stream, self._replay] if self._replay else [self._stream]

    def take(self) -> Message | Gap | None:
        for _ in range(3):  # a flood of what is of no use must not keep the caller here
            if item := self.sequencer.pop():
                return item
            fetched = self._fetch()
            if not (self._read_stream() or fetched):
                # After a refused key or an oversized message, ZeroMQ never connects again.
                if time.monotonic() - self._heard > SILENCE_S:
                    self._stream.close()
                    self._subscribe()
                break
        return self.sequencer.pop()

    def _read_stream(self) -> bool:
        """Takes a good many, so that a long replay does not make the live messages late."""
        for count in range(100):
            if not self._stream.get(zmq.EVENTS):
                return count > 0
            name, *body = self._stream.recv_multipart()
            self._heard = time.monotonic()
            topic = name.decode(errors="replace")
            if topic in self._topics or topic == "health":  # ZeroMQ matches prefixes
                try:
                    self._sort(decode(topic, b"".join(body)))
                except ProtocolError as error:
                    raise ProtocolError(f"{self.endpoint}: {error}") from None
        return True

    def _sort(self, message: Message) -> None:
        if isinstance(message, HealthMessage):
            self.sequencer.health(message)
            self._learn_replay(message.journal.replay)
        if message.topic in JOURNALLED:
            self.sequencer.live(message)
        elif message.topic in self._topics:
            self.sequencer.pass_on(message)

    def _learn_replay(self, announced: str) -> None:
        endpoint = _replay_endpoint(self.endpoint, announced)
        if endpoint != self._replay_endpoint:
            self._hang_up()
            self._replay_endpoint, self._next_request = endpoint, 0

    def _fetch(self) -> bool:
        """Takes an answer, or asks for the next hole. Returns whether there may be news."""
        if self._replay and int(self._replay.get(zmq.EVENTS)) & zmq.POLLIN:
            self._next_request, self._unanswered = time.monotonic() + BUSY_PAUSE_S, 0
            took = time.monotonic() - self._asked
            self._patience = min(max(ANSWER_PATIENCE_S, 3 * took), LONGEST_PATIENCE_S)
            with suppress(ValueError, RecursionError):
                if isinstance(reply := _REPLIES.decode(self._replay.recv_multipart()[-1]), Replay):
                    self.sequencer.replayed(reply, _decode_stored)
                    self._next_request = 0
            return True
        request = self.sequencer.wanted()
        if not request or time.monotonic() < self._next_request or not self._may_ask():
            return False
        if self._unanswered:
            self._hang_up()
            if self._may_give_up and self._unanswered > 1:
                self.sequencer.give_up(request.topic)
                self._unanswered = 1
                return True
        # A slow link needs long for one answer. A sensor that is silent is not slow, but away.
        if self._unanswered and not self._may_give_up and time.monotonic() - self._heard < 2:
            self._patience = min(2 * self._patience, LONGEST_PATIENCE_S)
        self._asked = time.monotonic()
        self._next_request = self._asked + self._patience
        self._unanswered += 1
        if self._replay_endpoint:
            self._replay = self._replay or self._connect(zmq.DEALER, self._replay_endpoint)
            with suppress(zmq.Again):
                self._replay.send(msgspec.msgpack.encode(request), zmq.NOBLOCK)
        return False

    def _connect(self, kind: int, endpoint: str) -> "zmq.Socket[bytes]":
        socket: zmq.Socket[bytes] = zmq.Context.instance().socket(kind)
        socket.ipv6, socket.linger, socket.maxmsgsize = "[" in endpoint, 0, LARGEST_MESSAGE
        socket.rcvhwm = MOST_QUEUED
        keep_alive(socket)
        if self._keys and tcp_address(endpoint):
            socket.curve_publickey, socket.curve_secretkey, socket.curve_serverkey = self._keys
        try:
            socket.connect(endpoint)
        except zmq.ZMQError as error:
            socket.close()
            cause = zmq.strerror(error.errno or 0)
            raise ProtocolError(f"{endpoint}: cannot connect: {cause}") from None
        return socket

    def _hang_up(self) -> None:
        if self._replay:
            self._replay.close()
        self._replay = None

    def close(self) -> None:
        self._hang_up()
        self._stream.close()
