"""Each part is killed while messages flow. The sensors' journals say what must have arrived."""

import signal
import threading
import time

import pytest
from brokers import (
    BareSensor,
    journalled,
    metric,
    mosquitto,
    nats_cluster,
    nats_server,
    stored,
    with_jetstream,
)
from helpers import PATIENCE_S, eventually, free_port
from journals import count

from camera_daemon.messages import JOURNALLED
from camera_daemon.requests import Refusal

SITE = """
sensor = "real"
source = "simulated"
counts.interval_s = 1
lines = [{name = "door", start = [0.2, 0], end = [0.2, 1]}]
"""


@pytest.fixture
def busy(sensor):
    """A sensor with messages in flight at any moment, and a way to calm it."""
    door, calm = sensor("busy").cross(300), threading.Event()

    def walk():
        while not calm.wait(0.1):
            door.cross(4)

    (walker := threading.Thread(target=walk)).start()
    yield door, calm.set
    calm.set()
    walker.join()


def test_nothing_is_missing_or_twice_after_each_part_is_killed(
    start, busy, forward, listen, state, tcp, tmp_path
):
    (site := tmp_path / "site.toml").write_text(SITE)
    run = "camera-daemon", "run", "--config", site, "--publish", tcp, "--state-dir", state
    saving = f"persistence true\npersistence_location {tmp_path}/\nautosave_on_changes true"
    broker = mosquitto(start, tmp_path, f"allow_anonymous true\n{saving}\nautosave_interval 1")
    nodes = [node.start() for node in nats_cluster(start, tmp_path)]
    listener, (door, calm), daemon = listen(broker.start()), busy, start(*run)
    mqtt, nats = f"mqtt://127.0.0.1:{broker.port}", f"nats://127.0.0.1:{nodes[0].port}"
    options = "--from", tcp, door.endpoint, "--to", mqtt, "--to", nats
    forwarder = forward(*options)

    async def describe(streams):
        return await streams.stream_info("CAMERA")

    def stream():
        node = next(node for node in nodes if node.process.poll() is None)
        return eventually(lambda: with_jetstream(node.port, describe))

    def both_advance():
        before, heard = stream().state.messages, len(listener.numbers("camera/busy/event"))
        eventually(lambda: stream().state.messages > before + 20)
        eventually(lambda: len(listener.numbers("camera/busy/event")) > heard + 20)

    both_advance()
    assert stream().config.num_replicas == 3
    eventually(lambda: listener.numbers("camera/real/count"))

    broker.kill()
    before = stream().state.messages
    eventually(lambda: stream().state.messages > before + 40)  # the other goes on meanwhile
    broker.start()
    both_advance()

    nodes[0].kill()  # the only one that the forwarder was told of
    both_advance()
    nodes[0].start()
    eventually(lambda: all(replica.current for replica in stream().cluster.replicas))
    leader = next(node for node in nodes if stream().cluster.leader == f"n{node.port}")
    leader.kill()
    both_advance()
    leader.start()

    forwarder.kill()
    forwarder.wait()
    forward(*options)
    both_advance()

    daemon.kill()
    daemon.wait()
    before = len(journalled(state, "count"))
    daemon = start(*run)
    eventually(lambda: max(listener.numbers("camera/real/count")) > before + 1)
    calm()
    daemon.kill()
    daemon.wait()
    door.close()

    # Without cameras, the journals stand still and can be compared.
    expected = {}
    for name, folder, endpoint in (("real", state, tcp), ("busy", door.state, door.endpoint)):
        again = BareSensor(folder, name, endpoint)
        try:
            for topic in JOURNALLED:
                expected[name, topic] = journalled(folder, topic)
            total = sum(map(len, expected.values()))
            for topic in JOURNALLED:
                place, wanted = f"camera/{name}/{topic}", len(expected[name, topic])
                eventually(lambda p=place, n=wanted: len(set(listener.numbers(p))) >= n)
                subject = f"camera.{name}.{topic}"
                eventually(lambda s=subject, n=wanted: held(nodes[1].port, s) >= n)
        finally:
            again.close()
    in_stream = stored(nodes[1].port, total)
    assert len(in_stream) == total > 500
    for (name, topic), messages in expected.items():
        heard = {each["seq"]: each for each in listener.messages(f"camera/{name}/{topic}")}
        assert [heard[seq] for seq in sorted(heard)] == messages
        kept = [message for subject, message in in_stream if subject == f"camera.{name}.{topic}"]
        assert sorted(kept, key=lambda message: message["seq"]) == messages


def held(port, subject):
    async def total(streams):
        return sum(((await streams.stream_info("CAMERA", subject)).state.subjects or {}).values())

    return with_jetstream(port, total) or 0


