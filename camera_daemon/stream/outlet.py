"""Opens all that subscribers connect to: the stream, its journal and its replay."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import zmq

from camera_daemon.config import local_endpoint, state_dir
from camera_daemon.messages import JournalStatus
from camera_daemon.requests import ReplayRequest
from camera_daemon.settings import Config
from camera_daemon.stream.endpoints import (
    FOR_GROUP,
    TcpAddress,
    bind,
    bind_ipc,
    owning,
    tcp_address,
)
from camera_daemon.stream.gate import Gate
from camera_daemon.stream.keys import KeyFolder
from camera_daemon.stream.publisher import Publisher
from camera_daemon.stream.recorder import Recorder
from camera_daemon.stream.responder import Responder
from camera_daemon.stream.store import Store
from camera_daemon.stream.worker import Worker
from camera_daemon.types import InputError


@dataclass(frozen=True)
class Outlet:
    context: "zmq.Context[zmq.Socket[bytes]]"
    publisher: Publisher
    store: Store
    recorder: Recorder
    workers: list[Worker]
    endpoint: str
    replay_endpoint: str

    def journal_status(self) -> JournalStatus:
        last = dict(self.recorder.published)
        return JournalStatus(self.store.id, last, self.store.writable, self.replay_endpoint)


def network_address(config: Config) -> TcpAddress | None:
    endpoint = config.publish or "ipc:///"
    address = tcp_address(endpoint.replace("tcp://localhost:", "tcp://127.0.0.1:"))
    if address and address.host and address.port.isdecimal() and 0 < int(address.port) < 65_536:
        return address
    # An abstract socket has no permissions.
    if endpoint.startswith("ipc://") and endpoint[6:7] not in ("", "@", "*"):
        return None
    raise InputError(f"publish: {endpoint!r} is neither ipc://PATH nor tcp://ADDRESS:PORT")


def needs_keys(config: Config) -> bool:
    address = network_address(config)
    return bool(address and (config.encrypt or not address.is_loopback))


def _path_of(endpoint: str) -> Path:
    return Path(endpoint.removeprefix("ipc://")).resolve()


@contextmanager
def opening_outlet(config: Config) -> Iterator[Outlet]:
    address, state = network_address(config), state_dir(config)
    endpoint, replay_endpoint = (local_endpoint(config, name) for name in ("stream", "replay"))
    state.mkdir(0o750, parents=True, exist_ok=True)
    with ExitStack() as stack:
        # ZeroMQ would silently take a path over from another daemon.
        stack.enter_context(owning(state / "stream.sock.lock", state))
        context: zmq.Context[zmq.Socket[bytes]] = zmq.Context()
        stack.callback(context.destroy)
        gate = Gate(context, KeyFolder(state)) if needs_keys(config) else None
        publisher = Publisher(context, config.sensor or socket.gethostname())
        store = stack.enter_context(closing(Store(state, config)))
        replayer = Responder(context, "replay", ReplayRequest, store.replay)
        bind_ipc(publisher.socket, endpoint, FOR_GROUP)
        bind_ipc(replayer.socket, replay_endpoint, FOR_GROUP)
        if gate:
            gate.guard(publisher.socket)
            gate.guard(replayer.socket)
        if address:
            endpoint = bind(publisher.socket, str(address))
            replay_address = address._replace(port=str(config.replay_port or "*"))
            replay_endpoint = bind(replayer.socket, str(replay_address))
        elif config.publish and (path := _path_of(config.publish)) != _path_of(endpoint):
            stack.enter_context(owning(Path(f"{path}.lock"), path))
            bind_ipc(publisher.socket, endpoint := config.publish, FOR_GROUP)
        recorder = Recorder(store, publisher)
        workers: list[Worker] = [recorder, replayer]
        if gate:
            gate.on_revocation += [
                partial(publisher.cut_off, endpoint),
                partial(replayer.cut_off, replay_endpoint),
            ]
            workers.append(gate)
        for worker in workers:
            stack.enter_context(worker)
        yield Outlet(context, publisher, store, recorder, workers, endpoint, replay_endpoint)
