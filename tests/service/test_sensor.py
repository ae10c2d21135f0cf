"""The whole sensor on the simulated scene, with clocks that the test sets."""

import datetime
from dataclasses import replace
from zoneinfo import ZoneInfo

import cv2
import msgspec
import numpy as np
import pytest

from camera_daemon.arrays import Frame
from camera_daemon.config import load_config
from camera_daemon.messages import ClockEvent, CountMessage, ExitEvent, LineEvent, TrajectoryMessage
from camera_daemon.service.memory import Memory
from camera_daemon.service.sensor import Sensor
from camera_daemon.service.tally import NS, Tally, TallyMemory
from camera_daemon.sources.simulated import Camera, SimulatedScene
from camera_daemon.sources.timing import FrameClock
from camera_daemon.sources.walker import Walker
from camera_daemon.types import InputError
from camera_daemon.vision.model_file import SHIPPED

SITE = [
    'lines=[{name = "door", start = [0.5, 0], end = [0.5, 1]}]',
    'zones=[{name = "till", points = [[0.3, 0], [0.7, 0], [0.7, 1], [0.3, 1]]}]',
    'rooms=[{name = "shop", lines = ["door"], reset_at = "03:00"}]',
    "floor.matrix=[10, 0, 0, 0, 10, 0, 0, 0, 1]",
]
NOON = 1_900_000_020 * NS
WALKERS = [Walker(((0, -3, 9), (5, 3, 9))), Walker(((1, 3.5, 11), (6, -3, 11)), (50, 50, 170))]


@pytest.fixture(scope="module")
def frames():
    return list(SimulatedScene(WALKERS, 6, 25, Camera((640, 360), 760)).frames())


class Run:
    def __init__(self, *settings, memory=b""):
        recalled = msgspec.msgpack.decode(memory, type=Memory) if memory else None
        self.sensor = Sensor(load_config(None, [*SITE, *settings]), memory=recalled)
        self.records, self.frames, self.memory = [], [], memory

    def play(self, frames, wall=lambda time: NOON + round(time * NS)):
        for frame in frames:
            self.sensor.tick(frame.time, wall(frame.time))
            self.frames.append(self.sensor.take(frame))
            self._drain()
        return self

    def finish(self):
        self.sensor.finish("stopped")
        return self._drain()

    def _drain(self):
        records, memory = self.sensor.drain()
        self.records, self.memory = self.records + records, memory or self.memory
        return self

    def of(self, kind):
        return [record for record in self.records if isinstance(record, kind)]

    @property
    def totals(self):
        lines = [count.lines["door"] for count in self.of(CountMessage)]
        return sum(line.inward for line in lines), sum(line.outward for line in lines)

    @property
    def speed(self):
        tracks = (track for frame in self.frames for track in frame.tracks)
        return np.median([track.speed_m_s for track in tracks if track.velocity[0] > 0])

    @property
    def dwells(self):
        return [event.dwell_s for event in self.of(ExitEvent)]


@pytest.fixture(scope="module")
def plain(frames):
    run = Run().play(frames[::2]).finish()
    assert run.totals == (1, 1)
    assert run.dwells == pytest.approx([2.77, 3.0], abs=0.25)  # 256 px, at 77 and 65 px a metre
    return run


@pytest.mark.parametrize(
    ("before", "after"), [(NOON, NOON + 3600 * NS), (NOON, NOON - 3600 * NS), (0, NOON)]
)
def test_a_step_of_the_clock_is_announced_and_changes_nothing_else(before, after, frames, plain):
    def wall(time):
        return (before if time < 3 else after) + round(time * NS)

    run = Run().play(frames[::2], wall).finish()
    assert [event.step_ns for event in run.of(ClockEvent)] == [after - before]
    assert (run.totals, run.dwells) == (plain.totals, plain.dwells)
    assert [frame.tracks for frame in run.frames] == [frame.tracks for frame in plain.frames]
    assert [count.start_ns for count in run.of(CountMessage)] == [before, after]
    assert all(0 <= path.start_ns - after < 2 * NS for path in run.of(TrajectoryMessage))


@pytest.mark.parametrize(
    "stamp",
    [
        lambda t: 1.2 * t,
        lambda t: 0.8 * t,
        lambda t: t % 7.3,
        lambda t: t + 1e5 * (t > 20),
        lambda t: 0,
        lambda t: None,
    ],
)
def test_a_camera_clock_that_drifts_resets_or_wraps_leaves_durations_true(stamp):
    clock, true, random = FrameClock(), np.arange(0, 40, 0.04), np.random.default_rng(0)
    times = np.array([clock.time(time + random.uniform(0, 0.03), stamp(time)) for time in true])
    assert (np.diff(times) > 0).all()
    assert times[250:] - times[:-250] == pytest.approx(10, rel=0.02)