def test_what_a_frozen_broker_never_acknowledged_is_sent_again(
    start, sensor, forward, listen, log, tmp_path
):
    broker, door, port = mosquitto(start, tmp_path).start(), sensor().cross(5), free_port()
    options = "--from", door.endpoint, "--to", f"mqtt://127.0.0.1:{broker.port}", "--metrics", port
    forwarder = forward(*options)
    eventually(lambda: metric(port, "camera_forward_backlog_messages") == 0)
    broker.process.send_signal(signal.SIGSTOP)
    door.cross(7)
    eventually(lambda: "no acknowledgement" in log())
    assert metric(port, "camera_forward_backlog_messages") == 7
    assert metric(port, "camera_forward_lag_seconds") > 2
    forwarder.terminate()
    assert forwarder.wait(PATIENCE_S) == 0
    broker.kill()
    listener = listen(broker.start())
    forward(*options)
    eventually(lambda: 12 in listener.numbers("camera/door-1/event"))
    assert listener.numbers("camera/door-1/event") == list(range(6, 13))


def test_jetstream_holds_nothing_twice_even_when_it_has_forgotten_the_ids(
    start, sensor, forward, tmp_path, monkeypatch
):
    server, door = nats_server(start, tmp_path).start(), sensor().cross(10)

    async def create(streams):
        return await streams.add_stream(
            name="CAMERA", subjects=["camera.*.event", "camera.*.count"], duplicate_window=0.1
        )

    eventually(lambda: with_jetstream(server.port, create))
    options = "--from", door.endpoint, "--to", f"nats://127.0.0.1:{server.port}"
    forwarder = forward(*options)
    stored(server.port, 10)
    [cursor] = (tmp_path / "cursors").glob("*.cursor")
    earlier = eventually(lambda: '"event":10' in (text := cursor.read_text()) and text)
    door.cross(10)
    stored(server.port, 20)
    forwarder.kill()
    forwarder.wait()
    cursor.write_text(earlier)  # as if it had died before the acknowledgements came
    door.outlet.recorder.add([count(0)])
    eventually(lambda: door.outlet.recorder.published["count"])
    with monkeypatch.context() as patch:  # and again, when only something new had been sent

        def counts_only(request):
            is_count = request.topic == "count"
            return door.outlet.store.replay(request) if is_count else Refusal("", "busy")

        patch.setattr(door.outlet.workers[1], "_handle", counts_only)
        forwarder = forward(*options)
        eventually(lambda: '"count":1' in cursor.read_text())
        forwarder.kill()
        forwarder.wait()
    time.sleep(0.5)
    door.cross(1)
    forward(*options)
    eventually(lambda: stored(server.port, 22)[-1][1]["seq"] == 21)
    assert [message["seq"] for _, message in stored(server.port)] == [*range(1, 21), 1, 21]


def test_a_lost_journal_is_a_gap_and_its_numbers_are_not_taken_for_repeats(
    start, sensor, forward, log, tmp_path
):
    server, old, port = nats_server(start, tmp_path), sensor().cross(3, "old"), free_port()
    url = f"nats://127.0.0.1:{server.port}"
    forward("--from", old.endpoint, "--to", url, "--topic", "event", "--metrics", port)
    eventually(lambda: "trying again" in log())
    stored(server.start().port, 3)
    old.close()
    sensor(endpoint=old.endpoint).cross(3, "new")
    messages = [message for _, message in stored(server.port, 7)]
    assert [each.get("line") for each in messages] == ["old"] * 3 + [None] + ["new"] * 3
    gap = {"sensor": "door-1", "of": "event", "first": 4, "last": None, "reason": "journal_lost"}
    assert gap.items() <= messages[3].items()
    eventually(lambda: metric(port, "camera_forward_gaps_total") == 1)
    assert "gap: event 4 to ?, journal_lost" in log()


def test_a_broker_that_freezes_under_a_large_batch_is_found_again(
    start, sensor, forward, log, tmp_path
):
    server, door = nats_server(start, tmp_path).start(), sensor().cross(1)
    others = [sensor(f"other-{number}").cross(1) for number in range(3)]
    endpoints = (each.endpoint for each in (door, *others))
    forward("--from", *endpoints, "--to", f"nats://127.0.0.1:{server.port}")
    stored(server.port, 4)
    server.process.send_signal(signal.SIGSTOP)
    door.cross(1)  # a small one first, since a large one is waited for longer
    eventually(lambda: door.outlet.recorder.published["event"] == 2)
    for each in others:
        each.cross(7, "x" * 500_000)
    eventually(lambda: "no acknowledgement" in log())
    server.process.send_signal(signal.SIGCONT)
    assert len(stored(server.port, 26)) == 26
