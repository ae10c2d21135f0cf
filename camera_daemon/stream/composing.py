"""Turns a frame's outcome into messages."""

from collections.abc import Iterator

from camera_daemon.boxes import as_reported
from camera_daemon.messages import (
    FrameMessage,
    JoinEvent,
    Message,
    PathPoint,
    Point,
    TrackNow,
    TrajectoryMessage,
)
from camera_daemon.outcome import Outcome, Sighting, Trajectory
from camera_daemon.types import Box

PATH_SPACING_S = 0.19  # five points a second


def _foot(box: Box) -> Point:
    return (box[0] + box[2]) / 2, box[3]


def _path(trajectory: Trajectory) -> list[PathPoint]:
    points: list[PathPoint] = []
    for time, box in zip(trajectory.times, trajectory.boxes, strict=True):
        offset = time - trajectory.times[0]
        if (
            not points
            or offset - points[-1].offset_s >= PATH_SPACING_S
            or time == trajectory.times[-1]
        ):
            points.append(PathPoint(offset, as_reported(box), _foot(box)))
    return points


def frame_message(sightings: list[Sighting], label: str, time_ns: int) -> FrameMessage:
    tracks = [
        TrackNow(track, label, as_reported(box), _foot(box), velocity, seen)
        for track, box, velocity, seen, _ in sightings
    ]
    return FrameMessage(time_ns=time_ns, tracks=tracks)


def record_messages(outcome: Outcome, label: str, time: float, time_ns: int) -> Iterator[Message]:
    """Joins and finished tracks. `time` is the source's clock at `time_ns`."""
    for join in outcome.joins:
        yield JoinEvent(time_ns=time_ns, kept=join.kept, absorbed=join.absorbed)
    for trajectory in outcome.finished:
        yield TrajectoryMessage(
            time_ns=time_ns,
            id=trajectory.id,
            label=label,
            start_ns=time_ns - round(1e9 * (time - trajectory.times[0])),
            path=_path(trajectory),
            reason=trajectory.reason,
            joined=trajectory.joined,
        )
