"""Measured floor points: reading them, and how well a flat floor fits them."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from camera_daemon.ops.sheets import Row, read_sheet
from camera_daemon.scene.floor import LEAST_POINTS, Floor, fit_points, fits_without_each
from camera_daemon.settings import FloorPoint, FloorSettings
from camera_daemon.types import InputError

COLUMNS = ("image_x", "image_y", "x_m", "y_m")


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


def check_points(points: tuple[FloorPoint, ...]) -> PointFit:
    image = np.array([point.image for point in points], float)
    metres = np.array([point.metres for point in points], float)
    floor = fit_points(image, metres)
    if len(points) == LEAST_POINTS:
        return PointFit(floor, [], None)
    errors = np.linalg.norm(floor.metres(image) - metres, axis=1)
    without = fits_without_each(image, metres)
    unseen = [np.linalg.norm(fit.metres(image[at]) - metres[at]) for at, fit in without.items()]
    median = float(np.median(unseen)) if unseen else np.nan
    return PointFit(floor, errors.round(3).tolist(), median if np.isfinite(median) else None)
