"""Where a point of the picture lies on a flat floor, in metres."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.settings import FloorSettings
from camera_daemon.types import InputError

LEAST_POINTS = 4
MOST_MISS = 0.03  # of the frame: more than a careless click and an ordinary lens can explain
THINNEST = 0.01
"""Points whose width is less than this share of their length lie on one line."""


def homogeneous(points: Array) -> Array:
    return np.column_stack([points, np.ones(len(points))])


@dataclass(frozen=True)
class Floor:
    matrix: Array
    """From fractions of the frame to metres. The last row is positive below the horizon."""

    def _project(self, points: Array) -> tuple[Array, Array]:
        mapped = np.reshape(points, (-1, 2)) @ self.matrix[:, :2].T + self.matrix[:, 2]
        nearness = np.where(mapped[:, 2:] > 1e-12, mapped[:, 2:], np.nan)
        return mapped[:, :2] / nearness, nearness

    def metres(self, points: Array) -> Array:
        """NaN at and beyond the horizon."""
        return self._project(points)[0]

    def speeds(self, points: Array, velocities: Array) -> Array:
        """Metres a second, from fractions a second."""
        metres, nearness = self._project(points)
        change = np.reshape(velocities, (-1, 2)) @ self.matrix[:, :2].T
        return np.asarray(np.hypot(*((change[:, :2] - metres * change[:, 2:]) / nearness).T))


def fit_floor(settings: FloorSettings) -> Floor | None:
    if settings.matrix is not None:
        matrix = np.reshape(settings.matrix, (3, 3)).astype(float)
        if not np.isfinite(matrix).all() or np.linalg.matrix_rank(matrix) < 3:
            raise InputError("floor.matrix is singular")
        if (matrix[2] @ [[0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1]] <= 0).all():
            matrix = -matrix  # the same mapping
        return Floor(matrix)
    if not settings.points:
        return None
    image = np.array([point.image for point in settings.points], float)
    return fit_points(image, np.array([point.metres for point in settings.points], float))


def fit_points(image: Array, metres: Array) -> Floor:
    """Refuses points that no flat floor explains, since all its metres would be wrong."""
    floor = _nearest_floor(image, metres)
    if _misses(floor, image, metres).max() <= MOST_MISS and np.isfinite(floor.metres(image)).all():
        return floor
    suspects = [
        index
        for index, rest in fits_without_each(image, metres).items()
        if np.delete(_misses(rest, image, metres), index).max() < MOST_MISS / 3
    ]
    # Among five points, leaving out any one makes the rest fit.
    culprit = f"point {suspects[0] + 1}" if len(suspects) == 1 else "their measurements and order"
    raise InputError(f"the floor points fit no flat floor; check {culprit}")


def fits_without_each(image: Array, metres: Array) -> dict[int, Floor]:
    fits = {}
    for index in range(len(image)):
        with suppress(InputError):  # the others may lie on one line
            fits[index] = _nearest_floor(np.delete(image, index, 0), np.delete(metres, index, 0))
    return fits


def _misses(floor: Floor, image: Array, metres: Array) -> Array:
    """How far from its place in the picture each point belongs."""
    inverse = np.linalg.inv(floor.matrix)
    return np.asarray(np.linalg.norm(Floor(inverse).metres(metres) - image, axis=1))


def _nearest_floor(image: Array, metres: Array) -> Floor:
    if len(image) < LEAST_POINTS:
        raise InputError(f"the floor needs {LEAST_POINTS} points or more, and has {len(image)}")
    _check_spread(image, "in the picture")
    _check_spread(metres, "in metres")
    return fit_mapping(image, metres)


def fit_mapping(image: Array, metres: Array) -> Floor:
    from_image, from_metres = _normaliser(image), _normaliser(metres)
    source, target = homogeneous(metres) @ from_metres.T, homogeneous(image) @ from_image.T
    # A point is off by a pixel or two wherever it is, so the error is measured in the picture:
    # dividing each point's equations by its depth turns the linear fit into that one.
    depth = np.ones((len(image), 1))
    for _ in range(4):
        rows = source / depth
        across = np.hstack([rows, 0 * rows, -target[:, :1] * rows])
        down = np.hstack([0 * rows, rows, -target[:, 1:2] * rows])
        equations = np.linalg.qr(np.vstack([across, down]), mode="r")  # nine rows at most
        to_image = np.linalg.svd(equations)[2][-1].reshape(3, 3)
        depth = source @ to_image[2:].T
        if depth.min() * depth.max() <= 0 or np.linalg.cond(to_image) > 1e6:
            raise InputError("the floor points fit no flat floor; are two of them swapped?")
    matrix = np.linalg.inv(from_metres) @ np.linalg.inv(to_image * depth[0]) @ from_image
    return Floor(matrix / np.linalg.norm(matrix[2]))


def _normaliser(points: Array) -> Array:
    (x, y), spread = points.mean(axis=0), points.std(axis=0).mean()
    return np.array([[1 / spread, 0, -x / spread], [0, 1 / spread, -y / spread], [0, 0, 1]])


def _are_straight(scatters: Array) -> Array:
    squared_width, squared_length = np.linalg.eigvalsh(scatters).T
    return np.asarray(squared_width <= THINNEST**2 * squared_length)


def _check_spread(points: Array, where: str) -> None:
    numbers: dict[tuple[float, ...], int] = {}
    for number, point in enumerate(map(tuple, points.tolist()), 1):
        if (first := numbers.setdefault(point, number)) != number:
            raise InputError(f"floor points {first} and {number} are the same {where}")
    centred, count = points - points.mean(axis=0), len(points)
    shares = centred[:, :, None] * centred[:, None, :]
    if _are_straight(scatter := shares.sum(axis=0)):
        raise InputError(f"the floor points are collinear {where}: all lie on one line")
    if (without_each := _are_straight(scatter - shares * count / (count - 1))).any():
        others = f"all but point {without_each.argmax() + 1}"
        raise InputError(f"the floor points are collinear {where}: {others} lie on one line")
