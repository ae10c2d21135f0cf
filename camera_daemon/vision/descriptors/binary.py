"""BRIEF, ORB, BRISK and FREAK (§3.1): four patterns for one engine, on FAST keypoints.

Lengths are in pixels of a box that is scaled to 40x96. No pairs are learned. A turned keypoint is
always brighter towards +x, so a pair that lies along x says little; ORB and FREAK avoid those.
"""

from typing import NamedTuple

import numpy as np

from camera_daemon import _core
from camera_daemon.arrays import Array, Boxes
from camera_daemon.vision.descriptors.descriptor import Descriptor
from camera_daemon.vision.picture import Picture

RATIO = 0.9  # τ of eq. 4.2


class Pattern(NamedTuple):
    fields: Array
    """Rows of x, y and the radius that is averaged there."""
    pairs: Array
    """The two fields that each bit compares."""
    compass: Array
    """Rows of a field and its pull across and down, which orient a keypoint. Empty: upright."""


class Binary(Descriptor):
    def __init__(self, pattern: Pattern) -> None:
        self._core = _core.BinaryDescriptor(*pattern)

    def describe(self, picture: Picture, boxes: Boxes) -> Array:
        return self._core.describe(picture, boxes)

    def distances(self, first: Array, second: Array) -> Array:
        return self._core.distances(first, second, RATIO)

    def blend(self, old: Array, new: Array, share: float) -> Array:
        """Sets of keypoints have no mean."""
        return new


def _gaussian_pairs(squeeze: float) -> tuple[Array, Array]:
    """`squeeze` scales how far apart in x the two fields of a pair are."""
    ends = np.random.RandomState(0).normal(0, 9, (512, 2, 2))  # its stream never changes
    ends[:, 1, 0] += (1 - squeeze) * (ends[:, 0, 0] - ends[:, 1, 0])
    points = ends[(np.linalg.norm(ends, axis=2) < 21).all(1)][:256].reshape(-1, 2)
    return np.column_stack([points, np.full(512, 2)]), np.arange(512).reshape(-1, 2)


def _ring(distance: float, count: int, radius: float, turned: float = 0) -> Array:
    angles = 2 * np.pi * (np.arange(count) + turned) / count
    rows = [distance * np.cos(angles), distance * np.sin(angles), np.full(count, radius)]
    return np.column_stack(rows).round(3)


def _shortest_first(places: Array) -> Array:
    pairs = np.column_stack(np.triu_indices(len(places), 1))
    steps = places[pairs[:, 0]] - places[pairs[:, 1]]
    return pairs[np.argsort((steps * steps).sum(1).round(3), kind="stable")]


def _gradient_compass(fields: Array, pairs: Array) -> Array:
    """The sum of the pairs' gradients is linear in the fields, so it is one pull for each."""
    steps = fields[pairs[:, 0], :2] - fields[pairs[:, 1], :2]
    steps /= (steps * steps).sum(1, keepdims=True)
    pulls = np.zeros((len(fields), 2))
    np.add.at(pulls, pairs[:, 0], steps)
    np.subtract.at(pulls, pairs[:, 1], steps)
    return np.hstack([fields, pulls])


def brief() -> Pattern:
    """Upright pairs, from a Gaussian."""
    return Pattern(*_gaussian_pairs(1), np.zeros((0, 5)))


def orb() -> Pattern:
    """BRIEF, turned towards the centroid of the brightness in a disc (eq. 3.2)."""
    tiles = np.mgrid[-15:16:3, -15:16:3].reshape(2, -1).T
    tiles = tiles[np.hypot(*tiles.T) <= 15]
    return Pattern(*_gaussian_pairs(0.25), np.column_stack([tiles, np.ones(len(tiles)), tiles]))


def brisk() -> Pattern:
    """Sixty fields in rings. Short pairs give the bits, and long ones the direction."""
    rings = (0, 1, 1), (5, 10, 1), (8.5, 14, 2), (13, 15, 2), (19, 20, 3)
    fields = np.vstack([_ring(*ring) for ring in rings])
    pairs = _shortest_first(fields[:, :2])
    return Pattern(fields, pairs[:512], _gradient_compass(fields, pairs[-870:]))


def freak() -> Pattern:
    """A retina of 43 fields, which grow outwards."""
    distances = 18.5 * 0.74 ** np.arange(7)
    rings = [_ring(far, 6, far / 5, index / 2) for index, far in enumerate(distances)]
    fields = np.vstack([*rings, _ring(0, 1, 1)])
    pairs = _shortest_first(fields[:, :1])
    opposite = np.array(
        [(6 * ring + at, 6 * ring + at + 3) for ring in range(4) for at in range(3)]
    )
    return Pattern(fields, pairs[:512], _gradient_compass(fields, opposite))
