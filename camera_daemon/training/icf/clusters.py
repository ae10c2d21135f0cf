"""Groups examples by how a classifier's trees respond to them, and evens out classifiers."""

import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.vision.icf import Trees

STARTS, MOST_STEPS = 20, 100


def _settle(points: Array, centres: Array, hamming: bool) -> tuple[float, Array]:
    """The cost, less a constant, and each point's cluster."""
    clusters = np.full(len(points), -1)
    for _ in range(MOST_STEPS):
        distances = (centres**2).sum(1) - 2 * points @ centres.T
        before, clusters = clusters, distances.argmin(1)
        if (clusters == before).all():
            break
        members = (clusters == np.arange(len(centres))[:, None]).astype(np.float32)
        centres = members @ points / np.maximum(members.sum(1, keepdims=True), 1)
        if hamming:  # between rows of 1 and -1, the squared distance is four times Hamming's
            centres = np.where(centres < 0, np.float32(-1), np.float32(1))
    return float(distances.min(1).sum()), clusters


def k_means(responses: Array, count: int, distance: str, random: np.random.Generator) -> Array:
    """The cluster of each row, from the best of several starts."""
    hamming = distance == "hamming"
    points = (np.where(responses < 0, -1, 1) if hamming else responses).astype(np.float32)
    starts = (points[random.choice(len(points), count, replace=False)] for _ in range(STARTS))
    return min((_settle(points, start, hamming) for start in starts), key=lambda run: run[0])[1]


def calibrated(classifiers: list[Trees]) -> list[Trees]:
    """Scales each so that its weights add up to the largest such sum."""
    sums = [max(abs(trees.leaves[:, 0]).sum(), 1) for trees in classifiers]
    return [
        trees._replace(
            leaves=np.rint(trees.leaves * (max(sums) / own)).clip(-4096, 4096).astype(int)
        )
        for trees, own in zip(classifiers, sums, strict=True)
    ]