@pytest.mark.parametrize("stall", [0.7, 2, 3.9])
@pytest.mark.parametrize("catching_up", [1.5, 4, 1000])
def test_frames_that_the_network_held_up_keep_their_times(stall, catching_up):
    clock, true = FrameClock(), np.arange(0, 30, 0.1)
    arrivals = np.where(true < 5, true, np.maximum(true, 5 + stall + (true - 5) / catching_up))
    times = np.array([clock.time(*pair) for pair in zip(arrivals, true, strict=True)])
    assert times == pytest.approx(true, abs=0.3)
    assert np.diff(times) == pytest.approx(0.1, abs=0.031)


@pytest.mark.parametrize("pause", [1, 3, 60])
def test_a_pause_that_the_stamps_leave_out_is_soon_made_up_for(pause):
    clock, stamps = FrameClock(), np.arange(0, 10, 0.04)
    arrivals = stamps + pause * (stamps >= 5)
    times = np.array([clock.time(*pair) for pair in zip(arrivals, stamps, strict=True)])
    assert times[stamps > 5.5] == pytest.approx(arrivals[stamps > 5.5])


def test_a_new_connection_does_not_pass_for_a_stall():
    clock = FrameClock()
    clock.time(10, 0.1)
    clock.forget_stamps()
    assert clock.time(13, 0.2) == 13


