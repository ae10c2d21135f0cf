"""Real brokers on loopback, and a sensor that has the daemon's real outlet but no camera."""

import asyncio
import json
import socket
import subprocess
import threading
import urllib.request
from collections import defaultdict
from contextlib import ExitStack, suppress

import msgspec
import nats
from helpers import eventually, free_port, program
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from prometheus_client.parser import text_string_to_metric_families

from camera_daemon.messages import HealthMessage, LineCount, LineEvent, ZoneNow
from camera_daemon.settings import Config
from camera_daemon.stream.journal import reading_journal
from camera_daemon.stream.outlet import opening_outlet


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


class Server:
    def __init__(self, start, name, folder, settings):
        self.port, self._start, self._name = free_port(), start, name
        self.config = folder / f"{self.port}.conf"
        self.config.write_text(settings(self.port))

    def start(self):
        command = program(self._name), "-c", self.config
        self.process = self._start(*command, stderr=subprocess.DEVNULL)
        eventually(lambda: is_listening(self.port))
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()


def mosquitto(start, folder, settings="allow_anonymous true"):
    def text(port):
        return f"user root\nmax_queued_messages 99999\nlistener {port} 127.0.0.1\n{settings}\n"

    return Server(start, "mosquitto", folder, text)


def nats_server(start, folder, settings=""):
    def text(port):
        store = f'jetstream {{store_dir: "{folder}/{port}"}}'
        return f"listen: 127.0.0.1:{port}\nserver_name: n{port}\n{store}\n{settings}\n"

    return Server(start, "nats-server", folder, text)


def nats_cluster(start, folder):
    places = [f"127.0.0.1:{free_port()}" for _ in range(3)]
    routes = ", ".join(f'"nats://{place}"' for place in places)
    return [
        nats_server(start, folder, f"cluster {{name: c, listen: {place}, routes: [{routes}]}}")
        for place in places
    ]


class Listener:
    """An MQTT subscriber whose session outlasts its connection."""

    def __init__(self, port, login=None, authority=None):
        self.bodies, self.retained, subscribed = defaultdict(list), set(), threading.Event()
        self.client = client = Client(CallbackAPIVersion.VERSION2, str(id(self)), False)
        client.on_connect = lambda *_: client.subscribe("#", 1)
        client.on_subscribe, client.on_message = lambda *_: subscribed.set(), self._note
        client.reconnect_delay_set(0.1, 0.1)
        if login:
            client.username_pw_set(*login)
        if authority:
            client.tls_set(authority)
        client.connect("127.0.0.1", port)
        client.loop_start()
        eventually(subscribed.is_set)

    def _note(self, _, __, message):
        self.bodies[message.topic].append(message.payload)
        if message.retain:
            self.retained.add(message.topic)

    def messages(self, topic):
        return [json.loads(body) for body in list(self.bodies.get(topic, ()))]

    def numbers(self, topic):
        return [message["seq"] for message in self.messages(topic)]

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()


def with_jetstream(port, action, **options):
    """None while the server or the stream is not ready."""

    async def run():
        async with await nats.connect(
            f"nats://127.0.0.1:{port}", allow_reconnect=False, **options
        ) as client:
            with suppress(nats.errors.Error):
                return await action(client.jetstream(timeout=2))

    return asyncio.run(run())


def stored(port, at_least=0, **options):
    """Waits for so many. Each is a subject and a message."""

    async def read(streams):
        last = (await streams.stream_info("CAMERA")).state.last_seq
        if last < at_least:
            return None
        found = await asyncio.gather(*(streams.get_msg("CAMERA", n + 1) for n in range(last)))
        return [[(each.subject, json.loads(each.data)) for each in found]]

    return eventually(lambda: with_jetstream(port, read, **options))[0]


def journalled(state, topic):
    with reading_journal(state) as journal:
        return [msgspec.msgpack.decode(body) for body in journal.bodies(topic)]


def scrape(port):
    eventually(lambda: is_listening(port))
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://127.0.0.1:{port}/metrics") as page:
        families = text_string_to_metric_families(page.read().decode())
    return [sample for family in families for sample in family.samples]


def metric(port, name, **labels):
    samples = (each for each in scrape(port) if each.name == name)
    return next((each.value for each in samples if labels.items() <= each.labels.items()), None)


class BareSensor:
    def __init__(self, state, name, endpoint=None, **settings):
        self.state, self.endpoint = state, endpoint or f"tcp://127.0.0.1:{free_port()}"
        config = Config(sensor=name, publish=self.endpoint, state_dir=str(state), **settings)
        self._stack, self._stopping = ExitStack(), threading.Event()
        self.outlet = self._stack.enter_context(opening_outlet(config))
        self.health = {
            "source_state": "running",
            "condition": "ok",
            "simulated": True,
            "frame_rate": 12.5,
            "drops": 3,
            "hurried": 2,
            "latency_ms": 40.0,
            "config_revision": "1",
            "calibration": "none",
            "lines": {"door": LineCount(7, 4)},
            "zones": {"till": ZoneNow(2, True, 30.0)},
            "rooms": {"shop": 3},
        }
        self._heart = threading.Thread(target=self._beat)
        self._heart.start()

    def _beat(self):
        while not self._stopping.wait(0.1):
            fields = {"journal": self.outlet.journal_status()} | self.health
            self.outlet.publisher.publish(HealthMessage(**fields))

    def cross(self, times, line="door"):
        self.outlet.recorder.add([LineEvent(line=line, direction="in", id=n) for n in range(times)])
        return self

    def close(self):
        self._stopping.set()
        self._heart.join()
        self._stack.close()
