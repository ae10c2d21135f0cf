"""The PUB socket: numbers the messages and sends them."""

import fcntl
import ipaddress
import os
import secrets
import stat
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec
import zmq

from camera_daemon.messages import Message
from camera_daemon.types import InputError

DELIVERY_MS = 2000  # how long a closing daemon waits for its subscribers
LARGEST_SUBSCRIPTION = 1024


class Publisher:
    def __init__(self, socket: "zmq.Socket[bytes]", sensor: str) -> None:
        self._socket, self._sensor, self._run = socket, sensor, secrets.token_hex(8)
        self._sent: Counter[str] = Counter()
        self._encoder = msgspec.msgpack.Encoder()

    def publish(self, message: Message) -> None:
        self._sent[message.topic] += 1
        message.sensor, message.run, message.seq = (
            self._sensor,
            self._run,
            self._sent[message.topic],
        )
        self._socket.send_multipart([message.topic.encode(), self._encoder.encode(message)])


def _check_loopback(address: str) -> None:
    try:
        local = ipaddress.ip_address(address.rpartition(":")[0].strip("[]")).is_loopback
    except ValueError:
        local = False
    if not local:
        raise InputError(
            f"publish: tcp://{address} is not on loopback, and the stream is not encrypted"
        )


@contextmanager
def _owning(path: Path) -> Iterator[None]:
    """ZeroMQ would silently take the path over, from another daemon or from any file."""
    if len(bytes(path)) > zmq.IPC_PATH_MAX_LEN:
        raise InputError(f"publish: {path} is longer than a socket's {zmq.IPC_PATH_MAX_LEN} bytes")
    if path.exists() and not stat.S_ISSOCK(path.stat().st_mode):
        raise InputError(f"publish: {path} exists and is not a socket")
    with path.with_name(path.name + ".lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"publish: another daemon is publishing on {path}") from None
        yield


@contextmanager
def publishing(endpoint: str, sensor: str) -> Iterator[Publisher]:
    transport, _, address = endpoint.partition("://")
    with ExitStack() as stack:
        if transport == "tcp":
            _check_loopback(address)
        elif transport == "ipc" and address[:1] not in ("", "@", "*"):  # those have no permissions
            stack.enter_context(_owning(Path(address)))
        else:
            raise InputError(
                f"publish: {endpoint!r} is neither ipc://PATH nor tcp://127.0.0.1:PORT"
            )
        socket = stack.enter_context(stack.enter_context(zmq.Context()).socket(zmq.PUB))
        socket.linger, socket.maxmsgsize, socket.ipv6 = (
            DELIVERY_MS,
            LARGEST_SUBSCRIPTION,
            "[" in address,
        )
        umask = os.umask(0o117)  # the socket is for its owner and group
        try:
            socket.bind(endpoint)
        except zmq.ZMQError as error:
            raise InputError(f"publish: {endpoint}: {zmq.strerror(error.errno or 0)}") from None
        finally:
            os.umask(umask)
        yield Publisher(socket, sensor)
