"""Fits a camera to the boxes of people who walk.

How their boxes shrink with distance gives the horizon, and their mean height gives the scale
across the view. That leaves the scale into the view, which hangs on the focal length. It is
fixed by speed: people walk no faster in one direction than in another, and each keeps a pace.
No particular speed is assumed.
"""

import math
from typing import NamedTuple

import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.ops.pinhole import Pinhole
from camera_daemon.ops.walks import STEP_S, Steps

SLOWEST_WALK = 0.5  # m/s
# Standard deviations of height and of speed, as shares.
HEIGHT_SPREAD, PACE_SPREAD = 0.05, 0.10  # within one walk
BETWEEN_PEOPLE = np.array([[0.07], [0.17]])
OUTLYING = 3  # deviations
FOOT_JITTER = 0.025  # of the box's height
# No amount of data lessens these: the local mean height, and how deep a body is, seen from above.
HEIGHT_DOUBT, DEPTH_DOUBT = 0.035, 0.06
USUAL_FIELD_OF_VIEW = 65


class Hints(NamedTuple):
    person_height: float = 1.72
    """The mean of adults, in shoes."""
    field_of_view: float | None = None
    """Degrees, from left to right."""
    camera_height: float | None = None


class _Weights(NamedTuple):
    trust: Array
    between_people: Array


