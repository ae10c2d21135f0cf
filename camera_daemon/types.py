"""The values that pass between the stages."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Pixels = NDArray[np.uint8]
Planes = tuple[Pixels, Pixels, Pixels]
Box = tuple[float, float, float, float]
"""Left, top, right, bottom. A pixel's centre is at +0.5."""
Boxes = NDArray[np.float64]
"""One box a row."""
EndReason = Literal["left", "lost", "never_moved", "source_ended", "source_lost", "stopped"]

LONGEST_SIDE = 8192


class InputError(Exception):
    """Something the user gave cannot be used. The text is one line: what, and why."""


@dataclass(frozen=True, slots=True)
class Frame:
    planes: Planes
    """Y, U and V, upright."""
    time: float
    """Seconds on the source's clock; it always increases."""
    pixel_aspect: float = 1.0

    @property
    def size(self) -> tuple[int, int]:
        height, width = self.planes[0].shape
        return width, height


class Sighting(NamedTuple):
    """A confirmed track at one frame, in fractions of the frame."""

    id: int
    box: Box
    velocity: tuple[float, float]
    seen: bool


class Trajectory(NamedTuple):
    """A finished track: the times at which it was seen, and its boxes then, in fractions."""

    id: int
    times: list[float]
    boxes: list[Box]
    reason: EndReason
    joined: list[int]


class Join(NamedTuple):
    """The track that was published as `absorbed` goes on as `kept`."""

    kept: int
    absorbed: int


@dataclass(slots=True)
class Outcome:
    """What one frame brought."""

    sightings: list[Sighting] = field(default_factory=list)
    finished: list[Trajectory] = field(default_factory=list)
    joins: list[Join] = field(default_factory=list)
