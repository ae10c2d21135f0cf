import json
import random
import re
import resource
import shutil
import signal
import ssl
import subprocess
import threading
import time
from pathlib import Path

import jinja2
import pytest
import zmq
from brokers import metric, mosquitto, nats_server, scrape, stored, with_jetstream
from helpers import ROOT, eventually, free_port, program

from camera_daemon.forwarding.parcels import level
from camera_daemon.messages import FrameMessage, JournalStatus, LineCount, ZoneNow
from camera_daemon.ops import keys
from camera_daemon.stream.keys import KeyFolder

PASSWORD = "p@:/#%?w0rd"
ODD = "a'}}{{ 7*7 }}\\\"/+#é😀"


@pytest.fixture
def broker(start, tmp_path):
    return mosquitto(start, tmp_path).start()


def to(broker):
    return "--to", f"mqtt://127.0.0.1:{broker.port}"


@pytest.mark.parametrize("frames", [[], ["--frames"]])
def test_topics_retained_health_and_the_will(broker, sensor, forward, listen, frames):
    door, listener = sensor().cross(2500), listen(broker)
    forwarder = forward("--from", door.endpoint, *to(broker), "--discovery-prefix", "", *frames)
    eventually(lambda: 2500 in listener.numbers("camera/door-1/event"))
    door.outlet.publisher.publish(FrameMessage(condition="ok", tracks=[]))
    door.cross(1)
    eventually(lambda: 2501 in listener.numbers("camera/door-1/event"))
    assert listener.numbers("camera/door-1/event") == list(range(1, 2502))
    assert listener.numbers("camera/door-1/frame") == [1] * len(frames)
    [status] = (topic for topic in list(listener.bodies) if not topic.startswith("camera/door-1/"))
    forwarder.kill()
    eventually(lambda: listener.bodies[status] == [b"online", b"offline"])
    late = listen(broker)
    eventually(lambda: late.retained == {status, "camera/door-1/health"})


def test_home_assistant_gets_counts_occupancy_and_condition(broker, sensor, forward, listen):
    door, listener = sensor("door.1"), listen(broker)
    door.health["lines"] = {ODD: LineCount(7, 4), "items": LineCount(1, 2)}
    forward("--from", door.endpoint, *to(broker))
    eventually(lambda: listener.bodies.get("camera/door.1/health"))
    form = r"homeassistant/(binary_)?sensor/[a-zA-Z0-9_-]+/[a-zA-Z0-9_-]+/config"
    topics = [topic for topic in list(listener.bodies) if topic.startswith("homeassistant")]
    assert all(re.fullmatch(form, topic) for topic in topics)
    configs = [listener.messages(topic)[0] for topic in topics]
    assert len({config["unique_id"] for config in configs}) == len(configs)

    def read(topic, template="{{ value }}"):
        value = listener.bodies[topic][-1].decode()
        known = {"value_json": json.loads(value)} if value.startswith("{") else {}
        return jinja2.Template(template).render(value=value, **known)

    def states():
        return {
            config["name"]: read(config["state_topic"], config["value_template"])
            for config in configs
            if all(read(*each.values()) == "online" for each in config["availability"])
        }

    always = {f"{ODD} in": "7", f"{ODD} out": "4", "items in": "1", "items out": "2"}
    always |= {"shop occupancy": "3", "Frame rate": "12.5"}
    seeing = {"till occupancy": "2", "till crowded": "True", "till wait": "30.0"}
    assert states() == always | seeing | {"Camera condition": "ok", "Camera problem": "False"}
    door.health["condition"] = "covered"
    eventually(
        lambda: states() == always | {"Camera condition": "covered", "Camera problem": "True"}
    )
    door.health["zones"] = {}
    eventually(lambda: sum(listener.bodies[topic][-1] == b"" for topic in topics) == 3)


def test_a_name_is_always_one_level_and_never_anothers():
    chance = random.Random(1)
    names = {"".join(chance.choices("a./+#*>%2E$ \r\n\0é", k=n % 6)) for n in range(5000)}
    assert len({level(name) for name in names}) == len(names)
    assert all(re.fullmatch(r"[\w%-]+", level(name), re.ASCII) for name in names)


