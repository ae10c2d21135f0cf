import numpy as np
import pytest

from camera_daemon.scene.floor import fit_floor, fit_points
from camera_daemon.settings import FloorPoint, FloorSettings
from camera_daemon.sources.simulated import Camera
from camera_daemon.types import InputError

SQUARE = np.array([(-2, 6), (2, 6), (2, 12), (-2, 12)], float)


def seen(camera, metres):
    return camera.project(np.column_stack([metres, np.zeros(len(metres))]))[0] / camera.size


@pytest.mark.parametrize("seed", range(10))
def test_any_camera_and_any_axes_give_true_places_and_speeds(seed):
    random = np.random.default_rng(seed)
    camera = Camera((640, 480), *random.uniform((300, 2, 5), (1500, 10, 80)))
    turn, origin = np.linalg.qr(random.normal(size=(2, 2)))[0], random.uniform(-9e4, 9e4, 2)
    floor = fit_points(seen(camera, SQUARE), SQUARE @ turn + origin)
    places, moves = random.uniform((-5, 3), (5, 30), (20, 2)), random.normal(size=(20, 2))
    feet = seen(camera, places)
    assert floor.metres(feet) == pytest.approx(places @ turn + origin, abs=1e-4)
    velocities = (seen(camera, places + 1e-6 * moves) - feet) / 1e-6
    assert floor.speeds(feet, velocities) == pytest.approx(np.hypot(*moves.T), rel=1e-3)


def test_nothing_stands_beyond_the_horizon():
    floor = fit_points(seen(Camera(tilt=5), SQUARE), SQUARE)
    points = np.array([(0.5, 0.3), (0.5, 0.4)])
    assert np.isnan(floor.metres(points)).tolist() == [[True, True], [False, False]]
    assert np.isnan(floor.speeds(points, points)).tolist() == [True, False]
    assert floor.metres(np.zeros((0, 2))).shape == (0, 2)


@pytest.mark.parametrize(
    ("metres", "cause"),
    [
        (SQUARE[:3], "needs 4 points or more"),
        (SQUARE[[0, 1, 2, 1]], "points 2 and 4 are the same in metres"),
        ([(0, 0), (1, 1), (2, 2), (3, 3)], "collinear in metres: all lie"),
        ([(0, 0), (1, 0), (5, 5), (3, 0.001)], "all but point 3"),
        (SQUARE[[0, 1, 3, 2]], "swapped"),
    ],
)
def test_points_that_fix_no_floor_are_refused(metres, cause):
    with pytest.raises(InputError, match=cause):
        fit_points(seen(Camera(), SQUARE)[: len(metres)], np.array(metres, float))


def test_a_matrix_is_used_as_it_is():
    assert fit_floor(FloorSettings()) is None
    floor = fit_floor(FloorSettings(matrix=(-8, 0, 0, 0, -6, 0, 0, 0, -1)))
    assert floor.metres(np.array([(0.5, 0.5)])).tolist() == [[4, 3]]
    with pytest.raises(InputError, match="singular"):
        fit_floor(FloorSettings(matrix=(1, 2, 3, 2, 4, 6, 0, 0, 1)))


def test_a_mistyped_point_gives_no_floor():
    places = np.vstack([SQUARE[:4], [(0.5, 9.3), (-1.2, 7.4), (1.4, 11.8)]])
    typed = places + np.array([(0, 0)] * 5 + [(2, 0), (0, 0)])
    points = map(FloorPoint, seen(Camera(), places).tolist(), typed.tolist())
    with pytest.raises(InputError, match="check point 6"):
        fit_floor(FloorSettings(points=tuple(points)))
