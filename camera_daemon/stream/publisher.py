"""The PUB socket, which the frame loop and the recorder share."""

import os
import threading
from collections import Counter

import msgspec
import zmq

from camera_daemon.messages import Message
from camera_daemon.stream.endpoints import disconnect_all, keep_alive

DELIVERY_MS = 1000  # how long a closing daemon waits for its subscribers
LARGEST_SUBSCRIPTION = 1024


class Publisher:
    def __init__(self, context: "zmq.Context[zmq.Socket[bytes]]", sensor: str) -> None:
        self.socket = context.socket(zmq.PUB)
        self.socket.linger, self.socket.maxmsgsize = DELIVERY_MS, LARGEST_SUBSCRIPTION
        keep_alive(self.socket)
        self._sensor, self.run = sensor, os.urandom(8).hex()
        self._sent: Counter[str] = Counter()
        self._lock = threading.Lock()

    def seal(self, message: Message, seq: int) -> bytes:
        message.sensor, message.run, message.seq = self._sensor, message.run or self.run, seq
        return msgspec.msgpack.encode(message)

    def send(self, topic: str, body: bytes) -> None:
        with self._lock:
            self.socket.send_multipart([topic.encode(), body])

    def publish(self, message: Message) -> None:
        """For the topics that are not journalled."""
        self._sent[message.topic] += 1
        self.send(message.topic, self.seal(message, self._sent[message.topic]))

    def cut_off(self, endpoint: str) -> None:
        with self._lock:
            disconnect_all(self.socket, endpoint)
