"""The trackers, on scripted detections."""

import numpy as np
import pytest
from helpers import boxes, trajectories

from camera_daemon._core import DctDescriptor
from camera_daemon.config import load_config
from camera_daemon.outcome import Join
from camera_daemon.tracking.methods import new_tracker
from camera_daemon.tracking.tracker import Evidence
from camera_daemon.vision.appearance import Appearance

RED, BLUE, FLOOR = np.eye(3, DctDescriptor.LENGTH)
RATE = 10
NEAREST = ["tracker.method=nearest", "tracker.largest_distance=0.4"]
SETUPS = {
    "default": [],
    "slr": ["preset=slr"],
    "kalman": NEAREST,
    "particle": [*NEAREST, "tracker.filter=particle"],
}


class Stage:
    def __init__(self, preset, *settings, exits=False):
        settings = load_config(None, [*SETUPS[preset], *(f"tracker.{s}" for s in settings)]).tracker
        self.tracker = new_tracker(settings, 1000, 500, Appearance(settings), lambda box: exits)
        self.outcomes = []

    def step(self, *people, under_tracks=FLOOR, foreground=0.5, looked=True):
        """A person is x, the row of the feet, a look and a score. Returns what is published."""
        self.tracker.predict(len(self.outcomes) / RATE, {})
        count = len(self.tracker.tracks)
        evidence = Evidence(
            boxes(*[(x - 20, feet - 100, x + 20, feet) for x, feet, _, _ in people]),
            np.array([person[3] for person in people]),
            np.array([person[2] for person in people]).reshape(-1, len(FLOOR)),
            np.full(len(people), foreground),
            np.tile(under_tracks, (count, 1)),
            np.full(count, looked),
        )
        self.outcomes.append(self.tracker.update(evidence))
        return {sighting.id: sighting for sighting in self.outcomes[-1].sightings}

    def walk(self, steps=20, look=RED):
        """Rightwards at 5 px a step, to x = 200."""
        for step in range(steps):
            shown = self.step((200 - 5 * (steps - 1 - step), 300, look, 0.9))
        return shown


@pytest.fixture(params=SETUPS)
def preset(request):
    return request.param


def test_a_walker_gets_one_id_a_velocity_and_a_trajectory(preset):
    stage = Stage(preset)
    assert stage.walk()[1].velocity == pytest.approx((0.05, 0), abs=0.005)
    for _ in range(120):
        shown = stage.step()
    [trajectory] = trajectories(stage.outcomes)
    assert (shown, trajectory.id, trajectory.reason) == ({}, 1, "lost")
    assert trajectory.times == pytest.approx(np.arange(20) / RATE)
    [start] = [start for outcome in stage.outcomes for start in outcome.started]
    assert start[:3] == (1, 0, pytest.approx((0.085, 0.4, 0.125, 0.6)))
    moved = [sighting.moved for outcome in stage.outcomes for sighting in outcome.sightings]
    assert (moved[0], moved[-1]) == (False, True)


def test_frames_without_a_look_are_no_misses(preset):
    stage = Stage(preset, "rejoin=false")
    stage.walk()
    for step in range(1, 16):
        [sighting] = stage.step(looked=False).values()
        assert not sighting.seen
        assert sighting.box[0] == pytest.approx((180 + 5 * step) / 1000, abs=0.01)
    assert stage.step((280, 300, RED, 0.9))[1].seen


def test_a_track_is_confirmed_although_most_frames_get_no_look(preset):
    stage = Stage(preset)
    for step in range(37):
        shown = stage.step(looked=False) if step % 6 else stage.step((100 + step, 300, RED, 0.9))
    assert list(shown) == [1]


def test_a_track_that_is_never_looked_at_ends(preset):
    stage = Stage(preset)
    stage.walk()
    for _ in range(110):
        stage.step(looked=False)
    assert [trajectory.id for trajectory in trajectories(stage.outcomes)] == [1]


@pytest.mark.parametrize(("looked", "kept"), [(True, False), (False, True)])
def test_nearest_without_patience_ends_a_track_at_its_first_miss(looked, kept):
    stage = Stage("kalman", "keep_lost_s=0")
    stage.walk()
    assert bool(stage.step(looked=looked)) == bool(stage.tracker.tracks) == kept


@pytest.mark.parametrize(("jump", "seen"), [(35, True), (45, False)])
def test_nearest_matches_only_within_the_largest_distance(jump, seen):
    stage = Stage("kalman")
    stage.walk()
    assert stage.step((205 + jump, 300, RED, 0.9))[1].seen == seen


def test_nearest_takes_the_closest_pair_first():
    stage = Stage("kalman", "verification=false")
    for _ in range(5):
        stage.step((100, 300, RED, 0.9), (130, 300, RED, 0.9))
    shown = stage.step((120, 300, RED, 0.9), (160, 300, RED, 0.9))  # both could be matched
    assert (shown[1].seen, shown[2].seen) == (False, True)
    assert shown[2].box[0] < 0.11


