"""The control and replay sockets of a running daemon, with good requests and bad."""

import json
import signal
import time

import msgpack
import numpy as np
import pytest
import zmq
from helpers import eventually, mutations, until

from camera_daemon.cli.ctl import main
from camera_daemon.client import Subscriber
from camera_daemon.client.control import ask
from camera_daemon.config import load_config
from camera_daemon.messages import FrameMessage, LineEvent
from camera_daemon.requests import BackgroundPicture, Command
from camera_daemon.service.scene_store import load_scene

LINE = '[[lines]]\nname = "door"\nstart = [0.5, 0]\nend = [0.5, 1]\n'
REQUESTS = {"control": {"command": "status"}, "replay": {"topic": "event", "after": 0}}


@pytest.fixture
def site(state):
    (path := state.with_name("site.toml")).write_text(
        f'source = "simulated"\nstate_dir = "{state}"\n'
    )
    return path


@pytest.fixture
def daemon(site, start, capsys):
    process = start("camera-daemon", "run", "--config", site)
    eventually(lambda: main(["status", "--config", str(site)]) == 0)
    capsys.readouterr()
    return process


@pytest.fixture
def dealer(state):
    with zmq.Context() as context:
        sockets = []

        def connect(name):
            sockets.append(socket := context.socket(zmq.DEALER))
            socket.rcvtimeo = 20_000
            socket.connect(f"ipc://{state}/{name}.sock")
            return socket

        yield connect
        context.destroy(linger=0)


def test_each_source_keeps_its_own_scene_across_reloads(daemon, site, state, ctl):
    def samples(source):
        return load_scene(load_config(site, [f"source={source}"])).heights.samples

    absent = "/dev/video63"
    with Subscriber(f"ipc://{state}/stream.sock") as subscriber:
        until(subscriber, lambda m: isinstance(m, FrameMessage) and len(m.tracks) > 1)
    ctl("config", "set", f"source={absent}", "--config", site)
    assert (learned := samples("simulated")).any()
    ctl("config", "set", "source=simulated", "--config", site)
    daemon.terminate()
    assert daemon.wait() == 0
    assert not samples(absent).any()
    assert samples("simulated").any(axis=1)[learned.any(axis=1)].all()


def test_a_reload_keeps_the_tracks_and_a_bad_one_changes_nothing(
    daemon, site, state, ctl, ctl_refusal
):
    def revision():
        return json.loads(ctl("status", "--state-dir", state, "--json"))["health"][
            "config_revision"
        ]

    good, first = site.read_text(), revision()
    with Subscriber(f"ipc://{state}/stream.sock") as subscriber:
        [*_, frame] = until(subscriber, lambda m: isinstance(m, FrameMessage) and m.tracks)
        for text, cause in (
            (LINE.replace("[0.5, 1]", "[0.5, 0]"), "line 'door' has no length"),
            ('detector.model = "gone.npz"\n' + LINE, "gone.npz"),
            ('video.credentials = "gone"\nsource = "rtsp://127.0.0.1:9/"\n' + LINE, "gone"),
            ('sensor = "other"\n' + LINE, "restart"),
        ):
            site.write_text((good.partition("\n")[2] if "source" in text else good) + text)
            assert cause in ctl_refusal("reload", "--state-dir", state)
        assert revision() == first
        site.write_text(good + LINE)
        daemon.send_signal(signal.SIGHUP)
        eventually(lambda: revision() != first)
        [*seen, _] = until(subscriber, lambda m: isinstance(m, LineEvent))
    assert not any(
        message.topic == "trajectory" and message.reason == "stopped" for message in seen
    )
    assert frame.tracks[0].id in {
        track.id for track in [m for m in seen if m.topic == "frame"][-1].tracks
    }
    assert "door: " in ctl("status", "--config", site)
    daemon.terminate()
    daemon.wait()
    assert "no daemon is running" in ctl_refusal("status", "--config", site)
    assert "crossed door" in ctl("replay", "--config", site, "--topic", "event")
    assert ctl("replay", "--config", site, "--since", "2099-01-01") == ""


def test_the_one_picture_is_of_the_empty_scene(daemon, state):
    with Subscriber(f"ipc://{state}/stream.sock") as subscriber:
        until(subscriber, lambda m: isinstance(m, FrameMessage) and len(m.tracks) == 2)
    picture = ask(f"ipc://{state}/control.sock", Command("background"), BackgroundPicture)
    luma = np.frombuffer(picture.planes[0], np.uint8).reshape(240, 320)
    assert np.median(luma) > 140
    assert np.mean(luma < 100) < 0.001  # the walkers' dark clothes are not in it


def test_no_request_crashes_or_hangs_it_and_a_reader_cannot_control(daemon, dealer, site, ctl):
    for name, good in REQUESTS.items():
        socket, kinds = dealer(name), set()
        others = [
            msgpack.packb(odd)
            for odd in (
                None,
                [],
                {"topic": "notes", "after": 0},
                {"topic": "event", "after": 2**63},
                {"command": 3},
            )
        ]
        for number, body in enumerate(
            [b"", b"\x91" * 1000, *others, *mutations(msgpack.packb(good), 400)]
        ):
            socket = dealer(name) if number % 80 == 0 else socket
            socket.send_multipart([b"route"] * (number % 5) + [body])
            kinds.add(msgpack.unpackb(socket.recv_multipart()[-1])["type"])
        assert "Refusal" in kinds
        socket.send(b"\0" * 2000)
        assert not socket.poll(200)
    (socket := dealer("replay")).send(msgpack.packb({"command": "reload"}))
    assert msgpack.unpackb(socket.recv())["type"] == "Refusal"
    assert daemon.poll() in (None, 0)


def test_a_flood_is_refused_and_others_are_still_answered(daemon, dealer):
    flooder, request = dealer("replay"), msgpack.packb(REQUESTS["replay"])

    def is_refused():
        flooder.send(request)
        return msgpack.unpackb(flooder.recv()).get("kind") == "busy"

    deadline = time.monotonic() + 12
    while not is_refused():
        assert time.monotonic() < deadline
    (other := dealer("replay")).send(request)
    assert msgpack.unpackb(other.recv())["type"] == "Replay"
