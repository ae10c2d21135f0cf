import copy

import numpy as np
import pytest
from helpers import boxes

from camera_daemon._core import HeightPlane
from camera_daemon.outcome import Trajectory
from camera_daemon.scene.model import SceneModel
from camera_daemon.service.scene_store import load_scene, save_scene, scene_path
from camera_daemon.settings import Config
from camera_daemon.sources.simulated import Camera

CAMERAS = {
    "mast": Camera(elevation=8, tilt=30),
    "eye level": Camera(elevation=1.6, tilt=0),
    "knee level": Camera(elevation=0.7, tilt=-3),
}


def people(camera, random, count, height=1.72):
    floor = np.column_stack(
        [random.uniform(-3, 3, count), random.uniform(9, 20, count), np.zeros(count)]
    )
    tops = floor + np.outer(random.normal(height, 0.06, count), (0, 0, 1))
    feet, heads = (camera.project(points)[0] / camera.size for points in (floor, tops))
    return np.column_stack([feet[:, 0] - 0.02, heads[:, 1], feet[:, 0] + 0.02, feet[:, 1]])


def rescored(scene, found, foreground=0.5):
    return scene.rescore(found, np.full(len(found), 0.8), np.full(len(found), foreground))


def teach(scene, camera, random, times):
    for time in times:
        scene.learn_heights(time, people(camera, random, 3), np.full(3, 0.9))


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize("seed", range(4))
def test_heights_are_learned_in_seconds_despite_early_mistakes(camera, seed):
    scene, camera, random = SceneModel(), CAMERAS[camera], np.random.default_rng(seed)
    assert rescored(scene, people(camera, random, 50, height=0.7)).min() > 0.6
    for time in (0, 0.1, 0.2):
        scene.learn_heights(
            time, boxes((0.1, 0.1, 0.12, 0.17), (0.7, 0.8, 0.72, 0.86)), np.full(2, 0.9)
        )
    teach(scene, camera, random, np.arange(0.3, 4, 0.1))
    assert rescored(scene, people(camera, random, 50)).min() > 0.7
    assert rescored(scene, people(camera, random, 50, height=0.7)).max() < 0.5


@pytest.mark.parametrize("seed", range(3))
def test_surprise_has_unit_spread_over_the_planes_and_people_that_the_model_expects(seed):
    random, count = np.random.default_rng(seed), 20_000
    factors, mixing = np.array([0.05, 0.3, 0.4]), random.normal(0, 0.01, (3, 3))
    plane = HeightPlane(factors, mixing @ mixing.T, 0.02)
    x, y = random.uniform(0, 1, (2, count))
    true = random.multivariate_normal(factors, mixing @ mixing.T, count).T
    height = (true[0] * (x - 0.5) + true[1] * (y - 0.5) + true[2]) * random.normal(1, 0.02, count)
    surprise = plane.surprise(np.column_stack([x - 0.1, y - height, x + 0.1, y]))
    assert (surprise.mean(), surprise.std()) == pytest.approx((0, 1), abs=0.03)


def test_a_copy_of_the_scene_stays_as_it_was():
    scene, random = SceneModel(), np.random.default_rng(0)
    teach(scene, CAMERAS["mast"], random, np.arange(0, 3, 0.1))
    found = people(CAMERAS["mast"], random, 9)
    copied, before = copy.deepcopy(scene), rescored(scene, found)
    teach(scene, CAMERAS["knee level"], random, np.arange(3, 30, 0.1))
    assert rescored(copied, found).tolist() == before.tolist() != rescored(scene, found).tolist()


def test_a_moved_camera_learns_its_new_view():
    scene, random = SceneModel(), np.random.default_rng(0)
    teach(scene, CAMERAS["mast"], random, np.arange(0, 300, 0.5))
    teach(scene, CAMERAS["eye level"], random, np.arange(300, 1200, 0.5))
    assert rescored(scene, people(CAMERAS["eye level"], random, 50)).min() > 0.7


def test_a_fixture_is_ignored_until_something_moves_there():
    scene, dummy = SceneModel(), (0.5, 0.3, 0.55, 0.6)
    scene.learn_ends([Trajectory(1, [0], [dummy], "never_moved", [])])
    found = boxes(dummy, (0.1, 0.3, 0.15, 0.6))
    assert rescored(scene, found, foreground=0) == pytest.approx([0, 0.7], abs=0.1)
    assert rescored(scene, found, foreground=0.5) == pytest.approx([0.7, 0.7], abs=0.1)


def test_a_door_is_where_most_walkers_vanish():
    scene, way = SceneModel(), [(x, 0.3, x + 0.04, 0.6) for x in np.linspace(0.1, 0.5, 20)]
    for count in range(6):
        assert scene.traffic.is_exit(way[-1]) == (count > 3)
        scene.learn_ends([Trajectory(count, list(range(20)), way, "lost", [])])
    assert not scene.traffic.is_exit(way[10])


def test_the_scene_survives_a_restart(tmp_path):
    scene, random = SceneModel(), np.random.default_rng(0)
    teach(scene, CAMERAS["mast"], random, np.arange(0, 9, 0.1))
    way = [tuple(box) for box in people(CAMERAS["mast"], random, 9)]
    scene.learn_ends(
        [Trajectory(1, [0], way[:1], "never_moved", []), Trajectory(2, [0] * 9, way, "left", [])]
    )
    save_scene(config := Config(state_dir=str(tmp_path)), scene)
    again, probes = (
        load_scene(config),
        np.vstack([way, people(CAMERAS["mast"], random, 9, 1.2)]),
    )
    assert rescored(again, probes, 0) == pytest.approx(rescored(scene, probes, 0), abs=0.02)
    assert (again.traffic.counts == scene.traffic.counts).all()


@pytest.mark.parametrize(
    "text", ["", "{", '{"version": 2}', '{"version": 1, "heights": [[0, 0, 0, 1]]}']
)
def test_a_damaged_scene_is_set_aside(text, tmp_path):
    scene_path(config := Config(state_dir=str(tmp_path))).write_text(text)
    assert not load_scene(config).heights.samples.any()
    assert scene_path(config).with_suffix(".damaged").read_text() == text