def test_bad_sensors_and_a_dead_broker_hold_up_nobody(
    start, broker, sensor, forward, listen, log, tcp, tmp_path
):
    server, listener = nats_server(start, tmp_path).start(), listen(broker)
    odd, forger, mute = sensor("a/+#.> \r\nb").cross(2), sensor("forger"), sensor("mute")
    forger.health["journal"] = JournalStatus("x\r\n" * 400, {"event": 1}, True, "")
    mute.health["journal"] = JournalStatus("1", {"event": 9999}, True, f"tcp://x:{free_port()}")
    good, stopping = sensor("good").cross(1).cross(1, "x" * 2_000_000).cross(200), threading.Event()

    def babble():
        with zmq.Context() as context, context.socket(zmq.PUB) as babbler:
            babbler.linger = 0
            babbler.bind(tcp)
            while not stopping.wait(0.005):
                babbler.send_multipart([b"health", random.randbytes(20)])
                babbler.send(b"event")

    (babbler := threading.Thread(target=babble)).start()
    try:
        sensors = [f"tcp://127.0.0.1:{free_port()}", tcp]
        sensors += [each.endpoint for each in (odd, forger, mute, good)]
        others = f"mqtt://127.0.0.1:{free_port()}", f"nats://127.0.0.1:{server.port}"
        forward("--from", *sensors, *to(broker), "--to", *others)
        eventually(lambda: 202 in listener.numbers("camera/good/event"))
        eventually(lambda: listener.numbers("camera/a%2F%2B%23.%3E%20%0D%0Ab/event") == [1, 2])
        subjects = {subject for subject, _ in stored(server.port, 204)}
        eventually(lambda: f"{tcp}: unreadable" in log() and "id is malformed" in log())
    finally:
        stopping.set()
        babbler.join()
    assert subjects == {
        "camera.good.event",
        "camera.good.gap",
        "camera.a%2F%2B%23%2E%3E%20%0D%0Ab.event",
    }
    [gap] = listener.messages("camera/good/gap")
    assert (gap["first"], gap["last"], gap["reason"]) == (2, 2, "too_large")
    assert len(log().splitlines()) < 50


def test_a_refused_message_holds_back_its_own_sensor_only(
    start, sensor, forward, listen, log, tmp_path
):
    (rules := tmp_path / "acl").write_text("topic read #\ntopic camera/good/#\n")
    broker = mosquitto(start, tmp_path, f"allow_anonymous true\nacl_file {rules}").start()
    listener, good, barred = listen(broker), sensor("good").cross(3), sensor("barred").cross(3)
    forward("--from", good.endpoint, barred.endpoint, *to(broker))
    eventually(lambda: "camera/barred/event was refused: Not authorized" in log())
    eventually(lambda: listener.numbers("camera/good/event") == [1, 2, 3])
    rules.write_text("topic #\n")
    broker.process.send_signal(signal.SIGHUP)
    eventually(lambda: listener.numbers("camera/barred/event") == [1, 2, 3])


def test_a_brokers_own_size_limit_makes_a_gap(start, sensor, forward, listen, tmp_path):
    async def create(streams):
        return await streams.add_stream(name="CAMERA", subjects=["camera.>"], max_msg_size=9000)

    broker = mosquitto(start, tmp_path, "allow_anonymous true\nmax_packet_size 9000").start()
    server, listener = nats_server(start, tmp_path).start(), listen(broker)
    eventually(lambda: with_jetstream(server.port, create))
    door = sensor().cross(1).cross(1, "x" * 10_000).cross(1)
    forward("--from", door.endpoint, *to(broker), "--to", f"nats://127.0.0.1:{server.port}")
    [gap] = eventually(lambda: listener.messages("camera/door-1/gap"))
    assert (gap["first"], gap["reason"]) == (2, "too_large")
    assert eventually(lambda: dict(stored(server.port)).get("camera.door-1.gap")) == gap


def test_forwarders_on_cloned_devices_do_not_share_a_session(
    broker, sensor, forward, listen, tmp_path
):
    door, listener = sensor(), listen(broker)

    def statuses():
        return [bodies for topic, bodies in list(listener.bodies.items()) if "/status" in topic]

    def run_once(starts):
        forwarder = forward("--from", door.endpoint, *to(broker))
        eventually(lambda: sum(each.count(b"online") for each in statuses()) == starts)
        forwarder.kill()
        forwarder.wait()
        return len(statuses())

    assert (run_once(1), run_once(2)) == (1, 1)
    shutil.rmtree(tmp_path / "cursors")  # another device, with the same name and paths
    assert run_once(3) == 2


def test_more_sensors_than_the_default_limits_allow(broker, sensor, forward, listen, tmp_path):
    door, listener = sensor().cross(3), listen(broker)
    absent = "".join(f"ipc://{door.state}/{number}\n" for number in range(600))
    (listed := tmp_path / "sensors").write_text(absent + door.endpoint)
    limits = 1024, resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    forward(
        *("--sensors", listed, *to(broker)),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limits),
    )
    eventually(lambda: listener.numbers("camera/door-1/event") == [1, 2, 3])