def test_a_stray_detection_is_never_published(preset):
    stage = Stage(preset)
    for _ in range(RATE + 1):
        stage.step()
    stage.step((500, 300, RED, 0.8))
    assert not any(stage.step() for _ in range(30))
    assert trajectories(stage.outcomes) == stage.tracker.tracks == []


def test_weak_detections_extend_a_track_but_start_none(preset):
    stage = Stage(preset)
    stage.walk()
    weak = 0.55 if preset == "slr" else 0.45
    for step in range(1, 20):
        shown = stage.step((200 + 5 * step, 300, RED, weak), (700, 300, BLUE, weak))
    assert [(track, sighting.seen) for track, sighting in shown.items()] == [(1, True)]


@pytest.mark.parametrize(("verification", "follows_the_look"), [("true", True), ("false", False)])
def test_appearance_decides_between_two_candidates(preset, verification, follows_the_look):
    stage = Stage(preset, f"verification={verification}")
    stage.walk()
    shown = stage.step((202, 300, BLUE, 0.9), (211, 300, RED, 0.9))
    assert (shown[1].box[0] > 0.185) == follows_the_look


@pytest.mark.parametrize(("rejoin", "track"), [("true", 1), ("false", 2)])
def test_someone_who_comes_back_elsewhere_keeps_their_id(preset, rejoin, track):
    stage = Stage(preset, f"rejoin={rejoin}")
    stage.walk()
    for _ in range(25):
        stage.step()
    for _ in range(5):
        shown = stage.step((90, 300, RED, 0.9))  # they turned behind something
    assert list(shown) == [track]


def test_a_stranger_does_not_inherit_a_lost_id(preset):
    stage = Stage(preset)
    stage.walk()
    for _ in range(25):
        stage.step()
    for _ in range(5):
        shown = stage.step((215, 300, BLUE, 0.9))
    assert list(shown) == [2]


@pytest.mark.parametrize(
    ("under", "verification", "kept"),
    [(RED, "true", True), (BLUE, "true", False), (RED, "false", False)],
)
def test_slr_takes_a_prediction_that_looks_right_as_a_detection(under, verification, kept):
    stage = Stage("slr", f"verification={verification}")
    stage.walk()
    for _ in range(10):
        shown = stage.step(under_tracks=under + 0.1 * (RED + BLUE + FLOOR))
    assert bool(shown) == kept
    assert (stage.tracker.tracks[0].descriptor == RED).all()


@pytest.mark.parametrize(
    ("score", "steps", "replaced"), [(0.9, 1, True), (0.55, 1, False), (0.55, 12, True)]
)
def test_slr_replaces_a_descriptor_that_is_old_or_outdone(score, steps, replaced):
    stage = Stage("slr")
    stage.walk()
    for step in range(1, steps + 1):
        stage.step((200 + 5 * step, 300, 1.3 * RED, score))
    assert (stage.tracker.tracks[0].descriptor[0] == 1.3) == replaced


def test_slr_closes_a_track_when_most_of_it_is_interpolated():
    stage = Stage("slr")
    stage.walk(steps=4)
    while stage.tracker.tracks:
        stage.step()
    assert len(stage.outcomes) == 21  # 17 of 21 is the first share over 0.8


def test_a_hidden_person_coasts_and_does_not_learn_the_occluder():
    stage = Stage("default")
    for step in range(40):
        x, front = 100 + 5 * step, (250, 310, BLUE, 0.9)
        behind = [] if abs(x - 250) < 16 else [(x, 300, BLUE if abs(x - 250) < 26 else RED, 0.9)]
        shown = stage.step(*behind, front, under_tracks=BLUE)
        if step > 2:
            assert sorted(shown) == [1, 2]
            assert shown[1].box[0] == pytest.approx((x - 20) / 1000, abs=0.004)
    assert (stage.tracker.tracks[0].descriptor == RED).all()


def test_a_published_track_that_turns_out_to_be_a_lost_one_is_joined():
    stage = Stage("default")
    stage.walk()
    for _ in range(25):
        stage.step()
    for step in range(9):
        shown = stage.step((215, 300, BLUE if step < 2 else RED, 0.9))
    assert list(shown) == [1]
    assert [join for outcome in stage.outcomes for join in outcome.joins] == [Join(1, 2)]
    [trajectory] = stage.tracker.finish("stopped").finished
    assert (trajectory.joined, trajectory.times[0], len(trajectory.times)) == ([2], 0, 29)


@pytest.mark.parametrize(("exits", "reason"), [(True, "left"), (False, "lost")])
def test_a_track_does_not_coast_through_a_known_exit(exits, reason):
    stage = Stage("default", exits=exits)
    stage.walk()
    assert bool(stage.step()) != exits
    for _ in range(60):
        stage.step()
    assert trajectories(stage.outcomes)[0].reason == reason


def test_someone_who_walked_in_may_stand_for_long_but_a_dummy_is_given_up():
    stage = Stage("default")
    stage.walk()
    for _ in range(605 * RATE):
        shown = stage.step((200, 300, RED, 0.9), (700, 300, BLUE, 0.95), foreground=0)
    [dummy] = trajectories(stage.outcomes)
    assert (1 in shown, dummy.id, dummy.reason) == (True, 2, "never_moved")