def test_frames_that_come_in_bursts_keep_their_even_pace():
    clock = FrameClock()
    times = [clock.time(index // 5 * 0.2, index * 0.04) for index in range(200)]
    assert np.diff(times[50:]) == pytest.approx(0.04, rel=0.15)


@pytest.mark.parametrize(
    "kept",
    [
        np.arange(150),
        np.arange(0, 150, 2.5).astype(int),
        np.arange(0, 150, 5),
        np.flatnonzero(np.random.default_rng(0).random(150) > 0.3),
    ],
    ids=["25", "10", "5", "lossy"],
)
def test_counts_and_speeds_do_not_depend_on_the_frame_rate(kept, frames):
    run = Run().play(frames[index] for index in kept).finish()
    assert run.totals == (1, 1)
    assert run.speed == pytest.approx(1.2 * 77 / 64, rel=0.1)  # the matrix has 64 px a metre


def resized(frame, width, height):
    luma, *colour = frame.planes
    planes = [
        cv2.resize(luma, (width, height)),
        *(cv2.resize(plane, (width // 2, height // 2)) for plane in colour),
    ]
    return replace(frame, planes=tuple(planes))


def test_a_larger_frame_in_mid_stream_keeps_tracks_and_geometry(frames, plain):
    growing = (resized(frame, 1280, 720) if frame.time > 2.5 else frame for frame in frames[::2])
    run = Run().play(growing).finish()
    assert (run.totals, len(run.of(TrajectoryMessage)), run.sensor.calibration) == ((1, 1), 2, "ok")
    assert run.dwells == pytest.approx(plain.dwells, abs=0.2)


def test_another_aspect_marks_the_floor_suspect_until_it_is_set_anew(frames):
    run = Run().play([*frames[:3], resized(frames[3], 640, 480)])
    assert run.sensor.calibration == Run(memory=run.memory).sensor.calibration == "suspect"
    assert Run("floor.aspect=1.33", memory=run.memory).sensor.calibration == "ok"


def test_a_crash_loses_no_count_and_no_occupancy(frames):
    crashed = Run("aggregate_only=true").play(frames[:78:2])
    restarted = Run(memory=crashed.memory).play([replace(frames[0], time=100)]).finish()
    assert (crashed.records, restarted.totals) == ([], (1, 0))
    assert [count.rooms for count in restarted.of(CountMessage)] == [{"shop": 1}] * 2


def test_aggregate_only_gives_counts_and_nothing_about_anyone(frames):
    run = Run("aggregate_only=true").play(frames[::2]).finish()
    assert (run.totals, {type(record) for record in run.records}) == ((1, 1), {CountMessage})


def test_time_without_a_picture_is_not_observed(frames):
    run = Run("counts.interval_s=2").play(frames[:51:2])
    for time in range(3, 9):
        run.sensor.tick(time, NOON + time * NS)
        run.sensor.lose_source()
    observed = [count.observed for count in run.finish().of(CountMessage)]
    assert observed == pytest.approx([1, 0, 0, 0, 0], abs=0.05)
    assert {path.reason for path in run.of(TrajectoryMessage)} == {"source_lost"}


def test_tracks_survive_a_new_line_and_a_bad_reload_changes_nothing(frames):
    run = Run().play(frames[:50:2])
    with pytest.raises(InputError, match="damaged model"):
        run.sensor.reconfigure(load_config(None, [f"detector.model={__file__}"]))
    run.sensor.reconfigure(
        load_config(None, ['lines=[{name = "far", start = [0.65, 0], end = [0.65, 1]}]'])
    )
    run.play(frames[50::2]).finish()
    assert sorted(path.id for path in run.of(TrajectoryMessage)) == [1, 2]
    crossings = sorted((event.line, event.direction) for event in run.of(LineEvent))
    assert crossings == [("far", "in"), ("far", "out")]


def test_nobody_is_tracked_in_a_mask(frames):
    run = Run('masks=[{name = "street", points = [[0, 0], [1, 0], [1, 0.47], [0, 0.47]]}]')
    assert run.play(frames[::2]).finish().totals == (1, 0)


@pytest.mark.parametrize("day", [(2030, 3, 30), (2030, 10, 26)], ids=["spring", "autumn"])
@pytest.mark.parametrize("reset_at", ["02:30", "00:00"])
def test_a_room_is_emptied_once_a_night_also_when_the_clocks_change(day, reset_at):
    config = load_config(
        None, [SITE[0], SITE[2].replace("03:00", reset_at), "timezone=Europe/Vienna"]
    )
    tally, resets = Tally(config, TallyMemory()), []
    noon = datetime.datetime(*day, 12, tzinfo=ZoneInfo("Europe/Vienna"))
    for minutes in range(0, 48 * 60, 10):
        now_ns = round(noon.timestamp() + 60 * minutes) * NS
        tally.add(LineEvent(line="door", direction="in", id=1), now_ns)
        tally.reset_rooms(now_ns)
        if not tally.memory.rooms["shop"]:
            resets.append(datetime.datetime.fromtimestamp(now_ns / NS, noon.tzinfo))
    assert len(resets) == 2
    assert f"{resets[1]:%H:%M}" == reset_at


@pytest.mark.parametrize(("turned_back", "ending"), [(True, "ok"), (False, "suspect")])
def test_a_moved_camera_marks_the_floor_suspect_unless_it_is_turned_back(turned_back, ending):
    scene, run = SimulatedScene([], 1, camera=Camera((320, 240), 380)), Run()

    def filmed(seconds, shift):
        for time in seconds:
            luma, *colour = scene.frame(0).planes
            noise = np.random.default_rng(time).integers(0, 3, luma.shape, np.uint8)
            yield Frame((np.roll(luma, shift, (0, 1)) + noise, *colour), time)

    run.play([*filmed(range(8), 0), *filmed(range(8, 30), 30)])
    assert (run.frames[-1].condition, run.sensor.calibration) == ("moved", "suspect")
    if not turned_back:
        run.sensor.reconfigure(load_config(None, [*SITE, "lines=[]", "rooms=[]"]))
    run.play(filmed(range(30, 36), 0 if turned_back else 30))
    assert (run.frames[-1].condition, run.sensor.calibration) == ("ok", ending)


def test_a_date_far_ahead_does_not_stop_the_nightly_reset():
    tally = Tally(load_config(None, SITE), TallyMemory())
    for days in (0, 3650, 0, 1):
        tally.add(LineEvent(line="door", direction="in", id=1), NOON)
        tally.reset_rooms(NOON + days * 86_400 * NS)
    assert tally.memory.rooms == {"shop": 0}


def test_someone_who_is_first_seen_standing_is_in_the_zone():
    scene = SimulatedScene([Walker(((1, 0, 9), (9, 0, 9)))], 4, 10)
    assert Run().play(scene.frames()).sensor.pipeline.counter.zones_now()["till"].occupancy == 1


def test_someone_in_a_mask_stays_out_of_the_background():
    scene = SimulatedScene([Walker(((3, -1, 9), (4, 0, 9), (20, 0, 9)))], 20, 7)
    run = Run('masks=[{name = "all", points = [[0, 0], [1, 0], [1, 1], [0, 1]]}]')
    assert np.mean(run.play(scene.frames()).sensor.pipeline.background()[0] < 100) < 0.0003


def test_a_reload_reads_a_model_whose_file_has_changed(tmp_path):
    (model := tmp_path / "own.npz").write_bytes((SHIPPED / "person-network.npz").read_bytes())
    sensor = Run(f"detector.model={model}").sensor
    model.write_text("junk")
    with pytest.raises(InputError, match="damaged model"):
        sensor.reconfigure(sensor.config)
