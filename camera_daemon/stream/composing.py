"""Turns a frame's outcome into messages."""

import math
from collections.abc import Sequence

import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.boxes import as_reported
from camera_daemon.messages import PathPoint, TrackNow, TrajectoryMessage
from camera_daemon.outcome import Sighting, Trajectory
from camera_daemon.scene.floor import Floor
from camera_daemon.types import foot

PATH_SPACING_S = 0.19  # five points a second


def _place_on_floor(items: Sequence[TrackNow | PathPoint], floor: Floor) -> Array:
    """Returns the feet. Those beyond the horizon get no place."""
    feet = np.array([item.foot for item in items])
    for item, (x, y) in zip(items, floor.metres(feet).round(3).tolist(), strict=True):
        item.position_m = (x, y) if math.isfinite(x) else None
    return feet


def tracks_now(sightings: list[Sighting], label: str, floor: Floor | None) -> list[TrackNow]:
    tracks = [
        TrackNow(track, label, as_reported(box), foot(box), velocity, seen)
        for track, box, velocity, seen, _ in sightings
    ]
    if floor and tracks:
        feet = _place_on_floor(tracks, floor)
        speeds = floor.speeds(feet, np.array([track.velocity for track in tracks]))
        for track, speed in zip(tracks, speeds.round(3).tolist(), strict=True):
            track.speed_m_s = speed if math.isfinite(speed) else None
    return tracks


def trajectory_message(
    trajectory: Trajectory, label: str, floor: Floor | None, epoch_ns: int
) -> TrajectoryMessage:
    """`epoch_ns` is the UTC at which the frames' clock stood at zero."""
    path: list[PathPoint] = []
    start, end = trajectory.times[0], trajectory.times[-1]
    for time, box in zip(trajectory.times, trajectory.boxes, strict=True):
        if not path or time - start - path[-1].offset_s >= PATH_SPACING_S or time == end:
            path.append(PathPoint(time - start, as_reported(box), foot(box)))
    if floor:
        _place_on_floor(path, floor)
    return TrajectoryMessage(
        id=trajectory.id,
        label=label,
        start_ns=epoch_ns + round(1e9 * start),
        path=path,
        reason=trajectory.reason,
        joined=trajectory.joined,
    )
