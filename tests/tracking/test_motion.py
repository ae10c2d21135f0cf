import cv2
import numpy as np
import pytest

from camera_daemon.tracking import scale_filters
from camera_daemon.tracking.motion import Axis
from camera_daemon.tracking.path import MOST_POINTS, Path
from camera_daemon.tracking.scale_filters import KalmanFilter, ParticleFilter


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


def approaching(seed, steps=40):
    """Noisy boxes, ten a second, of someone who grows by a tenth each second."""
    random = np.random.default_rng(seed)
    for step in range(steps):
        x, y = random.normal((300 + 4 * step, 200 + step), 2)
        height = 100 * np.exp(0.01 * step + random.normal(0, 0.02))
        yield x - height / 5, y - height / 2, x + height / 5, y + height / 2


def measurement(box):
    return [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2, np.log(box[3] - box[1])]


def state(motion):
    axes = motion.x, motion.y, motion.scale
    return np.array([*(axis.position for axis in axes), *(axis.velocity for axis in axes)])


@pytest.mark.parametrize("seed", range(3))
def test_the_filter_over_position_and_scale_matches_opencv_with_six_states(seed):
    first, *later = approaching(seed)
    ours, theirs = KalmanFilter(first), cv2.KalmanFilter(6, 3, 0, cv2.CV_64F)

    def variances(*spreads):
        return np.diag((np.array(spreads) * (ours.height, ours.height, 1)).ravel() ** 2)

    theirs.statePost = np.array([[*measurement(first), 0, 0, 0]]).T.copy()
    theirs.errorCovPost = variances(scale_filters.NOISE, scale_filters.FIRST_SPEEDS)
    theirs.transitionMatrix = step = np.eye(6) + 0.1 * np.eye(6, k=3)
    theirs.measurementMatrix = np.eye(3, 6)
    for box in later:
        pushes = step @ variances([0] * 3, scale_filters.ACCELERATIONS) @ step.T
        theirs.processNoiseCov = 0.1 * (pushes + variances([scale_filters.SWAY] * 3, [0] * 3))
        theirs.predict()
        ours.predict(0.1, None)
        theirs.measurementNoiseCov = variances(scale_filters.NOISE)
        ours.correct(box)
        assert state(ours) == pytest.approx(theirs.correct(np.array([measurement(box)]).T).ravel())
    assert ours.scale.velocity == pytest.approx(0.1, abs=0.02)


@pytest.mark.parametrize("shift", [None, (4, 1)])
@pytest.mark.parametrize("seed", range(3))
def test_particles_come_near_the_exact_answer_which_is_the_kalman_filter(seed, shift):
    first, *later = approaching(seed)
    exact, particles = KalmanFilter(first), ParticleFilter(first, np.random.default_rng(seed))
    for box in later:
        for motion in exact, particles:
            motion.predict(0.1, shift)
            motion.correct(box)
    assert (abs(state(particles) - state(exact)) < (1.5, 1.5, 0.015, 6, 6, 0.04)).all()
    assert particles.x.position_variance == pytest.approx(exact.x.position_variance, rel=0.4)


def test_a_long_path_stays_small_and_keeps_its_ends_and_its_middle():
    path = Path()
    for step in range(100_000):
        path.add(step / 25, (step, 0, step + 1, 1))
    assert len(path.times) == len(path.boxes) <= MOST_POINTS
    assert (path.boxes[0][0], path.boxes[-1][0]) == (0, 99_999)
    assert 0 < np.diff(path.times).min() <= np.diff(path.times).max() < 8 * 4000 / MOST_POINTS
