"""A broker, a subscriber to it, and a forwarder that is held to one core, all on loopback."""

import asyncio
import os
import re
import shutil
import socket
import subprocess
import threading
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec
import nats
from nats.aio.msg import Msg
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from camera_daemon.client import Cursor
from camera_daemon.messages import Envelope
from tools.fleet.simulated import SimulatedFleet
from tools.processes import CTL, started

BROKERS = ("mqtt", "nats")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def start_broker(stack: ExitStack, kind: str, folder: Path) -> int:
    """Returns its port."""
    port, search = free_port(), f"{os.environ['PATH']}:/usr/sbin"
    if kind == "mqtt":
        (config := folder / "conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\n")
        command = [shutil.which("mosquitto", path=search), "-c", config]
    else:
        server = shutil.which("nats-server", path=search)
        command = [server, "-js", "-sd", folder, "-a", "127.0.0.1", "-p", str(port)]
    stack.enter_context(started(*command, stderr=subprocess.DEVNULL))
    for _ in range(300):
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            break
        time.sleep(0.1)
    return port


class Forwarder:
    def __init__(self, stack: ExitStack, fleet: SimulatedFleet, state: Path, *options: str) -> None:
        one_core = "taskset", "--cpu-list", max(os.sched_getaffinity(0))
        sensors = "--from", *(sensor.endpoint for sensor in fleet.sensors)
        command = *one_core, CTL, "forward", "--state-dir", state, *options, *sensors
        self.pid, self._state = stack.enter_context(started(*command)).pid, state

    def acknowledged(self) -> int:
        saved = (path.read_bytes() or b"{}" for path in self._state.glob("*.cursor"))
        return sum(sum(msgspec.json.decode(each, type=Cursor).seq.values()) for each in saved)


class Listener:
    """Notes how late the messages of some sensors come, by topic."""

    def __init__(self, kind: str, port: int, names: list[str]) -> None:
        self.lags_s: dict[str, list[float]] = defaultdict(list)
        if kind == "nats":
            listening = self._listen_to_nats(port, names)
            threading.Thread(target=asyncio.run, args=[listening], daemon=True).start()
            return
        client = Client(CallbackAPIVersion.VERSION2)
        client.on_message = lambda _, __, message: self._note(message.topic, message.payload)
        client.connect("127.0.0.1", port)
        client.subscribe([(f"camera/{name}/+", 0) for name in names])
        client.loop_start()

    def _note(self, topic: str, body: bytes | bytearray) -> None:
        sent_ns = msgspec.json.decode(body, type=Envelope).time_ns
        self.lags_s[re.split(r"[./]", topic)[-1]].append((time.time_ns() - sent_ns) / 1e9)

    async def _listen_to_nats(self, port: int, names: list[str]) -> None:
        async def on_message(message: Msg) -> None:
            self._note(message.subject, message.data)

        async def ignore(_: Exception) -> None:
            """The server is stopped at the end."""

        url = f"nats://127.0.0.1:{port}"
        connection = await nats.connect(url, allow_reconnect=False, error_cb=ignore)
        for name in names:
            await connection.subscribe(f"camera.{name}.*", cb=on_message)
        await asyncio.Event().wait()
