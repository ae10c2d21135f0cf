"""Whether the camera can see. It compares small pictures, which stay in memory."""

import zlib
from collections import deque

import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.types import Condition
from camera_daemon.vision.picture import Picture

PERIOD_S = 1.0
HOLD_S: dict[Condition, float] = {
    "ok": 2, "dark": 1, "covered": 6, "frozen": 20, "defocused": 12, "moved": 15
}  # fmt: skip
NEW_VIEW_S = 600.0  # a camera that stays moved is taken to be meant so
SETTLING_CHECKS = 3
REFERENCE_MEMORY, RECENT_MEMORY = 120, 4  # checks

WIDEST_THUMBNAIL = 128
BLACK, DARK_LEVEL, LIT_SHARE = 16, 36, 0.05
FLAT_DETAIL, COVERED_DETAIL = 0.012, 0.3  # absolute, and as a share of the usual
BLURRED = 0.62  # of the usual sharpness
SAME_VIEW, OTHER_PLACE = 0.04, 1.5  # the match in place; and how much better one elsewhere must be
NUDGE = 2  # thumbnail pixels: a pole sways


def _edges(image: Array, step: int = 1) -> Array:
    corner = image[:-step, :-step]
    return np.asarray(abs(image[step:, :-step] - corner) + abs(image[:-step, step:] - corner))


def _has_shifted(before: Array, after: Array) -> bool:
    """Phase correlation keeps its peak while any part of the scene is in view, as in a crowd."""
    window = np.outer(*(np.hanning(side) for side in before.shape)) ** 0.5
    first, second = (np.fft.rfft2(window * (edges - edges.mean())) for edges in (before, after))
    product = first * second.conj()
    match = np.fft.irfft2(product / (abs(product) + 1e-9), before.shape)
    around = np.roll(match, (NUDGE - 1, NUDGE - 1), (0, 1))[: 2 * NUDGE - 1, : 2 * NUDGE - 1].max()
    return bool(around < SAME_VIEW or match.max() > OTHER_PLACE * around)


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
        rows = finer[::4].astype(np.float32)
        near, far = rows[:, 1:] - rows[:, :-1], rows[:, 4:] - rows[:, :-4]
        # Third powers listen to real edges, not to noise.
        self.sharpness = float(
            np.cbrt((abs(near) * near * near).sum() / ((abs(far) * far * far).sum() + 1))
        )


class ConditionMonitor:
    def __init__(self) -> None:
        self.condition: Condition = "ok"
        self._suspected: Condition = "ok"
        self._since = self._due = 0.0
        self._fingerprints: deque[int] = deque(maxlen=120)
        self._usual: _Look | None = None
        self._recent_edges: Array = np.zeros(0)
        self._learned = 0

    def accept_view(self) -> None:
        self._usual = None

    def watch(self, time: float, picture: Picture) -> None:
        if time < self._due:
            return
        suspected = self._judge(_Look(picture))
        if suspected != self._suspected or time > self._due + 5 * PERIOD_S:
            self._suspected, self._since = suspected, time
        self._due = time + PERIOD_S
        if time - self._since >= HOLD_S[suspected]:
            self.condition = suspected
        if self.condition == "moved" and time - self._since > NEW_VIEW_S:
            self.accept_view()

    def _judge(self, look: _Look) -> Condition:
        # An encoder gives a frozen picture a cycle of variants. Noise never repeats.
        is_repeat = look.fingerprint in self._fingerprints
        self._fingerprints.append(look.fingerprint)
        usual = self._usual if self._usual and self._usual.edges.shape == look.edges.shape else None
        if look.is_dark:
            return "dark"
        if look.detail < (COVERED_DETAIL * usual.detail if usual else FLAT_DETAIL):
            return "covered"
        if is_repeat:
            return "frozen"
        if not usual:
            self._usual, self._recent_edges, self._learned = look, look.edges.copy(), 1
            return "ok"
        if self._learned >= SETTLING_CHECKS and look.sharpness < BLURRED * usual.sharpness:
            return "defocused"
        self._recent_edges += (look.edges - self._recent_edges) / RECENT_MEMORY
        if self._learned >= SETTLING_CHECKS and _has_shifted(usual.edges, self._recent_edges):
            return "moved"
        self._learned = min(self._learned + 1, REFERENCE_MEMORY)
        usual.edges += (look.edges - usual.edges) / self._learned
        usual.detail += (look.detail - usual.detail) / self._learned
        usual.sharpness += (look.sharpness - usual.sharpness) / self._learned
        return "ok"
