"""Follows one given box by mean shift, without a detector."""

from camera_daemon._core import MeanShift, Scale
from camera_daemon.arrays import Frame
from camera_daemon.boxes import share_in_view
from camera_daemon.types import Box
from camera_daemon.vision.picture import new_picture, working_size

MOST_PIXELS = 1920 * 1080
VELOCITY_GAIN = 0.3
LEAST_LIKENESS, LEAST_LIKENESS_AT_EDGE = 0.3, 0.5
HIDDEN_S = 1.0  # enough to pass behind a pole or another person
LEAST_IN_VIEW = 0.5  # of what was in view at the start
EDGE = 0.25  # widths


class Follower:
    """Boxes are in fractions of the frame."""

    def __init__(self, frame: Frame, box: Box, scale: str = "adaptive") -> None:
        self._size = width, height = working_size(frame, MOST_PIXELS)
        self._picture = new_picture(width, height)
        self._picture.load(frame.planes, frame.full_range)
        self._box = box[0] * width, box[1] * height, box[2] * width, box[3] * height
        self._target, self._scale = MeanShift(), Scale[scale]
        self._target.start(self._picture, self._box)
        self._time = self._last_seen = frame.time
        self._velocity = 0.0, 0.0
        self._least_in_view = LEAST_IN_VIEW * self._in_view(self._box)

    def step(self, frame: Frame) -> Box | None:
        """None once the target is lost."""
        self._picture.load(frame.planes, frame.full_range)
        seconds, self._time = frame.time - self._time, frame.time
        (left, top, right, bottom), (across, down) = self._box, self._velocity
        x, y = across * seconds, down * seconds
        guess = left + x, top + y, right + x, bottom + y
        if bottom - top < 1 or not self._in_view(guess):
            return None
        found, likeness = self._target.find(self._picture, guess, self._scale)
        if likeness >= LEAST_LIKENESS:
            self._target.learn()
            self._box, self._last_seen = found, frame.time
            gain = VELOCITY_GAIN / seconds / 2
            self._velocity = (
                across + gain * (found[0] + found[2] - guess[0] - guess[2]),
                down + gain * (found[1] + found[3] - guess[1] - guess[3]),
            )
        else:
            self._box = guess
        if frame.time - self._last_seen > HIDDEN_S or self._has_left(likeness):
            return None
        (left, top, right, bottom), (width, height) = self._box, self._size
        return left / width, top / height, right / width, bottom / height

    def _has_left(self, likeness: float) -> bool:
        (left, top, right, bottom), (width, height) = self._box, self._size
        at_edge = min(left, top, width - right, height - bottom) < EDGE * (right - left)
        return self._in_view(self._box) < self._least_in_view or (
            at_edge and likeness < LEAST_LIKENESS_AT_EDGE
        )

    def _in_view(self, box: Box) -> float:
        return share_in_view(box, *self._size)
