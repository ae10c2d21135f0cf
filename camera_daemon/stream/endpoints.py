"""Which addresses may be listened on, and how."""

import fcntl
import ipaddress
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import zmq

from camera_daemon.types import InputError

FOR_GROUP, FOR_OWNER = 0o660, 0o600
REBINDING_S = 2.0


class TcpAddress(NamedTuple):
    host: str
    port: str

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host.strip("[]")).is_loopback
        except ValueError:
            return False

    def __str__(self) -> str:
        return f"tcp://{self.host}:{self.port}"


def tcp_address(endpoint: str) -> TcpAddress | None:
    host, _, port = endpoint.removeprefix("tcp://").rpartition(":")
    return TcpAddress(host, port) if endpoint.startswith("tcp://") else None


def keep_alive(socket: "zmq.Socket[bytes]") -> None:
    """Finds a peer that lost power. ZeroMQ's heartbeats would also drop one that is only slow."""
    socket.tcp_keepalive, socket.tcp_keepalive_idle = 1, 10
    socket.tcp_keepalive_intvl, socket.tcp_keepalive_cnt = 3, 3


@contextmanager
def owning(lock_path: Path, what: object) -> Iterator[None]:
    with lock_path.open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{what}: another process is using it") from None
        yield


def bind(socket: "zmq.Socket[bytes]", endpoint: str) -> str:
    """Returns the endpoint with its port, if that was left open."""
    socket.ipv6 = endpoint.startswith("tcp://[")
    try:
        socket.bind(endpoint)
    except zmq.ZMQError as error:
        raise InputError(f"{endpoint}: {zmq.strerror(error.errno or 0)}") from None
    return socket.get_string(zmq.LAST_ENDPOINT)


def bind_ipc(socket: "zmq.Socket[bytes]", endpoint: str, mode: int) -> None:
    path = Path(endpoint.removeprefix("ipc://"))
    if len(bytes(path)) > zmq.IPC_PATH_MAX_LEN:
        raise InputError(
            f"{path}: longer than the {zmq.IPC_PATH_MAX_LEN} bytes that a socket's path may have"
        )
    if path.exists() and not stat.S_ISSOCK(path.stat().st_mode):  # ZeroMQ would delete it
        raise InputError(f"{path}: exists and is not a socket")
    umask = os.umask(0o777 & ~mode)
    try:
        bind(socket, endpoint)
    finally:
        os.umask(umask)


def disconnect_all(socket: "zmq.Socket[bytes]", endpoint: str) -> None:
    """Keys are checked only at the handshake, so everyone must make a new one."""
    socket.unbind(endpoint)
    deadline = time.monotonic() + REBINDING_S
    while True:
        socket.get(zmq.EVENTS)  # lets the socket work off the unbinding
        try:
            bind(socket, endpoint)
            return
        except InputError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.002)
