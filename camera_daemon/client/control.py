"""Asks the daemon on this device, over its control socket."""

import socket
from typing import TypeVar

import msgspec
import zmq

from camera_daemon.requests import Command, Refusal
from camera_daemon.types import InputError

PATIENCE_MS = 10_000
Answer = TypeVar("Answer", bound=msgspec.Struct)


class NotRunningError(InputError):
    pass


class RefusedError(InputError):
    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal.error)
        self.kind = refusal.kind


def check_listening(endpoint: str) -> None:
    """ZeroMQ would wait for ever on an ipc path, whatever is wrong with it."""
    path = endpoint.removeprefix("ipc://")
    try:
        with socket.socket(socket.AF_UNIX) as probe:
            probe.connect(path)
    except (FileNotFoundError, ConnectionRefusedError):
        raise NotRunningError(f"no daemon is running at {path}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


def ask(endpoint: str, command: Command, answer: type[Answer]) -> Answer:
    check_listening(endpoint)
    asker: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.REQ)
    with asker:
        asker.linger = 0
        asker.connect(endpoint)
        asker.send(msgspec.msgpack.encode(command))
        if not asker.poll(PATIENCE_MS):
            raise InputError(f"the daemon did not answer in {PATIENCE_MS // 1000} s")
        reply: Answer | Refusal = msgspec.msgpack.decode(asker.recv(), type=answer | Refusal)
    if isinstance(reply, Refusal):
        raise RefusedError(reply)
    return reply
