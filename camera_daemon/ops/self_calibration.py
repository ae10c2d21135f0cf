"""Estimates the floor from people who walk over it, or says why their walks cannot tell."""

import math
from dataclasses import dataclass

import numpy as np

from camera_daemon.ops.camera_fit import CameraFit, Hints
from camera_daemon.ops.pinhole import Pinhole
from camera_daemon.ops.walks import STEP_S, Steps
from camera_daemon.scene.floor import Floor, fit_mapping
from camera_daemon.types import InputError

LEAST_PEOPLE, LEAST_STEPS = 5, 30
MOST_DOUBT, MOST_HEIGHT_MISFIT = 0.25, 0.12
STEEPEST = 60  # degrees: beyond it a box shows a body's depth more than its height


@dataclass(frozen=True)
class Estimate:
    floor: Floor
    camera: Pinhole
    doubt: float
    """The share by which distances may be off, in the worse direction, 19 times in 20."""
    people: int
    median_speed: float


def estimate_floor(steps: Steps, aspect: float, hints: Hints) -> Estimate:
    people = len(set(steps.person.tolist()))
    if people < LEAST_PEOPLE or len(steps.person) < LEAST_STEPS:
        raise InputError(
            f"too few people walked in full view: {people}, for {STEP_S * len(steps.person):.0f} s"
            f" in all; it takes {LEAST_PEOPLE} and {STEP_S * LEAST_STEPS:.0f} s at the least"
        )
    fit = CameraFit(steps, aspect, hints)
    unknowns, covariance = fit.solve()
    doubt, even = fit.doubt(unknowns, covariance), fit.trust(unknowns)[1] > 0
    if even.sum() < LEAST_STEPS / 2:
        raise InputError("the camera is too low, or too few walk evenly; measure floor points")
    if np.median(np.abs(fit.misfits(unknowns, steps.boxes)[0])) > MOST_HEIGHT_MISFIT:
        raise InputError("people's sizes fit no flat floor; if the camera was moved, give --from")
    if math.degrees(unknowns[1]) > STEEPEST:
        raise InputError("the camera looks down too steeply to see heights; measure floor points")
    if not doubt <= MOST_DOUBT:
        hint = "" if hints.field_of_view else "give --field-of-view, "
        raise InputError(
            f"these walks fix distances only to within {doubt:.0%}; {hint}"
            "wait for people who walk in other directions, or measure floor points"
        )
    boxes, places = steps.boxes[even], fit.places(unknowns)[even]
    feet = np.stack([(boxes[..., 0] + boxes[..., 2]) / 2, boxes[..., 3]], axis=-1)
    floor = fit_mapping(feet.reshape(-1, 2), places.reshape(-1, 2))
    speed = np.median(np.linalg.norm(places[:, 2] - places[:, 0], axis=1)) / STEP_S
    return Estimate(floor, fit.camera(unknowns), doubt, people, float(speed))
