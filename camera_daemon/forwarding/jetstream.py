"""NATS. Journalled topics go into a JetStream stream; `health` and `frame` are only published."""

import asyncio
import itertools
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import Error, NoServersError, StaleConnectionError
from nats.js.api import StreamInfo
from nats.js.errors import APIError, NotFoundError

from camera_daemon.forwarding.broker import BrokerError, Connection, Outgoing, Receipt
from camera_daemon.forwarding.complaints import Complaints
from camera_daemon.forwarding.destination import Destination
from camera_daemon.forwarding.parcels import Parcel, level
from camera_daemon.messages import JOURNALLED

STREAM = "CAMERA"
STORED = (*JOURNALLED, "gap")
KEEP_S = 7 * 86_400
NOT_CLUSTERED = 10074
ID_HEADER = "Nats-Msg-Id"
LOOKUPS_AT_ONCE = 16


class _Problem(msgspec.Struct):
    description: str = ""


class _Ack(msgspec.Struct):
    seq: int = 0
    error: _Problem | None = None


_ACKS = msgspec.json.Decoder(_Ack)


class JetStreamConnection(Connection):
    def __init__(self, destination: Destination, servers: deque[str]) -> None:
        """It tries the first of `servers`, and adds the other nodes of that one's cluster."""
        super().__init__()
        self._destination, self._servers = destination, servers
        self._complaints = Complaints(destination.name)
        self._client = Client()
        self._streams = self._client.jsm()
        self._numbers, self._inbox = itertools.count(), self._client.new_inbox()
        self._lookups = asyncio.Semaphore(LOOKUPS_AT_ONCE)

    async def open(self) -> None:
        user, password = self._destination.login or (None, None)
        self._servers.rotate(-1)
        try:
            await self._client.connect(
                self._servers[-1],
                name="camera-forward",
                user=user,
                password=password,
                tls=self._destination.tls,
                error_cb=self._on_error,
                closed_cb=self._on_closed,
                allow_reconnect=False,
                max_reconnect_attempts=1,
                reconnect_time_wait=0,
            )
        except NoServersError:
            raise BrokerError(self.fault) from None
        self.fault = ""
        announced = (server.geturl() for server in self._client.discovered_servers)
        self._servers.extendleft([url for url in announced if url not in self._servers])
        stream = await self._stream()
        limits = self.most_bytes, self._client.max_payload, stream.config.max_msg_size or -1
        self.most_bytes = min(limit for limit in limits if limit > 0)
        self.mark = stream.state.last_seq + 1
        await self._client.subscribe(f"{self._inbox}.*", cb=self._on_ack)

    async def _stream(self) -> StreamInfo:
        """One that exists is its owner's to configure."""
        with suppress(NotFoundError):
            return await self._streams.stream_info(STREAM)
        settings = {"subjects": [f"camera.*.{topic}" for topic in STORED], "max_age": KEEP_S}
        try:
            return await self._streams.add_stream(None, name=STREAM, num_replicas=3, **settings)
        except APIError as error:
            if error.err_code != NOT_CLUSTERED:
                raise
            return await self._streams.add_stream(None, name=STREAM, **settings)

    async def _on_error(self, error: Exception) -> None:
        if self._client.is_connected and not isinstance(error, StaleConnectionError):
            self._complaints.add(error)
        else:
            self.fault = str(error)

    async def _on_closed(self) -> None:
        self.fail(f"the connection ended: {self._client.last_error or 'closed'}")

    async def _on_ack(self, reply: Msg) -> None:
        if not reply.data:
            subjects = "the subjects camera.*.*"
            self.fail(f"the stream {STREAM} has no leader, or does not take {subjects}")
            return
        sent = self.unacknowledged.pop(int(reply.subject.rpartition(".")[2]), None)
        if sent and sent.receipt:
            ack = _ACKS.decode(reply.data)
            refusal = f"{sent.topic} was refused: {ack.error.description}" if ack.error else None
            sent.receipt.note(refusal, ack.seq + 1)

    async def stored_after(self, sensor: str, mark: int) -> set[str]:
        """JetStream forgets ids after two minutes, and an outage may be longer."""
        ids = set()
        async with self._lookups:
            for topic in STORED:
                subject, place = f"camera.{level(sensor)}.{topic}", mark
                with suppress(NotFoundError):
                    while True:
                        found = await self._streams.get_msg(STREAM, place, subject, next=True)
                        ids.add((found.headers or {}).get(ID_HEADER, ""))
                        place = (found.seq or place) + 1
        return ids

    async def deliver(self, parcels: Sequence[Parcel]) -> int:
        receipt = Receipt(sum(1 for parcel in parcels if parcel.id))
        for message, body, name in parcels:
            subject = f"camera.{level(message.sensor)}.{message.topic}"
            if name:
                number = next(self._numbers)
                self.unacknowledged[number] = Outgoing(subject, body, receipt=receipt)
                reply = f"{self._inbox}.{number}"
                await self._client.publish(subject, body, reply, {ID_HEADER: name})
            else:
                await self._client.publish(subject, body)
        return await receipt.wait()

    async def close(self) -> None:
        with suppress(Error, OSError):
            async with asyncio.timeout(0.5):
                await self._client.close()
