"""How tall a person looks at each place."""

import math

import numpy as np

from camera_daemon._core import HeightPlane
from camera_daemon.arrays import Array
from camera_daemon.scene.grid import CELLS, cell_of
from camera_daemon.types import Box

SPREAD = 0.09  # of people's heights and their boxes, as a share of the height
FOOT_NOISE = 0.05
MOST_WEIGHT = 1.0  # one place never counts for more, however long something stands there
SAMPLE_WEIGHT = 0.35
FOLLOWING = 0.05
FADING = 0.99
# Height = a * column + b * row of the feet + c. The row's factor is a person's height over the
# camera's: near 0 from a mast, near 1 at eye level, and more from lower down.
PRIOR_MEAN = np.array([0.0, 0.5, 0.2])
PRIOR_PRECISION = np.diag(1 / np.array([0.05, 1.0, 2.0]) ** 2)
SLOPES = np.geomspace(0.05, 3, 12)  # row factors to start a fit from
REWEIGHTINGS = 5


class Heights:
    """A plane through the heights seen at each cell of a grid. All in fractions of the frame."""

    def __init__(self, samples: Array | None = None) -> None:
        self.samples = np.zeros((CELLS, 4)) if samples is None else samples
        """Per cell: the mean foot point and height, and their weight."""
        self._take(PRIOR_MEAN, np.linalg.inv(PRIOR_PRECISION))
        self.fit()

    def _take(self, factors: Array, covariance: Array) -> None:
        self._slope = float(factors[1])
        # From a low camera, a small error in the feet's row is a large one in height.
        self._spread = math.hypot(SPREAD, FOOT_NOISE * self._slope)
        self.plane = HeightPlane(factors.tolist(), covariance.tolist(), self._spread)

    def add(self, box: Box) -> None:
        x, y = (box[0] + box[2]) / 2, box[3]
        sample = self.samples[cell_of(x, y)]
        share = (
            FOLLOWING
            if sample[3] >= 0.9 * MOST_WEIGHT
            else SAMPLE_WEIGHT / (sample[3] + SAMPLE_WEIGHT)
        )
        sample[:3] += share * ((x, y, box[3] - box[1]) - sample[:3])
        sample[3] = min(sample[3] + SAMPLE_WEIGHT, MOST_WEIGHT)

    def fade(self) -> None:
        """Old samples give way, so that a camera that was moved learns its new view."""
        self.samples[:, 3] *= FADING
        self.samples[self.samples[:, 3] < 0.01] = 0

    def fit(self) -> None:
        """Starts from the plane that most samples agree with, so early mistakes are outvoted."""
        x, y, heights, weights = self.samples[self.samples[:, 3] > 0].T
        if not len(x):
            return
        terms, noise = np.column_stack([x - 0.5, y - 0.5, np.ones(len(x))]), self._spread * heights
        anchors = slice(None, None, len(x) // 12 + 1)
        slopes = np.append(SLOPES, self._slope)[:, None, None]
        guesses = (heights[anchors, None] + slopes * (y - y[anchors, None])).reshape(-1, len(x))
        expected = guesses[(1 / (1 + ((guesses - heights) / noise) ** 2) @ weights).argmax()]
        for _ in range(REWEIGHTINGS):
            trust = weights / (1 + ((expected - heights) / noise / 2.5) ** 2) ** 2 / noise**2
            covariance = np.linalg.inv(terms.T * trust @ terms + PRIOR_PRECISION)
            factors = covariance @ (terms.T @ (trust * heights) + PRIOR_PRECISION @ PRIOR_MEAN)
            expected = terms @ factors
        self._take(factors, covariance)
