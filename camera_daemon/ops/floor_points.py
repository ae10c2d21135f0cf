"""Measured floor points: reading them, and how well a flat floor fits them."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.ops.sheets import Row, read_sheet
from camera_daemon.scene.floor import LEAST_POINTS, Floor, fit_points
from camera_daemon.settings import FloorPoint, FloorSettings
from camera_daemon.types import InputError

COLUMNS = ("image_x", "image_y", "x_m", "y_m")
MOST_MISS = 0.03  # of the frame: more than a careless click and an ordinary lens can explain


@dataclass(frozen=True)
class PointFit:
    floor: Floor
    errors_m: list[float]
    """Of each point. Empty for four, which any floor fits exactly."""
    unseen_error: float | None
    """The median error of a point that is left out of the fit."""


def _point(row: Row, size: tuple[int, int] | None) -> dict[str, list[float]]:
    image = []
    for column, side in zip(COLUMNS[:2], size or (1, 1), strict=True):
        image.append(row.number(column) / side)
        if not 0 <= image[-1] <= 1:
            hint = "" if size else "; for pixels, give --size"
            raise row.fault(column, f"is not between 0 and {side}{hint}")
    return {"image": image, "metres": [row.number(column) for column in COLUMNS[2:]]}


def read_points(path: Path, size: tuple[int, int] | None) -> tuple[FloorPoint, ...]:
    """In pixels of `size`, or else in fractions of the frame."""
    rows = read_sheet(path, COLUMNS)
    if size and all(row.number(column) <= 1 for row in rows for column in COLUMNS[:2]):
        raise InputError(f"{path}: holds fractions of the frame, not pixels; leave out --size")
    try:
        points = [_point(row, size) for row in rows]
        return msgspec.convert({"points": points}, FloorSettings).points
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {error}") from None


def _misses(floor: Floor, image: Array, metres: Array) -> Array:
    """How far from its place in the picture each point belongs."""
    inverse = np.linalg.inv(floor.matrix)
    return np.asarray(np.linalg.norm(Floor(inverse).metres(metres) - image, axis=1))


def _culprit(image: Array, metres: Array, without: dict[int, Floor]) -> str:
    """Among five points, leaving out any one makes the rest fit."""
    suspects = [
        index
        for index, floor in without.items()
        if np.delete(_misses(floor, image, metres), index).max() < MOST_MISS / 3
    ]
    return f"point {suspects[0] + 1}" if len(suspects) == 1 else "their measurements and order"


def check_points(points: tuple[FloorPoint, ...]) -> PointFit:
    image = np.array([point.image for point in points], float)
    metres = np.array([point.metres for point in points], float)
    floor = fit_points(image, metres)
    if len(points) == LEAST_POINTS:
        return PointFit(floor, [], None)
    without = {}
    for index in range(len(points)):
        with suppress(InputError):  # the others may lie on one line
            without[index] = fit_points(np.delete(image, index, 0), np.delete(metres, index, 0))
    errors = np.linalg.norm(floor.metres(image) - metres, axis=1)
    if not (_misses(floor, image, metres).max() <= MOST_MISS and np.isfinite(errors).all()):
        culprit = _culprit(image, metres, without)
        raise InputError(f"the floor points fit no flat floor; check {culprit}")
    unseen = [np.linalg.norm(fit.metres(image[at]) - metres[at]) for at, fit in without.items()]
    median = float(np.median(unseen)) if unseen else np.nan
    return PointFit(floor, errors.round(3).tolist(), median if np.isfinite(median) else None)
