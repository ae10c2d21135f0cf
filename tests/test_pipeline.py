"""Behaviour on the simulated scene."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import PRESETS, boxes, track, trajectories

from camera_daemon.arrays import Frame
from camera_daemon.boxes import overlaps
from camera_daemon.config import load_config
from camera_daemon.pipeline import Pipeline
from camera_daemon.sources.simulated import Camera, SimulatedScene
from camera_daemon.sources.walker import Walker
from camera_daemon.vision.network import Network

RED = (50, 50, 170)


def ids_by_walker(scene, outcomes):
    ids = {}
    for index, outcome in enumerate(outcomes[:-1]):
        found = boxes(*[sighting.box for sighting in outcome.sightings]) * np.tile(
            scene.camera.size, 2
        )
        for walker, box in scene.truth(index / scene.rate).items():
            matches = np.flatnonzero(overlaps(boxes(box), found)[0] > 0.5)
            if len(matches) == 1:
                ids.setdefault(walker, []).append(outcome.sightings[matches[0]].id)
    return ids


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("rate", [7, 25])
def test_two_who_cross_keep_their_ids(preset, rate):
    scene = SimulatedScene(
        [Walker(((0, -2.5, 9), (4, 2.5, 9))), Walker(((0, 2.5, 10), (4, -2.5, 10)), RED)], 4, rate
    )
    outcomes = track(scene.frames(), f"preset={preset}")
    ids = ids_by_walker(scene, outcomes)
    assert ids[1][0] == ids[1][-1] != ids[2][0] == ids[2][-1]
    assert len(trajectories(outcomes)) == 2


@pytest.mark.parametrize("preset", PRESETS)
def test_someone_who_stands_is_kept_and_leaves_no_ghost(preset):
    scene = SimulatedScene([Walker(((0, -3, 9), (3, 0, 9), (43, 0, 9), (47, 5, 9)))], 50, 5)
    outcomes = track(scene.frames(), f"preset={preset}")
    assert all(len(outcome.sightings) == 1 for outcome in outcomes[15:215])
    assert outcomes[-2].sightings == []
    assert len(trajectories(outcomes)) == 1


@pytest.mark.parametrize("preset", PRESETS)
def test_the_tracks_do_not_depend_on_when_the_clock_began(preset):
    walkers = [Walker(((0, x, y), (3, -x, y))) for x, y in ((-2.5, 9), (2.5, 10), (1, 13))]
    frames = list(SimulatedScene(walkers, 3, 25).frames())

    def sightings(start):
        later = [replace(frame, time=start + frame.time) for frame in frames]
        return [outcome.sightings for outcome in track(later, f"preset={preset}")]

    assert any(from_zero := sightings(0))
    assert sightings(0.13) == sightings(31_557_600.7) == from_zero


def test_someone_who_never_moves_is_found_from_a_cold_start():
    scene = SimulatedScene([Walker(((0, 1, 8), (9, 1, 8)))], 1.5, 10)
    assert len(ids_by_walker(scene, track(scene.frames()))[1]) >= 10


def test_a_camera_at_eye_level_follows_someone_who_comes_close():
    scene = SimulatedScene(
        [Walker(((0, 1.5, 16), (9, -0.3, 4)))], 9, 10, Camera(elevation=1.6, tilt=2)
    )
    ids = ids_by_walker(scene, track(scene.frames()))[1]
    assert len(set(ids)) == 1
    assert len(ids) > 75


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("size", [(1, 1), (17, 15), (4000, 3), (5, 900)])
def test_frames_of_any_shape_hold_nobody(preset, size):
    random = np.random.default_rng(0)
    frames = [
        Frame(tuple(random.integers(0, 256, (3, *size[::-1]), np.uint8)), time / 10)
        for time in range(5)
    ]
    assert trajectories(track(frames, f"preset={preset}")) == []


def test_a_crowd_does_not_raise_the_work_above_the_budget(monkeypatch):
    work, detect = [], Network.detect

    def counted(network, *arguments):
        result = detect(network, *arguments)
        work.append(network.work / 1e6)
        return result

    monkeypatch.setattr(Network, "detect", counted)
    walkers = [
        Walker(((0, x, y), (3, x + 2, y))) for x in np.arange(-3.5, 2, 1.1) for y in (8, 11, 15)
    ]
    outcomes = track(SimulatedScene(walkers, 3, 10).frames(), "network.budget=50")
    assert 50 <= max(work[5:]) < 50 + 20  # the last look may run over
    assert len(outcomes[-2].sightings) >= 13


def test_an_empty_scene_is_still_swept_but_seldom(monkeypatch):
    detect, times, swept = Network.detect, [], []

    def noting(network, picture, background, looks, *limits):
        swept.extend(times[-1:] if len(looks) else [])
        return detect(network, picture, background, looks, *limits)

    monkeypatch.setattr(Network, "detect", noting)
    pipeline = Pipeline(load_config())
    for frame in SimulatedScene([], 10, 10).frames():
        times.append(frame.time)
        pipeline.step(frame)
    assert 7 <= sum(time > 3 for time in swept) <= 10


def test_an_empty_scene_rests_and_still_notices_someone_at_once():
    scene, stages = SimulatedScene([Walker(((6, -3, 9), (9, 1, 9)))], 7, 25), []
    pipeline, looked = Pipeline(load_config(), stages.append), []
    for frame in scene.frames():
        pipeline.step(frame)
        looked.append(bool(stages))
        stages.clear()
    [walker] = pipeline.finish("stopped").finished
    assert sum(looked[75:150]) < 15
    assert all(looked[157:])
    assert walker.times[0] < 6.4
