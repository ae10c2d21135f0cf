"""Dulai's two filters (§5.2): constant velocity in position and in scale, with one model of noise.

Scale is the logarithm of the height. The box keeps the mean shape of its detections.
"""

import math
from abc import ABC, abstractmethod

import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.tracking.motion import (
    ACCELERATION,
    CENTRE_NOISE,
    FIRST_SPEED,
    SIZE_NOISE,
    SWAY,
    Axis,
    Motion,
)
from camera_daemon.types import Box

Triple = tuple[float, float, float]
"""Across and down, in heights; then scale."""
NOISE: Triple = (*CENTRE_NOISE, SIZE_NOISE[1])
FIRST_SPEEDS: Triple = (FIRST_SPEED, FIRST_SPEED / 2, 0.1)
ACCELERATIONS: Triple = (*ACCELERATION, 0.03)
SHAPE_GAIN = 0.2
PARTICLES = 300


class ScaleFilter(Motion, ABC):
    def __init__(self, box: Box) -> None:
        super().__init__(box)
        self.scale = Axis(math.log(self.height), NOISE[2], FIRST_SPEEDS[2])
        self._axes = self.x, self.y, self.scale
        self._shape = self.width / self.height

    @abstractmethod
    def _advance(self, seconds: float, velocity: list[float], noise: float) -> None:
        """`velocity` is what the optical flow measured across and down, or empty."""

    @abstractmethod
    def _measure(self, place: Triple, noise: Triple) -> None: ...

    def predict(
        self, seconds: float, shift: tuple[float, float] | None, trust: float = 1.0
    ) -> None:
        velocity = [pixels / seconds for pixels in shift or ()]
        self._advance(seconds, velocity, self._flow_noise(seconds, trust))
        self._take_scale()

    def correct(self, box: Box, doubt: float = 1.0) -> None:
        left, top, right, bottom = box
        place = (left + right) / 2, (top + bottom) / 2, math.log(bottom - top)
        self._measure(place, self._in_pixels(NOISE, doubt))
        self._shape += SHAPE_GAIN * ((right - left) / (bottom - top) - self._shape)
        self._take_scale()

    def _in_pixels(self, values: Triple, factor: float = 1.0) -> Triple:
        return (
            factor * values[0] * self.height,
            factor * values[1] * self.height,
            factor * values[2],
        )

    def _take_scale(self) -> None:
        self.height = math.exp(min(max(self.scale.position, 0), 9))  # 1 to 8100 px, after any pause
        self.width, self.height_variance = self._shape * self.height, self.scale.position_variance
        self._place_box()


class KalmanFilter(ScaleFilter):
    """All noise is diagonal, so the six states fall apart into three pairs."""

    def _advance(self, seconds: float, velocity: list[float], noise: float) -> None:
        for axis, acceleration in zip(self._axes, self._in_pixels(ACCELERATIONS), strict=True):
            axis.velocity_variance += acceleration**2 * seconds
        for axis, measured in zip(self._axes, velocity, strict=False):
            axis.measure_velocity(measured, noise)
        for axis, sway in zip(self._axes, self._in_pixels((SWAY, SWAY, SWAY)), strict=True):
            axis.advance(seconds, sway)

    def _measure(self, place: Triple, noise: Triple) -> None:
        for axis, position, spread in zip(self._axes, place, noise, strict=True):
            axis.measure_position(position, spread)


class ParticleFilter(ScaleFilter):
    """Sampling and importance resampling. Each of the three pairs has a cloud of its own."""

    def __init__(self, box: Box, random: np.random.Generator) -> None:
        super().__init__(box)
        self._random = random
        start = np.array([[axis.position] for axis in self._axes])
        self._positions = start + self._scatter(NOISE)
        self._velocities = self._scatter(FIRST_SPEEDS)

    def _scatter(self, spreads: Triple, factor: float = 1.0) -> Array:
        pixels = np.array(self._in_pixels(spreads, factor))[:, None]
        return np.asarray(pixels * self._random.standard_normal((3, PARTICLES)))

    def _advance(self, seconds: float, velocity: list[float], noise: float) -> None:
        self._velocities += self._scatter(ACCELERATIONS, seconds**0.5)
        if velocity:
            errors = np.zeros((3, PARTICLES))
            errors[:2] = (self._velocities[:2] - np.array(velocity)[:, None]) / noise
            self._resample(errors)
        self._positions += seconds * self._velocities
        self._positions += self._scatter((SWAY, SWAY, SWAY), seconds**0.5)
        self._summarise()

    def _measure(self, place: Triple, noise: Triple) -> None:
        self._resample((self._positions - np.array(place)[:, None]) / np.array(noise)[:, None])
        self._summarise()

    def _resample(self, errors: Array) -> None:
        """Systematically, and all clouds at once: cloud k covers the span from k to k + 1."""
        surprise = errors**2 / 2
        totals = np.exp(surprise.min(1, keepdims=True) - surprise).cumsum(1)
        edges = totals / totals[:, -1:] + np.arange(3)[:, None]
        marks = (np.arange(3 * PARTICLES) + self._random.uniform(0.001, 0.999)) / PARTICLES
        chosen = edges.ravel().searchsorted(marks).reshape(3, PARTICLES)
        self._positions = self._positions.take(chosen)
        self._velocities = self._velocities.take(chosen)

    def _summarise(self) -> None:
        estimates = np.array(
            [self._positions.mean(1), self._positions.var(1), self._velocities.mean(1)]
        )
        for axis, estimate in zip(self._axes, estimates.T.tolist(), strict=True):
            axis.position, axis.position_variance, axis.velocity = estimate
