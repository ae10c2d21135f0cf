"""The installed commands, as separate processes, with real sockets."""

import json
import re
import signal
import socket
import stat
import subprocess
import sys
import time
from pathlib import Path

import msgpack
import pytest
import zmq
from helpers import ROOT

from camera_daemon.client import ProtocolError, Subscriber
from camera_daemon.messages import FrameMessage, HealthMessage, TrajectoryMessage
from camera_daemon.outcome import Join, Outcome
from camera_daemon.stream.composing import record_messages
from camera_daemon.stream.publisher import publishing

BIN = Path(sys.executable).parent
PATIENCE_S = 60
ENVELOPE = {"v": int, "sensor": str, "run": str, "seq": int, "time_ns": int}
BOX, POINT = [float] * 4, [float] * 2
FIELDS = {
    "frame": {
        "tracks": [
            {"id": int, "label": str, "box": BOX, "foot": POINT, "velocity": POINT, "seen": bool}
        ]
    },
    "trajectory": {
        "id": int,
        "label": str,
        "start_ns": int,
        "path": [{"offset_s": float, "box": BOX, "foot": POINT}],
        "reason": str,
        "joined": [int],
    },
    "event": {"kind": str, "kept": int, "absorbed": int},
    "health": {
        "source_state": str,
        "simulated": bool,
        "frame_rate": float,
        "drops": int,
        "latency_ms": float,
        "config_revision": str,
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
def start():
    processes = []

    def launch(program, *arguments):
        processes.append(
            subprocess.Popen(
                [BIN / program, *map(str, arguments)], stdout=subprocess.PIPE, text=True
            )
        )
        return processes[-1]

    yield launch
    for process in processes:
        process.kill()
        process.wait()
        process.stdout.close()


@pytest.fixture
def state(tmp_path_factory):
    return tmp_path_factory.mktemp("s") / "new"  # a socket's path must be short


@pytest.fixture
def tcp():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture
def raw(tcp):
    with zmq.Context() as context, context.socket(zmq.SUB) as subscriber:
        subscriber.rcvtimeo = 1000 * PATIENCE_S
        subscriber.subscribe("")
        subscriber.connect(tcp)
        yield subscriber


def until_the_end(subscriber):
    messages = []
    while message := subscriber.receive(PATIENCE_S):
        messages.append(message)
        if isinstance(message, HealthMessage) and message.source_state != "running":
            return messages
    pytest.fail("the daemon did not say that it had ended")


def test_a_file_is_played_at_its_pace_with_exactly_the_documented_fields(
    start, clip, state, tcp, raw
):
    daemon = start(
        "camera-daemon",
        "run",
        "--source",
        clip,
        "--publish",
        tcp,
        "--state-dir",
        state,
        "--set",
        "sensor=door-1",
    )
    received = {"frame": [], "trajectory": [], "health": [], "event": []}
    while not received["health"] or received["health"][-1]["source_state"] == "running":
        topic, body = raw.recv_multipart()
        message = msgpack.unpackb(body)
        assert conforms(message, ENVELOPE | FIELDS[topic.decode()]), message
        assert (message["v"], message["sensor"]) == (1, "door-1")
        assert abs(message["time_ns"] - time.time_ns()) < PATIENCE_S * 1e9
        received[topic.decode()].append(message)
    assert daemon.wait(PATIENCE_S) == 0
    for messages in filter(None, received.values()):
        assert [message["seq"] - messages[0]["seq"] for message in messages] == list(
            range(len(messages))
        )
    assert len(received["health"]) >= 5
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


def test_a_join_has_exactly_the_documented_fields(tcp, raw):
    [event] = record_messages(Outcome(joins=[Join(3, 8)]), "person", 0, 5)
    with publishing(tcp, "door-1") as publisher:
        while not raw.poll(50):
            publisher.publish(event)
    topic, body = raw.recv_multipart()
    message = msgpack.unpackb(body)
    assert conforms(message, ENVELOPE | FIELDS[topic.decode()])
    assert (message["kind"], message["kept"], message["absorbed"]) == ("tracks_joined", 3, 8)


def test_the_protocol_page_names_every_field():
    page = (ROOT / "docs/protocol.md").read_text()
    assert [
        name
        for name in set(re.findall(r"'(\w+)':", repr(FIELDS | ENVELOPE)))
        if f"`{name}`" not in page
    ] == []


def test_sigterm_delivers_open_tracks_and_keeps_the_scene(start, state, refusal):
    options = ["run", "--source", "simulated", "--state-dir", state]
    with Subscriber(f"ipc://{state}/stream.sock") as subscriber:
        daemon = start("camera-daemon", *options)
        in_view = next(m for m in subscriber if isinstance(m, FrameMessage) and len(m.tracks) == 2)
        assert stat.S_IMODE((state / "stream.sock").stat().st_mode) == 0o660
        assert "another daemon" in refusal(*options)
        daemon.send_signal(signal.SIGTERM)
        messages = until_the_end(subscriber)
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
    assert re.search(r"health +running, [\d.]+ fps", lines.communicate(timeout=PATIENCE_S)[0])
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