def test_tls_logins_and_curve(start, sensor, forward, listen, log, state, tmp_path):
    pem, key, users, login = (tmp_path / name for name in ("pem", "key", "users", "login"))
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = "-addext", "subjectAltName=IP:127.0.0.1", "-out", pem, "-keyout", key
    subprocess.run([program("openssl"), *request.split(), *names], check=True, capture_output=True)
    subprocess.run([program("mosquitto_passwd"), "-c", "-b", users, "me", PASSWORD], check=True)
    login.write_text(f"\ufeffme:{PASSWORD}\r\n")
    broker = mosquitto(start, tmp_path, f"certfile {pem}\nkeyfile {key}\npassword_file {users}")
    secured = f'tls {{cert_file: "{pem}", key_file: "{key}"}}\n'
    secured += f'authorization {{user: me, password: "{PASSWORD}"}}'
    server, plain = nats_server(start, tmp_path, secured).start(), nats_server(start, tmp_path)
    listener = listen(broker.start(), login=("me", PASSWORD), authority=str(pem))
    state.mkdir()
    sensor_key, _ = keys.create_sensor_pair(KeyFolder(state))
    public, secret = keys.create_pair(tmp_path / "office")
    keys.add_client(KeyFolder(state), "other", keys.create_pair(tmp_path / "other")[0])
    door = sensor(state=state, encrypt=True).cross(300)
    source = "--from", f"{door.endpoint},{sensor_key}", "--key", secret
    urls = [f"mqtts://127.0.0.1:{broker.port}", f"tls://127.0.0.1:{server.port}"]
    trusting = f"?credentials={login}&ca={pem}"

    def refused(urls, causes):
        seen, forwarder = len(log()), forward(*source, "--to", *urls)
        eventually(lambda: log()[seen:].count("trying again") >= len(urls))
        forwarder.kill()
        forwarder.wait()
        assert len(re.findall(causes, log()[seen:], re.IGNORECASE)) == len(urls), log()

    (tmp_path / "log").touch()
    misnamed = [url.replace("127.0.0.1", "localhost") + trusting for url in urls]
    unencrypted = f"tls://127.0.0.1:{plain.start().port}{trusting}"
    refused([*urls, *misnamed, unencrypted], "certificate verify failed|secure connection")
    refused([f"{url}?ca={pem}" for url in urls], "not authorized|authorization violation")
    forwarder = forward(*source, "--to", *(url + trusting for url in urls))
    eventually(lambda: log().count(": connected") == 2)
    time.sleep(1)
    assert not listener.numbers("camera/door-1/event")
    keys.add_client(KeyFolder(state), "office", public)  # only now, so the links must try again
    eventually(lambda: listener.numbers("camera/door-1/event") == list(range(1, 301)))
    context = ssl.create_default_context(cafile=pem)
    assert len(stored(server.port, 300, user="me", password=PASSWORD, tls=context)) == 300
    assert "w0rd" not in log() + Path(f"/proc/{forwarder.pid}/cmdline").read_text()


def test_metrics_need_no_broker_and_the_alert_rules_use_them(sensor, forward, tcp):
    door, port, dead = sensor().cross(5), free_port(), f"nats://127.0.0.1:{free_port()}"
    door.health["zones"] = {ODD: ZoneNow(2, False, None)}
    forward("--from", door.endpoint, tcp, "--to", dead, "--metrics", port)
    eventually(lambda: metric(port, "camera_forward_backlog_messages", to=dead) == 5)
    for name, labels, value in (
        ("up", {}, 1),
        ("frame_rate", {}, 12.5),
        ("dropped_frames_total", {}, 3),
        ("latency_seconds", {}, 0.04),
        ("condition", {"condition": "ok"}, 1),
        ("condition", {"condition": "dark"}, 0),
        ("line_crossings_total", {"line": "door", "direction": "out"}, 4),
        ("zone_occupancy", {"zone": ODD}, 2),
        ("room_occupancy", {"room": "shop"}, 3),
    ):
        assert metric(port, f"camera_{name}", sensor="door-1", **labels) == value
    assert metric(port, "camera_up", endpoint=tcp) == metric(port, "camera_forward_connected") == 0
    assert f"0100007F:{port:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text()
    used = set(re.findall(r"camera_\w+", (ROOT / "examples/alerts.yml").read_text()))
    assert used and used <= {sample.name for sample in scrape(port)}
    door.health["condition"] = "dark"
    eventually(lambda: metric(port, "camera_zone_occupancy") is None)
