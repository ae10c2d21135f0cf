import subprocess

import pytest
from helpers import ROOT, eventually, free_port, program

from camera_daemon.forwarding.destination import parse_destination
from camera_daemon.forwarding.sensors import read_sensors
from camera_daemon.ops import keys

SENSOR, BROKER = "tcp://127.0.0.1:1", "mqtt://127.0.0.1:1"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (f"--from {SENSOR}", "give --to"),
        (f"--to {BROKER}", "--from"),
        (f"--from 5556 --to {BROKER}", "neither tcp://"),
        (f"--from tcp://*:5556 --to {BROKER}", "neither tcp://"),
        (f"--from {SENSOR} {SENSOR} --to {BROKER}", "twice"),
        (f"--from {SENSOR} --to {BROKER} {BROKER}/", "twice"),
        (f"--from {SENSOR},a.key --to {BROKER}", "--key"),
        (f"--from {SENSOR} --to http://127.0.0.1:1", "must begin"),
        (f"--from {SENSOR} --to mqtt://127.0.0.1:70000", "HOST:PORT"),
        (f"--from {SENSOR} --to mqtt://me:s3cret@127.0.0.1:1", "credentials=FILE"),
        (f"--from {SENSOR} --to mqtt://me:s3cret?/#@127.0.0.1:1", "credentials=FILE"),
        (f"--from {SENSOR} --to nats://s3cret@127.0.0.1:1", "credentials=FILE"),
        (f"--from {SENSOR} --to {BROKER}?password=s3cret", "the options"),
        (f"--from {SENSOR} --to {BROKER}?credentials=absent", "absent"),
        (f"--from {SENSOR} --to {BROKER}?credentials=me:s3cret", "name a file"),
        (f"--from {SENSOR} --to {BROKER}?ca=absent", "mqtts://"),
        (f"--from {SENSOR} --to mqtts://127.0.0.1:1?ca=absent", "absent"),
        (f"--from {SENSOR} --to {BROKER} --discovery-prefix a/#", "letters"),
        (f"--from {SENSOR} --metrics x", "PORT"),
    ],
)
def test_bad_options_are_named(options, cause, ctl_refusal, tmp_path):
    line = ctl_refusal("forward", "--state-dir", tmp_path, *options.split())
    assert cause in line and "s3cret" not in line


def test_urls():
    cluster = parse_destination("NATS://A:1,nats://[::1],b/")
    assert cluster.servers == (("a", 1), ("::1", 4222), ("b", 4222))
    assert parse_destination("mqtts://a").name == "mqtts://a:8883"


def test_a_list_of_sensors_as_users_save_it(ctl_refusal, tmp_path):
    public, secret = keys.create_pair(tmp_path / "door")
    text = (
        '\ufeff# doors\r\n\r\n"tcp://a:1",\r\n tcp://b:1 ; door.key\r\n;\r\ntcp://c:1 door.key\r\n'
    )
    (listed := tmp_path / "list").write_text(text)
    assert read_sensors(listed, secret) == [
        ("tcp://a:1", None),
        *((f"tcp://{host}:1", (secret, public)) for host in "bc"),
    ]
    listed.write_text(f"{SENSOR}\ndoor two")
    assert "line 2" in ctl_refusal("forward", "--sensors", listed, "--to", BROKER)


def test_a_state_folder_in_use_or_damaged_is_refused(forward, log, tmp_path):
    options = "--from", f"ipc://{tmp_path.parent}/none", "--to", f"mqtt://127.0.0.1:{free_port()}"
    first = forward(*options)
    eventually(lambda: "trying again" in log())
    assert forward(*options).wait() == 2 and "another process" in log()
    first.terminate()
    assert first.wait() == 0
    [cursor] = (tmp_path / "cursors").glob("*.cursor")
    cursor.write_text('{"version": 2}')
    assert forward(*options).wait() == 2 and f"{cursor}: not a cursor" in log()


def test_the_unit_is_confined():
    unit = ROOT / "deploy/camera-forward.service"
    command = program("systemd-analyze"), "security", "--offline=true", "--threshold=20", unit
    assert subprocess.run(command, capture_output=True).returncode == 0
