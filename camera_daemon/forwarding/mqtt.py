"""MQTT 5, whose acknowledgement tells a refusal from a delivery, as that of 3.1.1 does not.

The asyncio loop drives paho: its own thread uses select(), which ends at descriptor 1,023.
"""

import asyncio
import socket
import ssl
from collections import deque
from collections.abc import Sequence
from typing import Any

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.reasoncodes import ReasonCode

from camera_daemon.forwarding.broker import (
    CONNECT_PATIENCE_S,
    BrokerError,
    Connection,
    Outgoing,
    Receipt,
)
from camera_daemon.forwarding.complaints import Complaints
from camera_daemon.forwarding.destination import Destination
from camera_daemon.forwarding.discovery import Discovery
from camera_daemon.forwarding.parcels import Parcel, level
from camera_daemon.messages import HealthMessage

KEEP_ALIVE_S = 15
MOST_IN_FLIGHT = 1000


def status_topic(forwarder: str) -> str:
    return f"camera-forward/{forwarder}/status"


class MqttConnection(Connection):
    def __init__(self, destination: Destination, forwarder: str, discovery: Discovery) -> None:
        super().__init__()
        self._destination, self._discovery = destination, discovery
        self._status, self._complaints = status_topic(forwarder), Complaints(destination.name)
        self._loop, self._accepted = asyncio.get_running_loop(), asyncio.Event()
        self._waiting: deque[Outgoing] = deque()
        self._window = MOST_IN_FLIGHT
        self._timer: asyncio.TimerHandle | None = None
        self._client = client = Client(
            CallbackAPIVersion.VERSION2, forwarder, protocol=MQTTProtocolVersion.MQTTv5
        )
        client.connect_timeout, client.max_inflight_messages = CONNECT_PATIENCE_S, 0
        client.will_set(self._status, b"offline", qos=1, retain=True)
        if destination.login:
            client.username_pw_set(*destination.login)
        if destination.tls:
            client.tls_set_context(destination.tls)

    async def open(self) -> None:
        client, loop = self._client, self._loop
        await asyncio.to_thread(client.connect, *self._destination.servers[0], KEEP_ALIVE_S)
        if not isinstance(link := client.socket(), socket.socket):
            raise BrokerError("the broker hung up")
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.on_connect, client.on_publish = self._on_connect, self._on_publish
        client.on_disconnect = self._on_disconnect
        client.on_socket_register_write = lambda *_: loop.add_writer(link, client.loop_write)
        client.on_socket_unregister_write = self._stop_writing
        client.on_socket_close = self._stop_reading
        loop.add_reader(link, self._read, link)
        self._keep_alive()
        await self._accepted.wait()
        if self.fault:
            raise BrokerError(self.fault)
        self._discovery.begin()
        self._waiting.append(Outgoing(self._status, b"online", retain=True))
        self._send()

    def _stop_writing(self, _: Client, __: Any, link: Any) -> None:
        self._loop.remove_writer(link)

    def _stop_reading(self, _: Client, __: Any, link: Any) -> None:
        self._loop.remove_reader(link)

    def _keep_alive(self) -> None:
        self._client.loop_misc()
        self._timer = self._loop.call_later(1, self._keep_alive)

    def _read(self, link: socket.socket) -> None:
        self._client.loop_read()
        while isinstance(link, ssl.SSLSocket) and link.pending():
            self._client.loop_read()
        self._send()

    def _on_connect(self, _: Client, __: Any, ___: Any, reason: ReasonCode, limits: Any) -> None:
        if reason.is_failure:
            self.fail(f"refused: {reason}")
        elif getattr(limits, "MaximumQoS", 1) < 1:
            self.fail("the broker does not offer QoS 1")
        self._window = min(getattr(limits, "ReceiveMaximum", MOST_IN_FLIGHT), MOST_IN_FLIGHT)
        self.most_bytes = min(getattr(limits, "MaximumPacketSize", 1 << 28), self.most_bytes)
        self._accepted.set()

    def _on_disconnect(self, _: Client, __: Any, ___: Any, reason: ReasonCode, ____: Any) -> None:
        self.fail("the connection ended" + f": {reason}" * (reason != "Unspecified error"))
        self._accepted.set()

    def _on_publish(self, _: Client, __: Any, number: int, reason: ReasonCode, ___: Any) -> None:
        sent = self.unacknowledged.pop(number)
        refusal = f"{sent.topic} was refused: {reason}" if reason.is_failure else None
        if refusal and not sent.matters:
            self._complaints.add(refusal)
        if sent.receipt:
            sent.receipt.note(refusal if sent.matters else None)

    def _send(self) -> None:
        while self._waiting and len(self.unacknowledged) < self._window:
            outgoing = self._waiting.popleft()
            sent = self._client.publish(outgoing.topic, outgoing.body, 1, outgoing.retain)
            self.unacknowledged[sent.mid] = outgoing

    async def deliver(self, parcels: Sequence[Parcel]) -> int:
        receipt = Receipt(len(parcels))
        for message, body, name in parcels:
            topic = f"camera/{level(message.sensor, '_.')}/{message.topic}"
            if isinstance(message, HealthMessage):
                self._waiting += (
                    Outgoing(place, config, retain=True)
                    for place, config in self._discovery.changes(message, topic, self._status)
                    if len(place) + len(config) + 16 < self.most_bytes
                )
            retain = message.topic == "health"
            self._waiting.append(Outgoing(topic, body, retain, receipt, matters=bool(name)))
        self._send()
        return await receipt.wait()

    async def close(self) -> None:
        """Without a goodbye, so that the broker publishes the will."""
        if self._timer:
            self._timer.cancel()
        self._client.on_socket_close = self._client.on_socket_unregister_write = None
        if isinstance(link := self._client.socket(), socket.socket):
            self._loop.remove_reader(link)
            self._loop.remove_writer(link)
            link.close()
