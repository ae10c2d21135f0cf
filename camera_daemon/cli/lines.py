"""One line of text for each message."""

from datetime import UTC, datetime

from camera_daemon.messages import (
    FrameMessage,
    HealthMessage,
    JoinEvent,
    Message,
    Point,
    TrajectoryMessage,
)


def _place(point: Point) -> str:
    return f"({point[0]:.2f}, {point[1]:.2f})"


def _details(message: Message) -> str:
    match message:
        case FrameMessage(tracks=tracks):
            return "  ".join(f"#{track.id} {_place(track.foot)}" for track in tracks) or "empty"
        case TrajectoryMessage(path=path):
            way = f"{_place(path[0].foot)} to {_place(path[-1].foot)}"
            who = f"#{message.id} {message.label}"
            return f"{who}, {path[-1].offset_s:.1f} s from {way}, {message.reason}"
        case JoinEvent():
            return f"#{message.absorbed} goes on as #{message.kept}"
        case HealthMessage():
            state = message.source_state + (" (simulated)" if message.simulated else "")
            pace = f"{message.frame_rate:.1f} fps, {message.drops} dropped"
            return f"{state}, {pace}, latency {message.latency_ms:.0f} ms"


def describe(message: Message) -> str:
    clock = datetime.fromtimestamp(message.time_ns / 1e9, UTC).astimezone()
    line = f"{clock:%H:%M:%S} {message.sensor} {message.topic:<10} {_details(message)}"
    return line if line.isprintable() else ascii(line)
