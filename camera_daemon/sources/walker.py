"""A jointed figure on a path over the floor, in metres."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from camera_daemon.arrays import Array

Colour = tuple[int, int, int]
"""Blue, green, red."""
BodyPoint = Array | tuple[float, ...]
"""Forward, sideways and up from the feet, in body heights."""
STRIDE = 0.85  # of the body's height, for two steps
SKIN, HAIR, SHOES = (120, 145, 190), (30, 32, 40), (28, 28, 30)


class Limb(NamedTuple):
    start: Array
    end: Array
    radius: float
    colour: Colour


@dataclass(frozen=True)
class Walker:
    waypoints: tuple[tuple[float, float, float], ...]
    """Seconds, x and y. The walker exists from the first to the last, and goes straight between."""
    shirt: Colour = (150, 70, 40)
    trousers: Colour = (60, 45, 40)
    height: float = 1.75

    def present(self, time: float) -> bool:
        return self.waypoints[0][0] <= time <= self.waypoints[-1][0]

    def position(self, time: float) -> Array:
        times, xs, ys = np.array(self.waypoints).T
        return np.array([np.interp(time, times, xs), np.interp(time, times, ys), 0])

    def limbs(self, time: float) -> list[Limb]:
        points = np.array(self.waypoints)
        legs = np.diff(points, axis=0)
        lengths = np.linalg.norm(legs[:, 1:], axis=1)
        leg = min(int(points[:, 0].searchsorted(time, "right")) - 1, len(legs) - 1)
        walked = np.interp(time, points[:, 0], np.append(0, lengths.cumsum()))
        swing = min(lengths[leg] / legs[leg, 0], 1)
        moved = np.flatnonzero(lengths[: leg + 1])
        x, y = legs[moved[-1], 1:] / lengths[moved[-1]] if len(moved) else (0, -1)
        axes = self.height * np.array([[x, y, 0], [-y, x, 0], [0, 0, 1]])
        origin, phase = self.position(time), 2 * np.pi * walked / (STRIDE * self.height)

        def limb(start: BodyPoint, end: BodyPoint, radius: float, colour: Colour) -> Limb:
            first, second = (origin + np.array(point) @ axes for point in (start, end))
            return Limb(first, second, radius * self.height, colour)

        def joint(start: Array, angle: float, length: float) -> Array:
            return np.asarray(start + length * np.array([np.sin(angle), 0, -np.cos(angle)]))

        limbs = [
            limb((0, 0, 0.84), (0, 0, 0.89), 0.028, SKIN),
            limb((0.008, 0, 0.905), (0.008, 0, 0.94), 0.045, SKIN),
            limb((-0.008, 0, 0.94), (-0.004, 0, 0.952), 0.048, HAIR),
        ]
        for side in (-1, 1):
            forward = side * swing * np.sin(phase)
            bend = swing * max(side * np.cos(phase), 0)
            hip, shoulder = np.array([0, side * 0.05, 0.5]), np.array([0, side * 0.105, 0.79])
            knee = joint(hip, 0.36 * forward + 0.15 * bend, 0.235)
            ankle = joint(knee, 0.36 * forward - 0.6 * bend, 0.235)
            elbow = joint(shoulder, -0.3 * forward, 0.17) + np.array([0, side * 0.02, 0])
            hand = joint(elbow, 0.25 - 0.35 * forward, 0.15)
            limbs += [
                limb((0, side * 0.035, 0.55), (0, side * 0.04, 0.765), 0.085, self.shirt),
                limb(hip, knee, 0.056, self.trousers),
                limb(knee, ankle, 0.041, self.trousers),
                limb(ankle, ankle + np.array([0.07, 0, -0.005]), 0.024, SHOES),
                limb(shoulder, elbow, 0.035, self.shirt),
                limb(elbow, hand, 0.024, self.shirt),
                limb(hand, joint(hand, 0.25, 0.03), 0.02, SKIN),
            ]
        return limbs
