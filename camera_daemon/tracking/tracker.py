"""The life cycle that all trackers share: ids, paths, and what is reported."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from camera_daemon.arrays import Array, Boxes
from camera_daemon.boxes import share_in_view
from camera_daemon.outcome import Outcome, Sighting, Start, Trajectory
from camera_daemon.settings import TrackerSettings
from camera_daemon.tracking.motion import Motion
from camera_daemon.tracking.path import Path
from camera_daemon.types import Box, EndReason

LOOK_SIGMAS = 1.5
WIDEST_LOOK = 0.3  # heights
MOVED = 0.3  # heights


class Evidence(NamedTuple):
    """What one frame shows."""

    boxes: Boxes
    scores: Array
    descriptors: Array
    foreground: Array
    """Each detection's share of foreground."""
    track_descriptors: Array
    """Of each track's predicted box."""
    looked_at: Array
    """Per track, whether the detector looked there. If not, it is no miss."""


class Likeness(Protocol):
    """What a tracker needs to know of descriptors, whichever kind they are."""

    def distances(self, first: Array, second: Array) -> Array:
        """From each of the first to each of the second: about 0.4 in one person, 1.2 in two."""

    def blend(self, old: Array, new: Array, share: float) -> Array: ...


class Track:
    def __init__(self, time: float, box: Box, descriptor: Array) -> None:
        self.id: int | None = None
        """Given when the track is confirmed."""
        self.motion = Motion(box)
        self.descriptor = descriptor
        self.born = self.last_seen = self.last_look = time
        self.shown = False
        self.joined: list[int] = []
        self.path = Path()
        self.path.add(time, box)
        self.moved = False

    def urgency(self, time: float) -> float:
        """Of a look at this track. Fresh foreground in the shape of a person is worth about 1."""
        return 1


TrackKind = TypeVar("TrackKind", bound=Track)


class Tracker(ABC, Generic[TrackKind]):
    """Each frame: `predict`, then `update`. It works in pixels, and reports fractions."""

    def __init__(
        self, settings: TrackerSettings, width: int, height: int, likeness: Likeness
    ) -> None:
        self.settings, self.width, self.height, self.likeness = settings, width, height, likeness
        self.tracks: list[TrackKind] = []
        self.time = 0.0
        self.ids: Iterator[int] = itertools.count(1)

    @abstractmethod
    def follows_flow(self, track: TrackKind) -> bool:
        """False if the pixels in the track's box may be someone else's."""

    @abstractmethod
    def _move(self, track: TrackKind, seconds: float, flow: list[float] | None) -> None:
        """`flow` is the shift across and down, and the share of points that agree."""

    @abstractmethod
    def _associate(self, evidence: Evidence, outcome: Outcome) -> None:
        """Extend and start tracks, and judge them all."""

    @abstractmethod
    def _judge(self, track: TrackKind, outcome: Outcome) -> None:
        """Confirm, show, hide or close one track."""

    def boxes(self, tracks: list[TrackKind] | None = None) -> Boxes:
        return np.array(
            [track.motion.box for track in (self.tracks if tracks is None else tracks)]
        ).reshape(-1, 4)

    def looks(self) -> Array:
        """Per track: the box that its centre may be in, its height, and how urgent a look is."""
        rows = []
        for track in self.tracks:
            x, y, height = track.motion.x, track.motion.y, track.motion.height
            across = min(LOOK_SIGMAS * x.position_variance**0.5, WIDEST_LOOK * height)
            down = min(LOOK_SIGMAS * y.position_variance**0.5, WIDEST_LOOK * height / 2)
            rows.append(
                (
                    x.position - across,
                    y.position - down,
                    x.position + across,
                    y.position + down,
                    height,
                    track.urgency(self.time),
                )
            )
        return np.array(rows).reshape(-1, 6)

    def predict(self, time: float, flows: dict[TrackKind, list[float]]) -> None:
        seconds, self.time = time - self.time, time
        for track in self.tracks:
            self._move(track, seconds, flows.get(track))

    def update(self, evidence: Evidence) -> Outcome:
        outcome = Outcome()
        self._associate(evidence, outcome)
        for track in self.tracks:
            seen, motion = track.last_seen == self.time, track.motion
            if seen and track.born != self.time:
                track.path.add(self.time, motion.box)
                if not track.moved:
                    left, top, right, bottom = track.path.boxes[0]
                    start = ((left + right) / 2, (top + bottom) / 2)
                    here = (motion.x.position, motion.y.position)
                    track.moved = math.dist(start, here) > MOVED * motion.height
            if track.id is not None and track.shown:
                velocity = motion.x.velocity / self.width, motion.y.velocity / self.height
                outcome.sightings.append(
                    Sighting(track.id, self._in_fractions(motion.box), velocity, seen, track.moved)
                )
        return outcome

    def finish(self, reason: EndReason) -> Outcome:
        outcome = Outcome()
        for track in self.tracks[:]:
            self._close(track, reason, outcome)
        return outcome

    def _confirm(self, track: TrackKind, outcome: Outcome) -> None:
        if track.id is None:
            track.id = next(self.ids)
            first = self._in_fractions(track.path.boxes[0])
            outcome.started.append(Start(track.id, track.born, first))

    def _judge_all(self, outcome: Outcome) -> None:
        for track in self.tracks[:]:
            if track in self.tracks:  # a younger one may have taken it over
                self._judge(track, outcome)

    def _close(self, track: TrackKind, reason: EndReason, outcome: Outcome) -> None:
        self.tracks.remove(track)
        if track.id is not None:
            boxes = [self._in_fractions(box) for box in track.path.boxes]
            outcome.finished.append(
                Trajectory(track.id, track.path.times, boxes, reason, track.joined)
            )

    def _share_in_view(self, track: TrackKind) -> float:
        return share_in_view(track.motion.box, self.width, self.height)

    def _look_distances(self, descriptors: Array) -> Array:
        """From each track to each of these."""
        known = np.array([track.descriptor for track in self.tracks])
        return self.likeness.distances(known, descriptors)

    def _look_distance(self, track: TrackKind, descriptor: Array) -> float:
        return float(self.likeness.distances(track.descriptor[None], descriptor[None])[0, 0])

    def _in_fractions(self, box: Box) -> Box:
        return box[0] / self.width, box[1] / self.height, box[2] / self.width, box[3] / self.height