class CameraFit:
    """The unknowns: log focal length, tilt, roll, log elevation, and log of the usual speed."""

    def __init__(self, steps: Steps, aspect: float, hints: Hints) -> None:
        self.steps, self.aspect, self.hints = steps, aspect, hints
        self.heights = steps.boxes[..., 3] - steps.boxes[..., 1]
        angle = math.radians(hints.field_of_view or USUAL_FIELD_OF_VIEW)
        focal_length = aspect / 2 / math.tan(angle / 2)
        self.prior = np.array(
            [math.log(focal_length), 0.5, 0, math.log(hints.camera_height or 4), 0]
        )
        lens_doubt = 0.06 if hints.field_of_view else 0.6
        self.prior_spread = np.array([lens_doubt, 1, 0.05, 0.02 if hints.camera_height else 2, 2])

    def camera(self, unknowns: Array) -> Pinhole:
        focal_length, tilt, roll, elevation = unknowns[:4].tolist()
        return Pinhole(self.aspect, math.exp(focal_length), tilt, roll, math.exp(elevation))

    def places(self, unknowns: Array, lower: float = 0) -> Array:
        boxes = self.steps.boxes + lower * self.heights[..., None] * (0, 1, 0, 1)
        return self.camera(unknowns).stand(boxes, self.hints.person_height)[0]

    def misfits(self, unknowns: Array, boxes: Array) -> Array:
        """Of each step's height, and of its speed."""
        places, heights = self.camera(unknowns).stand(boxes, self.hints.person_height)
        speeds = np.linalg.norm(places[:, 2] - places[:, 0], axis=1) / STEP_S
        too_tall = np.mean(heights / (boxes[..., 3] - boxes[..., 1]), axis=1) - 1
        return np.array([too_tall, np.log(speeds + 1e-3) - unknowns[4]])

    def trust(self, unknowns: Array) -> Array:
        """One over the variance of each misfit, and less for what is no even walk."""
        places = self.places(unknowns)
        length = np.linalg.norm(places[:, 2] - places[:, 0], axis=1) + 1e-6
        jitter = np.linalg.norm(self.places(unknowns, FOOT_JITTER) - places, axis=2)[:, 1]
        bend = np.linalg.norm(places[:, 0] + places[:, 2] - 2 * places[:, 1], axis=1)
        is_even = (length > SLOWEST_WALK * STEP_S + 2 * jitter) & (bend < 0.3 * length + 3 * jitter)
        speed_variance = PACE_SPREAD**2 + 2 * (jitter / length) ** 2
        return np.array([0 * length + HEIGHT_SPREAD**-2, is_even / speed_variance])

    def _own(self, misfits: Array, trust: Array) -> tuple[Array, Array]:
        """For each step, its person's mean misfits, and the trust in those."""
        person = self.steps.person
        totals = np.array([np.bincount(person, weight)[person] for weight in trust]) + 1e-9
        sums = np.array([np.bincount(person, weighed)[person] for weighed in trust * misfits])
        return sums / totals, totals

    def weights(self, unknowns: Array) -> _Weights:
        """A half-hidden box counts for little, and so does a child or a runner."""
        misfits, trust = self.misfits(unknowns, self.steps.boxes), self.trust(unknowns)
        own, totals = self._own(misfits, trust)
        trust /= (1 + trust * (misfits - own) ** 2 / OUTLYING**2) ** 2
        oddness = 1 + own**2 / (BETWEEN_PEOPLE**2 + 1 / totals) / OUTLYING**2
        return _Weights(trust / oddness**2, BETWEEN_PEOPLE * oddness)

    def residuals(self, unknowns: Array, weights: _Weights, boxes: Array) -> Array:
        """Scaled to be independent: what the steps of one person share counts only once."""
        misfits = self.misfits(unknowns, boxes)
        own, totals = self._own(misfits, weights.trust)
        misfits -= own * (1 - (1 + totals * weights.between_people**2) ** -0.5)
        return np.append(
            np.sqrt(weights.trust) * misfits, (unknowns - self.prior) / self.prior_spread
        )

    def first_guess(self) -> Array:
        guesses = [
            np.array([self.prior[0], tilt, 0, elevation, 0])
            for tilt in np.radians(np.arange(0, 75, 5))
            for elevation in np.log(np.geomspace(1.2, 30, 14))
        ]
        some = self.steps.boxes[:: len(self.steps.boxes) // 200 + 1]
        costs = [np.log1p((self.misfits(guess, some)[0] / 0.1) ** 2).sum() for guess in guesses]
        return guesses[np.argmin(costs)]

    def slopes(self, unknowns: Array, weights: _Weights, boxes: Array) -> Array:
        nudges = 1e-5 * np.eye(len(unknowns) + 1, len(unknowns))
        *nudged, here = (self.residuals(unknowns + nudge, weights, boxes) for nudge in nudges)
        return np.asarray((np.array(nudged) - here) / 1e-5)

    def solve(self) -> tuple[Array, Array]:
        """The unknowns and their covariance, by Gauss-Newton with outliers weighed down.

        Jitter changes a step's direction along with its length, which would pass for evidence.
        So directions are taken from the neighbouring steps, as instrumental variables.
        """
        unknowns, boxes, neighbours = self.first_guess(), self.steps.boxes, self.steps.neighbours()
        for _ in range(40):
            weights = self.weights(unknowns)
            instruments = self.slopes(unknowns, weights, neighbours)
            gain = np.linalg.solve(
                instruments @ self.slopes(unknowns, weights, boxes).T, instruments
            )
            change = gain @ self.residuals(unknowns, weights, boxes)
            unknowns = unknowns - change / max(np.abs(change).max() / 0.2, 1)
            if np.abs(change).max() < 1e-4:
                break
        return unknowns, gain @ gain.T

    def doubt(self, unknowns: Array, covariance: Array) -> float:
        def log_scales(guess: Array) -> Array:
            """Across the view and into it, where people walked."""
            camera, boxes = self.camera(guess), self.steps.boxes[:, 1]
            shifted = boxes + 1e-4 * np.array([[0, 0, 0, 0], [1, 0, 1, 0], [0, 1, 0, 1]])[:, None]
            places = camera.stand(shifted, self.hints.person_height)[0]
            return np.asarray(np.log(np.linalg.norm(places[1:] - places[0], axis=2) + 1e-12))

        ways = np.linalg.cholesky(covariance).T
        variance = sum((log_scales(unknowns + way) - log_scales(unknowns)) ** 2 for way in ways)
        of_the_fit = math.sqrt(np.median(variance, axis=1).max())
        return 2 * math.hypot(of_the_fit, HEIGHT_DOUBT, DEPTH_DOUBT * math.sin(unknowns[1]))
