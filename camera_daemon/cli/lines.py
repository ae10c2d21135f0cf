"""One line of text for each message."""

from datetime import UTC, datetime

from camera_daemon.client import Gap
from camera_daemon.messages import (
    ClockEvent,
    ConditionEvent,
    CountMessage,
    CrowdingEvent,
    EntryEvent,
    ExitEvent,
    FrameMessage,
    HealthMessage,
    JoinEvent,
    LineEvent,
    Message,
    OtherEvent,
    TrajectoryMessage,
)
from camera_daemon.types import Point


def _place(point: Point) -> str:
    return f"({point[0]:.2f}, {point[1]:.2f})"


def _details(message: Message) -> str:
    match message:
        case FrameMessage(tracks=tracks):
            nobody = "empty" if message.condition == "ok" else f"cannot see: {message.condition}"
            return "  ".join(f"#{track.id} {_place(track.foot)}" for track in tracks) or nobody
        case TrajectoryMessage(path=path):
            way = f"{_place(path[0].foot)} to {_place(path[-1].foot)}"
            who = f"#{message.id} {message.label}"
            return f"{who}, {path[-1].offset_s:.1f} s from {way}, {message.reason}"
        case JoinEvent():
            return f"#{message.absorbed} goes on as #{message.kept}"
        case LineEvent():
            return f"#{message.id} crossed {message.line} {message.direction}"
        case EntryEvent():
            return f"#{message.id} entered {message.zone}"
        case ExitEvent():
            return f"#{message.id} left {message.zone} after {message.dwell_s:.1f} s"
        case CrowdingEvent():
            state = "crowded" if message.crowded else "calm"
            return f"{message.zone} is {state}, with {message.occupancy}"
        case ConditionEvent():
            return f"the camera is {message.condition}, and was {message.previous}"
        case ClockEvent():
            return f"the clock stepped by {message.step_ns / 1e9:+.1f} s"
        case OtherEvent():
            return message.kind
        case CountMessage():
            crossed = message.lines.items()
            lines = [f"{name} {line.inward} in {line.outward} out" for name, line in crossed]
            zones = [f"{name} {zone.entries} entries" for name, zone in message.zones.items()]
            return ", ".join([f"{message.observed:.0%} observed", *lines, *zones])
        case HealthMessage():
            state = message.source_state + (" (simulated)" if message.simulated else "")
            pace = f"{message.frame_rate:.1f} fps, {message.drops} dropped"
            latency = f"latency {message.latency_ms:.0f} ms"
            return f"{state}, {pace}, {latency}, camera {message.condition}"


def printable(line: str) -> str:
    """Names must not steer the terminal."""
    return line if line.isprintable() else ascii(line)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def describe(message: Message | Gap) -> str:
    if isinstance(message, Gap):
        return f"gap: {message.of} {message.first} to {message.last or '?'}, {message.reason}"
    clock = datetime.fromtimestamp(message.time_ns / 1e9, UTC).astimezone()
    heading = f"{clock:%Y-%m-%d %H:%M:%S %Z} {message.sensor} {message.topic:<10}"
    return printable(f"{heading} {_details(message)}")
