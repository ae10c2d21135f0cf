import cv2
import numpy as np
import pytest

from camera_daemon.tracking.motion import Axis
from camera_daemon.tracking.path import MOST_POINTS, Path


@pytest.mark.parametrize("seed", range(5))
def test_the_filter_matches_opencv(seed):
    random, axis, theirs = (
        np.random.default_rng(seed),
        Axis(3, 2, 5),
        cv2.KalmanFilter(2, 1, 0, cv2.CV_64F),
    )
    theirs.statePost, theirs.errorCovPost = np.array([[3.0], [0]]), np.diag([4.0, 25])
    for _ in range(40):
        seconds, sway, noise = random.uniform(0.05, 2, 3)
        axis.advance(seconds, sway)
        theirs.transitionMatrix = np.array([[1, seconds], [0, 1]])
        theirs.processNoiseCov = np.diag([sway**2 * seconds, 0])
        theirs.predict()
        value, which = random.normal(0, 10), random.integers(2)
        (axis.measure_position, axis.measure_velocity)[which](value, noise)
        theirs.measurementMatrix, theirs.measurementNoiseCov = (
            np.eye(2)[which, None],
            np.array([[noise**2]]),
        )
        assert [axis.position, axis.velocity] == pytest.approx(
            theirs.correct(np.array([[value]])).ravel()
        )


def test_a_long_path_stays_small_and_keeps_its_ends_and_its_middle():
    path = Path()
    for step in range(100_000):
        path.add(step / 25, (step, 0, step + 1, 1))
    assert len(path.times) == len(path.boxes) <= MOST_POINTS
    assert (path.boxes[0][0], path.boxes[-1][0]) == (0, 99_999)
    assert 0 < np.diff(path.times).min() <= np.diff(path.times).max() < 8 * 4000 / MOST_POINTS
