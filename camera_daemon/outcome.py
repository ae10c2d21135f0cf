"""What the pipeline makes of a frame. Boxes are in fractions of the frame."""

from dataclasses import dataclass, field
from typing import NamedTuple

from camera_daemon.messages import Event
from camera_daemon.types import Box, EndReason


class Sighting(NamedTuple):
    """A confirmed track at one frame."""

    id: int
    box: Box
    velocity: tuple[float, float]
    seen: bool
    moved: bool
    """False while it could be a dummy."""


class Start(NamedTuple):
    """Where and when a track was first seen, which is before it was confirmed."""

    id: int
    time: float
    box: Box
    arrived: bool = False
    """True if it was not there before, and so is no dummy even if it now stands still."""


class Trajectory(NamedTuple):
    """A finished track: the times at which it was seen, and its boxes then."""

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
    sightings: list[Sighting] = field(default_factory=list)
    started: list[Start] = field(default_factory=list)
    finished: list[Trajectory] = field(default_factory=list)
    joins: list[Join] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    """At lines and zones. They have no time yet."""
