"""Admits the clients whose keys are listed, and nobody else."""

import logging
from collections.abc import Callable
from contextlib import suppress

import zmq
from zmq.utils import z85

from camera_daemon.stream.keys import KeyFolder, read_key
from camera_daemon.stream.worker import SocketWorker
from camera_daemon.types import InputError

ZAP_ENDPOINT = "inproc://zeromq.zap.01"

log = logging.getLogger(__name__)


class Gate(SocketWorker):
    def __init__(self, context: "zmq.Context[zmq.Socket[bytes]]", keys: KeyFolder) -> None:
        keys.check()
        self._keys, self._secret = keys, read_key(keys.secret, "secret")
        self._listed = self._read_listed()
        super().__init__(context.socket(zmq.REP), "gate")
        self.socket.bind(ZAP_ENDPOINT)
        self.on_revocation: list[Callable[[], None]] = []

    def guard(self, socket: "zmq.Socket[bytes]") -> None:
        """Applies to what the socket binds from now on."""
        socket.curve_server, socket.curve_secretkey = True, self._secret
        # Without these, CURVE admits anyone while no authenticator runs.
        socket.zap_domain = b"camera-daemon"
        socket.set(zmq.ZAP_ENFORCE_DOMAIN, 1)

    def answer(self) -> None:
        version, request, _, _, _, mechanism, *credentials = self.socket.recv_multipart()
        admitted = mechanism == b"CURVE" and z85.encode(credentials[0]) in self._listed
        status = b"200" if admitted else b"400"
        self.socket.send_multipart([version, request, status, b"", b"", b""])

    def _read_listed(self) -> set[bytes]:
        """A damaged file admits nobody and stops nobody else; `keys list` names it."""
        listed = set()
        for path in self._keys.client_files():
            with suppress(InputError, OSError):
                listed.add(read_key(path))
        return listed

    def look_around(self) -> None:
        listed = self._read_listed()
        revoked, self._listed = self._listed - listed, listed
        if revoked:
            log.info("a client's key was revoked; all clients must connect again")
            for cut_off in self.on_revocation:
                cut_off()
