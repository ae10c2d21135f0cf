"""What a restart goes on from."""

import msgspec
import pytest
from sensors import crossing, outlet_in

from camera_daemon.service.memory import Memory, load_memory
from camera_daemon.service.scene_store import scene_path
from camera_daemon.service.sensor import Sensor
from camera_daemon.service.tally import NS
from camera_daemon.settings import Config
from camera_daemon.stream.journal import reading_journal

NOON_S = 1_900_000_800


def sensor_of(outlet):
    return Sensor(outlet.store.config, None, load_memory(outlet.store), outlet.publisher.run)


def crash_after_a_crossing(state):
    with outlet_in(state) as outlet:
        sensor = sensor_of(outlet)
        sensor.tick(0, NOON_S * NS)
        sensor.tally.add(crossing(1), NOON_S * NS)
        sensor.lose_source()
        outlet.recorder.add(*sensor.drain())


@pytest.mark.parametrize("stored", [b"\xc1junk", msgspec.msgpack.encode({"version": 2})])
def test_a_memory_that_cannot_be_read_is_kept_and_named(stored, state, caplog):
    with outlet_in(state) as outlet:
        assert (load_memory(outlet.store), caplog.text) == (Memory(), "")
        outlet.recorder.add([], stored)
    with outlet_in(state) as outlet:
        assert load_memory(outlet.store) == Memory()
    [aside] = state.glob("damaged-*")
    assert aside.read_bytes() == stored
    assert str(aside) in caplog.text


def test_an_interval_that_was_published_without_a_disk_is_not_counted_again(state, caplog):
    crash_after_a_crossing(state)
    (state / "journal.seq").write_text("0 1 1")
    with outlet_in(state) as outlet:
        assert sensor_of(outlet).drain()[0] == []
    assert "could not write" in caplog.text


@pytest.mark.parametrize("boot_s", [0, NOON_S], ids=["1970", "last saved"])
def test_the_interval_of_a_power_cut_keeps_its_time_when_the_clock_is_set(boot_s, state):
    crash_after_a_crossing(state)
    with outlet_in(state) as outlet:
        sensor = sensor_of(outlet)
        sensor.tick(0, boot_s * NS)
        sensor.tick(1, (NOON_S + 86_401) * NS)
        outlet.recorder.add(*sensor.drain())
    with reading_journal(state) as journal:
        quarters = journal.db.execute("SELECT first_seq, start FROM quarters ORDER BY 1").fetchall()
    assert quarters == [(1, NOON_S), (2, NOON_S + 86_400)]


def test_a_cameras_scene_is_found_from_any_working_folder(tmp_path, monkeypatch):
    config = Config(source="rtsp://127.0.0.1/cam")
    path = scene_path(config)
    monkeypatch.chdir(tmp_path)
    assert scene_path(config) == path
