"""What the control and replay sockets are asked, and what they answer."""

from typing import Annotated, Literal

import msgspec

from camera_daemon.messages import FrameMessage, HealthMessage

LARGEST_REQUEST = 1024


class Refusal(msgspec.Struct, tag=True):
    error: str
    kind: Literal["invalid", "busy", "needs_restart"] = "invalid"


class ReplayRequest(msgspec.Struct, forbid_unknown_fields=True):
    topic: Literal["trajectory", "event", "count"]
    after: Annotated[int, msgspec.Meta(ge=0, lt=2**62)]


class Replay(msgspec.Struct, tag=True):
    journal: str
    topic: str
    after: int
    last: int
    """The newest `seq` of the topic."""
    messages: list[tuple[int, bytes]]
    """Each with its `seq`. A number that is passed over is gone; none means that all are."""


STUCK_S = 5  # health comes every second


class Command(msgspec.Struct, forbid_unknown_fields=True):
    command: Literal["status", "reload", "look", "background"]


class Status(msgspec.Struct, tag=True):
    """The answer to `status` and to `reload`."""

    health: HealthMessage
    age_s: float
    """Of the health. Over a few seconds means that the frame loop is stuck."""
    uptime_s: float
    pid: int
    config_path: str | None
    overrides: list[str]
    """The keys that the command line sets, whatever the file says."""
    source: str
    source_error: str | None
    aspect: float | None
    """Of the frame, as it is seen."""
    publish: str

    @property
    def is_stuck(self) -> bool:
        return self.age_s > STUCK_S


class Look(msgspec.Struct, tag=True):
    """The present moment, for the set-up page."""

    frame: FrameMessage | None
    health: HealthMessage
    working_size: tuple[int, int] | None
    smallest_height: float
    """The least that is searched for, in pixels of the working size."""


class BackgroundPicture(msgspec.Struct, tag=True):
    """The one answer that holds pixels: limited-range Y, U and V, each of the full size."""

    width: int
    height: int
    planes: tuple[bytes, bytes, bytes]
