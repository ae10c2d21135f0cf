"""The messages on the wire. None has a field that could hold pixels or a descriptor.

Positions are fractions of the upright frame, from its top left corner.
"""

from typing import Any, ClassVar, Literal

import msgspec

from camera_daemon.types import Box, Condition, EndReason, Point

VERSION = 1
SourceState = Literal["connecting", "running", "lost", "ended", "stopped"]
DWELL_EDGES_S = (2, 5, 10, 20, 30, 60, 120, 300, 600, 1200)
"""Between the bins of `dwell_bins`."""


class Envelope(msgspec.Struct, kw_only=True):
    """The daemon fills these in on the way out."""

    topic: ClassVar[str]
    v: int = VERSION
    sensor: str = ""
    run: str = ""
    seq: int = 0
    time_ns: int = 0


class TrackNow(msgspec.Struct, omit_defaults=True, gc=False):
    id: int
    label: str
    box: Box
    foot: Point
    velocity: Point
    seen: bool
    position_m: Point | None = None
    speed_m_s: float | None = None


class FrameMessage(Envelope, kw_only=True):
    topic = "frame"
    condition: Condition
    tracks: list[TrackNow]


class PathPoint(msgspec.Struct, omit_defaults=True, gc=False):
    offset_s: float
    box: Box
    foot: Point
    position_m: Point | None = None


class TrajectoryMessage(Envelope, kw_only=True):
    topic = "trajectory"
    id: int
    label: str
    start_ns: int
    path: list[PathPoint]
    reason: EndReason
    joined: list[int]


class _Event(Envelope, kw_only=True, tag_field="kind"):
    topic = "event"


class JoinEvent(_Event, kw_only=True, tag="tracks_joined"):
    kept: int
    absorbed: int


class LineEvent(_Event, kw_only=True, tag="line_crossed"):
    line: str
    direction: Literal["in", "out"]
    id: int


class EntryEvent(_Event, kw_only=True, tag="zone_entered"):
    zone: str
    id: int


class ExitEvent(_Event, kw_only=True, tag="zone_left"):
    zone: str
    id: int
    dwell_s: float


class CrowdingEvent(_Event, kw_only=True, tag="crowding"):
    zone: str
    crowded: bool
    occupancy: int


class ConditionEvent(_Event, kw_only=True, tag="camera_condition"):
    condition: Condition
    previous: Condition


class ClockEvent(_Event, kw_only=True, tag="clock_step"):
    step_ns: int


class OtherEvent(Envelope, kw_only=True):
    """What the client makes of a kind from a later release."""

    topic = "event"
    kind: str


class LineCount(msgspec.Struct, gc=False):
    inward: int = msgspec.field(default=0, name="in")
    outward: int = msgspec.field(default=0, name="out")


class ZoneCount(msgspec.Struct):
    entries: int = 0
    exits: int = 0
    occupancy: int = 0
    """At the interval's end."""
    peak: int = 0
    person_s: float = 0.0
    """The occupancy, summed over time."""
    dwell_s: float = 0.0
    """Summed over the exits."""
    dwell_bins: list[int] = msgspec.field(default_factory=lambda: [0] * (len(DWELL_EDGES_S) + 1))
    wait_s: float | None = None
    """Of a queue, at the interval's end."""


class CountMessage(Envelope, kw_only=True):
    """After a restart or a clock step an interval has several of these, which add up."""

    topic = "count"
    start_ns: int
    end_ns: int
    observed: float
    lines: dict[str, LineCount]
    zones: dict[str, ZoneCount]
    rooms: dict[str, int]


class ZoneNow(msgspec.Struct):
    occupancy: int
    crowded: bool
    wait_s: float | None


class JournalStatus(msgspec.Struct):
    id: str
    """Changes only when the journal was lost."""
    last: dict[str, int]
    """The newest `seq` of each journalled topic."""
    writable: bool
    replay: str


class HealthMessage(Envelope, kw_only=True):
    topic = "health"
    source_state: SourceState
    condition: Condition
    simulated: bool
    frame_rate: float
    drops: int
    hurried: int
    latency_ms: float
    config_revision: str
    calibration: Literal["none", "ok", "suspect"]
    journal: JournalStatus
    lines: dict[str, LineCount]
    """Since the daemon started."""
    zones: dict[str, ZoneNow]
    rooms: dict[str, int]

    @property
    def is_last(self) -> bool:
        return self.source_state in ("ended", "stopped")


PersonalEvent = JoinEvent | LineEvent | EntryEvent | ExitEvent
Event = PersonalEvent | CrowdingEvent | ConditionEvent | ClockEvent
Record = TrajectoryMessage | Event | CountMessage
Message = FrameMessage | Record | OtherEvent | HealthMessage
Personal = FrameMessage | TrajectoryMessage | PersonalEvent
"""What tells of one person, and so is withheld in aggregate-only mode."""

TOPICS: dict[str, Any] = {
    "frame": FrameMessage,
    "trajectory": TrajectoryMessage,
    "event": Event,
    "count": CountMessage,
    "health": HealthMessage,
}
JOURNALLED = ("trajectory", "event", "count")
