"""Whether the camera can see. It compares small pictures, which stay in memory."""

import zlib
from collections import deque

import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.types import Condition
from camera_daemon.vision.picture import Picture

PERIOD_S = 1.0
HOLD_S: dict[Condition, float] = {
    "ok": 2, "dark": 1, "covered": 6, "frozen": 18, "defocused": 12, "moved": 15
}  # fmt: skip
NEW_VIEW_S = 600.0  # a camera that stays moved is taken to be meant so
SETTLING_CHECKS = 3
REFERENCE_MEMORY = 120  # checks

WIDEST_THUMBNAIL = 128
BLACK, DARK_LEVEL, LIT_SHARE = 16, 36, 0.05
FLAT_DETAIL, COVERED_DETAIL = 0.012, 0.3  # absolute, and as a share of the usual
BLURRED = 0.7  # of the usual sharpness
SAME_VIEW = 7.0  # standard deviations of chance; a dense crowd leaves 14, another view under 6
CLEARLY_SAME = 0.8  # plain correlation
NOISY = 0.3  # of the pixels changing each second: the encoder lets the sensor's noise through
VARIANT_CHECKS = 3
STIR, STIRRED = 25, 0.002  # grey levels, and a share of the pixels


def _edges(image: Array, step: int = 1) -> Array:
    corner = image[:-step, :-step]
    return np.asarray(abs(image[step:, :-step] - corner) + abs(image[:-step, step:] - corner))


def _has_shifted(before: Array, after: Array) -> bool:
    """Phase correlation keeps its peak while any part of the scene is in view, as in a crowd."""
    before, after = before - before.mean(), after - after.mean()
    if np.vdot(before, after) > CLEARLY_SAME * np.sqrt(
        np.vdot(before, before) * np.vdot(after, after)
    ):
        return False  # the usual case, at a tenth of the cost
    window = np.outer(*(np.hanning(side) for side in before.shape)) ** 0.5
    first, second = (np.fft.rfft2(window * edges) for edges in (before, after))
    product = first * second.conj()
    match = np.fft.irfft2(product / (abs(product) + 1e-9), before.shape)
    in_place = np.roll(match, (1, 1), (0, 1))[:3, :3].max()  # a pole may sway by a pixel
    return bool(in_place * np.sqrt(before.size) < SAME_VIEW)


class _Look:
    """What is compared. Detail is relative to brightness, so that the light may change."""

    def __init__(self, picture: Picture) -> None:
        octave = 0
        while picture.width >> octave > WIDEST_THUMBNAIL and picture.height >> octave > 16:
            octave += 1
        thumbnail = picture.luma(octave).astype(np.float32)
        self.is_dark = bool(np.mean(thumbnail > DARK_LEVEL) < LIT_SHARE)
        self.edges = _edges(thumbnail) / max(float(thumbnail.mean()) - BLACK, 8)
        self.detail = float(np.minimum(self.edges, 0.3).mean())  # a caption is no view
        finer = picture.luma(max(octave - 2, 0))
        self.fingerprint = zlib.crc32(finer.tobytes())
        self.rows = rows = finer[::4].astype(np.float32)
        self.restlessness = 0.0
        near, far = rows[:, 1:] - rows[:, :-1], rows[:, 4:] - rows[:, :-4]
        # Third powers listen to real edges, not to noise.
        self.sharpness = float(
            np.cbrt((abs(near) * near * near).sum() / ((abs(far) * far * far).sum() + 1))
        )

    def learn(self, look: "_Look", rate: float) -> None:
        self.edges += rate * (look.edges - self.edges)
        self.detail += rate * (look.detail - self.detail)
        self.sharpness += rate * (look.sharpness - self.sharpness)
        self.restlessness += rate * (float(np.mean(look.rows != self.rows)) - self.restlessness)
        self.rows = look.rows


class ConditionMonitor:
    def __init__(self) -> None:
        self.condition: Condition = "ok"
        self.views = 0
        """Goes up when a new view is taken as the right one."""
        self._suspected: Condition = "ok"
        self._since = self._due = self._entered = 0.0
        self._fingerprints: deque[int] = deque(maxlen=120)
        self._usual: _Look | None = None
        self._rows: Array = np.zeros(0)
        self._learned, self._new_pictures = 0, VARIANT_CHECKS

    def accept_view(self) -> None:
        self._usual = None
        self.views += 1

    def watch(self, time: float, picture: Picture) -> None:
        if time < self._due:
            return
        suspected = self._judge(_Look(picture))
        # A picture that wavers between two faults is still not in order.
        wavers = self.condition == "ok" and "ok" not in (suspected, self._suspected)
        if (suspected != self._suspected and not wavers) or time > self._due + 5 * PERIOD_S:
            self._since = time
        self._suspected, self._due = suspected, time + PERIOD_S
        if suspected != self.condition and time - self._since >= HOLD_S[suspected]:
            self.condition, self._entered = suspected, time
        if suspected == self.condition == "moved" and time - self._entered > NEW_VIEW_S:
            self.accept_view()

    def _judge(self, look: _Look) -> Condition:
        usual = self._usual if self._usual and self._usual.rows.shape == look.rows.shape else None
        is_frozen = self._is_frozen(look, usual)
        if look.is_dark:
            return "dark"
        if look.detail < (COVERED_DETAIL * usual.detail if usual else FLAT_DETAIL):
            return "covered"
        if is_frozen:
            return "frozen"
        if not usual:
            self._usual, self._learned = look, 1
            return "ok"
        if self._learned >= SETTLING_CHECKS:
            if look.sharpness < BLURRED * usual.sharpness:
                return "defocused"
            if _has_shifted(usual.edges, look.edges):
                return "moved"
        self._learned = min(self._learned + 1, REFERENCE_MEMORY)
        usual.learn(look, 1 / self._learned)
        return "ok"

    def _is_frozen(self, look: _Look, usual: _Look | None) -> bool:
        """Noise never repeats. An encoder gives a frozen picture a few variants, but so does a
        thrifty one a still scene; so new variants are excused only where noise used to show."""
        self._new_pictures = 0 if look.fingerprint in self._fingerprints else self._new_pictures + 1
        self._fingerprints.append(look.fingerprint)
        before, self._rows = self._rows, look.rows
        if before.shape == look.rows.shape and np.mean(abs(look.rows - before) > STIR) > STIRRED:
            return False  # a recording in a loop repeats too
        return self._new_pictures <= (VARIANT_CHECKS if usual and usual.restlessness > NOISY else 0)
