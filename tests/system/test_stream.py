"""The installed commands, as separate processes, with real sockets."""

import json
import re
import signal
import stat
import subprocess
import sys
import time

import msgpack
import msgspec
import pytest
import zmq
from helpers import PATIENCE_S, ROOT, until

from camera_daemon.client import ProtocolError, Subscriber
from camera_daemon.messages import (
    ClockEvent,
    ConditionEvent,
    CrowdingEvent,
    FrameMessage,
    HealthMessage,
    JoinEvent,
    TrajectoryMessage,
)

SITE = """
sensor = "door-1"
lines = [{name = "door", start = [0.45, 0], end = [0.45, 1]}]
zones = [{name = "till", points = [[0.7, 0], [1, 0], [1, 1], [0.7, 1]], queue = true}]
rooms = [{name = "shop", lines = ["door"]}]
floor.matrix = [10, 0, 0, 0, 10, 0, 0, 0, 1]
"""
ENVELOPE = {"v": int, "sensor": str, "run": str, "seq": int, "time_ns": int}
BOX, POINT = [float] * 4, [float] * 2
PLACE = {"box": BOX, "foot": POINT, "position_m": POINT}
TRACK = {"id": int, "label": str, "velocity": POINT, "seen": bool, "speed_m_s": float} | PLACE
TOTALS = {"lines": {"door": {"in": int, "out": int}}, "rooms": {"shop": int}}
ZONE = {"occupancy": int, "wait_s": float}
SUMS = {"entries": int, "exits": int, "peak": int, "person_s": float, "dwell_s": float}
FIELDS = {
    "frame": {"condition": str, "tracks": [TRACK]},
    "trajectory": {
        "id": int,
        "label": str,
        "start_ns": int,
        "path": [{"offset_s": float} | PLACE],
        "reason": str,
        "joined": [int],
    },
    "tracks_joined": {"kept": int, "absorbed": int},
    "line_crossed": {"line": str, "direction": str, "id": int},
    "zone_entered": {"zone": str, "id": int},
    "zone_left": {"zone": str, "id": int, "dwell_s": float},
    "crowding": {"zone": str, "crowded": bool, "occupancy": int},
    "camera_condition": {"condition": str, "previous": str},
    "clock_step": {"step_ns": int},
    "count": TOTALS
    | {
        "start_ns": int,
        "end_ns": int,
        "observed": float,
        "zones": {"till": ZONE | SUMS | {"dwell_bins": [int] * 11}},
    },
    "health": TOTALS
    | {
        "source_state": str,
        "condition": str,
        "simulated": bool,
        "frame_rate": float,
        "drops": int,
        "hurried": int,
        "latency_ms": float,
        "config_revision": str,
        "calibration": str,
        "journal": {
            "id": str,
            "last": {"trajectory": int, "event": int, "count": int},
            "writable": bool,
            "replay": str,
        },
        "zones": {"till": ZONE | {"crowded": bool}},
    },
}


def conforms(value, shape):
    if isinstance(shape, dict):
        return value.keys() == shape.keys() and all(
            conforms(value[key], shape[key]) for key in shape
        )
    if isinstance(shape, list):
        return len(shape) in (1, len(value)) and all(conforms(item, shape[0]) for item in value)
    return type(value) is shape


@pytest.fixture
def raw(tcp):
    with zmq.Context() as context, context.socket(zmq.SUB) as subscriber:
        subscriber.rcvtimeo = 1000 * PATIENCE_S
        subscriber.subscribe("")
        subscriber.connect(tcp)
        yield subscriber


def test_a_file_is_played_at_its_pace_with_exactly_the_documented_fields(
    start, clip, state, tcp, raw
):
    (site := state.with_name("site.toml")).write_text(SITE)
    daemon = start(
        "camera-daemon",
        "run",
        "--source",
        clip,
        "--publish",
        tcp,
        "--state-dir",
        state,
        "--config",
        site,
    )
    received = {"frame": [], "trajectory": [], "health": [], "event": [], "count": []}
    while not received["health"] or received["health"][-1]["source_state"] != "ended":
        topic, body = raw.recv_multipart()
        message = msgpack.unpackb(body)
        own = (
            {"kind": str} | FIELDS[message["kind"]] if topic == b"event" else FIELDS[topic.decode()]
        )
        assert conforms(message, ENVELOPE | own), message
        assert (message["v"], message["sensor"]) == (1, "door-1")
        assert abs(message["time_ns"] - time.time_ns()) < PATIENCE_S * 1e9
        received[topic.decode()].append(message)
    assert daemon.wait(PATIENCE_S) == 0
    for messages in filter(None, received.values()):
        assert [message["seq"] - messages[0]["seq"] for message in messages] == list(
            range(len(messages))
        )
    assert len(received["health"]) >= 5
    kinds = sorted(event["kind"] for event in received["event"])
    assert kinds == ["line_crossed", "zone_entered", "zone_left"]
    assert sum(count["lines"]["door"]["in"] for count in received["count"]) == 1
    assert 60 * sum(count["observed"] for count in received["count"]) == pytest.approx(4.6, abs=0.5)
    first, second = received["trajectory"]
    assert first["path"][-1]["foot"][0] > 0.9
    assert second["reason"] == "source_ended"
    end_ns = second["start_ns"] + 1e9 * second["path"][-1]["offset_s"]
    assert end_ns == pytest.approx(received["frame"][-1]["time_ns"], abs=3e8)
    velocity = next(
        track["velocity"]
        for track in received["frame"][-1]["tracks"]
        if track["id"] == second["id"]
    )
    assert velocity == pytest.approx([0.1, 0], abs=0.04)  # 1 m/s, at 65 px a metre, of 640


