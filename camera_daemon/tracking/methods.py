"""Picks the tracker that the settings name."""

from collections.abc import Callable
from typing import Any

from camera_daemon.settings import TrackerSettings
from camera_daemon.tracking.fused import FusedTracker
from camera_daemon.tracking.nearest import NearestTracker
from camera_daemon.tracking.slr import SlrTracker
from camera_daemon.tracking.tracker import Likeness, Tracker
from camera_daemon.types import Box


def new_tracker(
    settings: TrackerSettings,
    width: int,
    height: int,
    likeness: Likeness,
    is_exit: Callable[[Box], bool],
) -> Tracker[Any]:
    if settings.method == "fused":
        return FusedTracker(settings, width, height, likeness, is_exit)
    if settings.method == "slr":
        return SlrTracker(settings, width, height, likeness)
    return NearestTracker(settings, width, height, likeness)
