"""What the page shows of a floor: each point's error, and a grid of metres to judge it by."""

import math

import msgspec
import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.ops.floor_points import check_points
from camera_daemon.scene.floor import Floor, fit_floor
from camera_daemon.settings import FloorSettings

MOST_GRID_LINES = 24
CENTRE = np.array([[0.5, 0.5]])


class FloorView(msgspec.Struct):
    errors_m: list[float]
    """Empty for four points, which any floor fits exactly."""
    grid: list[list[list[float]]]
    spacing_m: float


def floor_view(settings: FloorSettings) -> FloorView | None:
    if not (floor := fit_floor(settings)):
        return None
    errors: list[float] = []
    known = floor.metres(np.array([[0.1, 0.95], [0.9, 0.95], [0.1, 0.5], [0.9, 0.5]]))
    if settings.matrix is None:
        known = np.array([point.metres for point in settings.points])
        errors = check_points(settings.points).errors_m
    known = known[np.isfinite(known[:, 0])]
    return FloorView(errors, *_grid(floor, known)) if len(known) else None


def _grid(floor: Floor, known: Array) -> tuple[list[list[list[float]]], float]:
    extent = float(np.ptp(known, axis=0).max())
    spacing = 10 ** math.ceil(math.log10(max(extent / MOST_GRID_LINES, 1)))
    xs, ys = (
        np.arange(math.floor(low / spacing) - 1, math.ceil(high / spacing) + 2) * spacing
        for low, high in zip(known.min(axis=0), known.max(axis=0), strict=True)
    )
    nodes = np.stack(np.meshgrid(xs, ys), axis=-1)
    places = Floor(np.linalg.inv(floor.matrix)).metres(nodes).reshape(nodes.shape).round(4)
    in_front = (row[np.isfinite(row[:, 0])] for row in (*places, *places.swapaxes(0, 1)))
    return [row[[0, -1]].tolist() for row in in_front if len(row) > 1], spacing


def tilt_degrees(floor: Floor, aspect: float) -> float | None:
    """At the picture's centre, a circle on the floor is flattened by the sine of the tilt."""
    step = 1e-4
    places = floor.metres(CENTRE + np.array([[0, 0], [step / aspect, 0], [0, step]]))
    if not np.isfinite(places).all():
        return None
    longest, shortest = np.linalg.svd(places[1:] - places[0], compute_uv=False)
    return math.degrees(math.asin(shortest / longest))
