"""The schemas and the examples, which are what others build on."""

import json
import subprocess
import time

import jsonschema
import msgspec
import pytest
from helpers import ROOT, eventually, program, until

from camera_daemon import messages
from camera_daemon.client import Gap, Subscriber
from camera_daemon.forwarding.parcels import pack
from camera_daemon.messages import CountMessage, FrameMessage, LineCount, TrackNow

SITE = """
lines = [{name = "door", start = [0.45, 0], end = [0.45, 1]}]
zones = [{name = "till", points = [[0.7, 0], [1, 0], [1, 1], [0.7, 1]]}]
"""


def test_real_messages_fit_their_schemas_and_broken_ones_do_not(ctl, start, clip, state):
    (site := state.with_name("site.toml")).write_text(SITE)
    with Subscriber(f"ipc://{state}/stream.sock") as subscriber:
        start("camera-daemon", "run", "--source", clip, "--config", site, "--state-dir", state)
        items = until(subscriber, lambda item: getattr(item, "is_last", False))
    items += [
        messages.JoinEvent(kept=1, absorbed=2),
        messages.CrowdingEvent(zone="a", crowded=True, occupancy=4),
        messages.ConditionEvent(condition="dark", previous="ok"),
        messages.ClockEvent(step_ns=-5),
        Gap("event", 1, None, "journal_lost"),
    ]
    for topic in (*messages.TOPICS, "gap"):
        schema = json.loads(ctl("schema", topic))
        jsonschema.Draft202012Validator.check_schema(schema)
        fits = jsonschema.Draft202012Validator(schema).is_valid
        parcels = [pack(item, "a", "1", 1 << 20) for item in items if item.topic == topic]
        bodies = [json.loads(parcel.body) for parcel in parcels]
        assert bodies and all(map(fits, bodies))
        for body in bodies[-7:]:
            assert fits(body | {"new": 1}) and not fits(body | {"v": 2})
            for key in body:
                assert not fits({other: body[other] for other in body if other != key})
                assert not fits(body | {key: [[None]]})


def test_the_c_subscriber_replays_follows_and_notices_a_new_journal(start, sensor, tmp_path):
    options = ["-Wall", "-Wextra", "-Werror", "-lzmq", "-lmsgpackc"]
    source, built = ROOT / "examples/subscriber.c", tmp_path / "subscriber"
    subprocess.run([program("cc"), source, "-o", built, *options], check=True)
    door = sensor().cross(2100)
    with (output := tmp_path / "out").open("w") as out:
        start(built, *door.endpoint.removeprefix("tcp://").split(":"), stdout=out)
    expected = "".join(f"{number + 1} door in\n" for number in range(2100))
    eventually(lambda: output.read_text() == expected)
    door.cross(1, "live")
    eventually(lambda: output.read_text() == expected + "2101 live in\n")
    door.close()
    sensor(endpoint=door.endpoint).cross(1, "new")
    eventually(lambda: output.read_text() == expected + "2101 live in\n1 new in\n")


@pytest.fixture
def example(start, tmp_path):
    def run(name, *arguments):
        with (output := tmp_path / "out").open("w") as out:
            start("python", ROOT / "examples" / name, *arguments, stdout=out)
        return output.read_text

    return run


def test_entrances_are_added_over_cameras(sensor, example):
    doors, now = [sensor("north"), sensor("south")], time.time_ns()
    count = CountMessage(start_ns=now, end_ns=now, observed=1, lines={}, zones={}, rooms={})
    for door, people in ((doors[0], 5), (doors[1], 20), (doors[1], 100)):
        lines = {"door": LineCount(people, 1)}
        door.outlet.recorder.add([msgspec.structs.replace(count, lines=lines)])
    said = example("entrances.py", *(door.endpoint for door in doors))
    eventually(lambda: said().endswith(": 125 in, 3 out\n"))


def test_a_counter_is_asked_for_when_people_walk_towards_the_queue(sensor, example):
    hall, clock = sensor(), iter(range(1, 10**18, 10**8))
    said = example("open_another_counter.py", hall.endpoint, "--queue", 0.9, 0.5, "--people", 3)
    waiting, coming = ((0.88, 0.5), (0, 0)), ((0.3, 0.5), (0.1, 0))
    others = [((0.3, 0.5), (-0.1, 0)), ((0.3, 0.5), (0.1, 0.1)), ((0.1, 0.5), (0.01, 0))]

    def show(*people):
        tracks = [TrackNow(1, "person", (0, 0, 1, 1), *person, True) for person in people]
        frame = FrameMessage(condition="ok", tracks=tracks, time_ns=next(clock))
        hall.outlet.publisher.publish(frame)
        return said()

    eventually(lambda: "open another counter: 3 " in show(waiting, coming, coming, *others))
    eventually(lambda: "the rush is over: 2 " in show(waiting, coming, *others))
    assert len(said().splitlines()) == 2