def test_the_other_events_have_exactly_the_documented_fields():
    events = [
        JoinEvent(kept=3, absorbed=8),
        CrowdingEvent(zone="a", crowded=True, occupancy=4),
        ConditionEvent(condition="dark", previous="ok"),
        ClockEvent(step_ns=-5),
    ]
    for event in events:
        message = msgpack.unpackb(msgspec.msgpack.encode(event))
        assert conforms(message, ENVELOPE | {"kind": str} | FIELDS[message["kind"]])


def test_the_protocol_page_names_every_field():
    page = (ROOT / "docs/protocol.md").read_text()
    names = set(re.findall(r"'(\w+)':", repr(FIELDS | ENVELOPE))) - {"door", "till", "shop"}
    assert [name for name in names if f"`{name}`" not in page] == []


def test_sigterm_delivers_open_tracks_and_keeps_the_scene(start, state, refusal):
    options = ["run", "--source", "simulated", "--state-dir", state]
    with Subscriber(f"ipc://{state}/stream.sock") as subscriber:
        daemon = start("camera-daemon", *options)
        in_view = until(subscriber, lambda m: isinstance(m, FrameMessage) and len(m.tracks) == 2)[
            -1
        ]
        assert stat.S_IMODE((state / "stream.sock").stat().st_mode) == 0o660
        assert stat.S_IMODE((state / "control.sock").stat().st_mode) == 0o600
        assert "another process" in refusal(*options)
        daemon.send_signal(signal.SIGTERM)
        messages = until(subscriber, lambda m: isinstance(m, HealthMessage) and m.is_last)
    assert daemon.wait(PATIENCE_S) == 0
    assert (messages[-1].source_state, messages[-1].simulated) == ("stopped", True)
    stopped = {m.id for m in messages if isinstance(m, TrajectoryMessage) and m.reason == "stopped"}
    assert stopped >= {track.id for track in in_view.tracks}
    [scene] = state.glob("scene-*.json")
    assert sum(cell[3] for cell in json.loads(scene.read_text())["heights"]) > 1


def test_the_readme_subscriber_and_watch_both_see_the_trajectories(start, clip, state, tcp):
    code = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    assert len(code.splitlines()) <= 10
    reader = start("python", "-uc", code.replace("tcp://127.0.0.1:5556", tcp))
    watch = start("camera-ctl", "watch", tcp, "--topic", "trajectory", "--json", "--count", 2)
    lines = start("camera-ctl", "watch", tcp, "--topic", "health", "--count", 1)
    daemon = start("camera-daemon", "run", "--source", clip, "--publish", tcp, "--state-dir", state)
    watched = [json.loads(line) for line in watch.communicate(timeout=PATIENCE_S)[0].splitlines()]
    assert [(message["topic"], message["label"]) for message in watched] == [
        ("trajectory", "person")
    ] * 2
    assert re.search(r"health +\w+, [\d.]+ fps", lines.communicate(timeout=PATIENCE_S)[0])
    assert daemon.wait(PATIENCE_S) == 0
    reader.terminate()
    assert reader.communicate()[0].count("person") == 2


def test_the_demo_says_that_it_is_simulated_and_finds_its_walkers(start):
    output = start("camera-daemon", "demo").communicate(timeout=2 * PATIENCE_S)[0]
    assert "SIMULATED" in output
    assert output.count(" trajectory ") == 4


@pytest.mark.parametrize(
    "endpoint", ["tcp://*:5556", "tcp://0.0.0.0:5556", "tcp://eth0:5556", "ipc://@open", "5556"]
)
def test_the_stream_is_not_opened_to_strangers(endpoint, clip, state, refusal):
    assert "publish: " in refusal(
        "run", "--source", clip, "--publish", endpoint, "--state-dir", state
    )


def test_a_file_is_not_replaced_by_the_socket(clip, state, refusal):
    (notes := state.parent / "notes").write_text("kept")
    assert "not a socket" in refusal(
        "run", "--source", clip, "--publish", f"ipc://{notes}", "--state-dir", state
    )
    assert notes.read_text() == "kept"


@pytest.mark.parametrize(
    ("body", "cause"), [(b"\xc1", "unreadable"), (msgpack.packb({"v": 2}), "version 2")]
)
def test_the_client_names_a_message_that_it_cannot_read(body, cause, tcp):
    with (
        zmq.Context() as context,
        context.socket(zmq.XPUB) as sensor,
        Subscriber(tcp, ["health"]) as subscriber,
    ):
        sensor.bind(tcp)
        sensor.recv()  # the subscription
        sensor.send_multipart([b"health", body])
        with pytest.raises(ProtocolError, match=cause):
            subscriber.receive(PATIENCE_S)
        assert subscriber.receive(0.01) is None


def test_the_client_imports_no_video_code():
    code = "import sys, camera_daemon.client; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"av", "cv2", "camera_daemon._core"}.isdisjoint(modules)
