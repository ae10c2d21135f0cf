"""The messages on the wire. None has a field that could hold pixels or a descriptor.

Positions are fractions of the upright frame, from its top left corner.
"""

from typing import ClassVar, Literal

import msgspec

from camera_daemon.types import Box, EndReason

VERSION = 1
Point = tuple[float, float]
SourceState = Literal["running", "ended", "lost", "stopped"]


class Envelope(msgspec.Struct, kw_only=True):
    """The publisher fills in all but the time."""

    topic: ClassVar[str]
    v: int = VERSION
    sensor: str = ""
    run: str = ""
    seq: int = 0
    time_ns: int


class TrackNow(msgspec.Struct):
    id: int
    label: str
    box: Box
    foot: Point
    velocity: Point
    seen: bool


class FrameMessage(Envelope, kw_only=True):
    topic = "frame"
    tracks: list[TrackNow]


class PathPoint(msgspec.Struct):
    offset_s: float
    box: Box
    foot: Point


class TrajectoryMessage(Envelope, kw_only=True):
    topic = "trajectory"
    id: int
    label: str
    start_ns: int
    path: list[PathPoint]
    reason: EndReason
    joined: list[int]


class JoinEvent(Envelope, kw_only=True, tag_field="kind", tag="tracks_joined"):
    topic = "event"
    kept: int
    absorbed: int


class HealthMessage(Envelope, kw_only=True):
    topic = "health"
    source_state: SourceState
    simulated: bool
    frame_rate: float
    drops: int
    latency_ms: float
    config_revision: str


Event = JoinEvent
Message = FrameMessage | TrajectoryMessage | JoinEvent | HealthMessage
TOPICS: dict[str, type[Message]] = {
    kind.topic: kind for kind in (FrameMessage, TrajectoryMessage, JoinEvent, HealthMessage)
}
