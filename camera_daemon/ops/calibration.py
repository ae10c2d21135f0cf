"""The two ways to calibrate the floor, each with the settings to save and how good they are."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from camera_daemon.ops.camera_fit import Hints
from camera_daemon.ops.config_file import ConfigFile, Saved
from camera_daemon.ops.floor_points import check_points
from camera_daemon.ops.self_calibration import estimate_floor
from camera_daemon.ops.walks import Walk, steps_of
from camera_daemon.settings import FloorPoint, FloorSettings


@dataclass(frozen=True)
class Calibration:
    settings: FloorSettings
    figures: dict[str, Any]
    account: list[str]
    """The figures in words."""

    def save(self, path: Path, state_dir: str | None) -> Saved:
        """In place of the floor that the file has."""
        file, floor = ConfigFile(path, state_dir), msgspec.structs.asdict(self.settings)
        changes = {f"floor.{key}": value or None for key, value in floor.items()}
        return file.edit(changes)


def from_points(points: tuple[FloorPoint, ...], aspect: float | None) -> Calibration:
    fit = check_points(points)
    errors = fit.errors_m
    figures = {
        "method": "points",
        "errors_m": errors or None,
        "median_error_m": round(float(np.median(errors)), 3) if errors else None,
        "left_out_error_m": fit.unseen_error and round(fit.unseen_error, 3),
        "matrix": fit.floor.matrix.ravel().tolist(),
    }
    account = [f"The floor is fitted to {len(points)} points."]
    for number, (point, error) in enumerate(zip(points, errors, strict=False), 1):
        x, y = point.metres
        account.append(f"  point {number}, at {x:g}, {y:g} m, is off by {error:.2f} m")
    if errors:
        account.append(f"The median error is {figures['median_error_m']:.2f} m.")
    else:
        account.append("Four points always fit exactly, so the error is unknown. Measure six.")
    if fit.unseen_error is not None:
        account.append(f"A point left out of the fit is typically off by {fit.unseen_error:.2f} m.")
    settings = FloorSettings(points=points, aspect=aspect and round(aspect, 4))
    return Calibration(settings, figures, account)


def from_walks(walks: Iterable[Walk], aspect: float, hints: Hints) -> Calibration:
    estimate = estimate_floor(steps_of(walks), aspect, hints)
    camera = estimate.camera
    matrix = tuple(float(f"{value:.7g}") for value in estimate.floor.matrix.flat)
    figures = {
        "method": "people",
        "people": estimate.people,
        "uncertainty": round(estimate.doubt, 3),
        "camera_height_m": round(camera.elevation, 2),
        "tilt_deg": round(math.degrees(camera.tilt), 1),
        "roll_deg": round(math.degrees(camera.roll), 1),
        "field_of_view_deg": round(math.degrees(camera.field_of_view), 1),
        "median_speed_m_s": round(estimate.median_speed, 2),
        "matrix": matrix,
    }
    account = [
        f"The floor is estimated from {estimate.people} people, taken to be"
        f" {hints.person_height:g} m tall on average.",
        f"The camera is {camera.elevation:.1f} m high, looks {figures['tilt_deg']:.0f} degrees down"
        f" and sees {figures['field_of_view_deg']:.0f} degrees across.",
        f"People walk at {estimate.median_speed:.2f} m/s.",
        f"Distances and speeds should be right to within {estimate.doubt:.0%}.",
    ]
    return Calibration(FloorSettings(matrix=matrix, aspect=round(aspect, 4)), figures, account)
