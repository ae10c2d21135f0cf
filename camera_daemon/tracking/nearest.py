"""Dulai's tracker (§5.2): greedy nearest neighbours, smoothed by a Kalman or a particle filter."""

import numpy as np

from camera_daemon.arrays import Array, Boxes
from camera_daemon.outcome import Outcome
from camera_daemon.settings import TrackerSettings
from camera_daemon.tracking.association import greedy_pairs
from camera_daemon.tracking.rejoining import rejoin
from camera_daemon.tracking.scale_filters import KalmanFilter, ParticleFilter
from camera_daemon.tracking.tracker import Evidence, Likeness, Track, Tracker
from camera_daemon.types import Box

FLOW_AGREEMENT = 0.3
LARGEST_LOOK_DISTANCE, LOOK_GAIN = 1.0, 0.2
CONFIRMING_DETECTIONS = 3
SHOWN_MISSED_S = 0.2
UNWATCHED_S = 4.0  # beyond `keep_lost_s`, for a track that the detector does not get to


class NearestTrack(Track):
    detections = 1


def _places(boxes: Boxes) -> Array:
    centres, heights = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 3] - boxes[:, 1]
    return np.column_stack([centres, heights])


class NearestTracker(Tracker[NearestTrack]):
    def __init__(
        self, settings: TrackerSettings, width: int, height: int, likeness: Likeness
    ) -> None:
        super().__init__(settings, width, height, likeness)
        self._random = np.random.default_rng(0)  # a replay must be exact

    def follows_flow(self, track: NearestTrack) -> bool:
        return track.last_seen == track.last_look

    def _move(self, track: NearestTrack, seconds: float, flow: list[float] | None) -> None:
        track.motion.predict(
            seconds, (flow[0], flow[1]) if flow and flow[2] > FLOW_AGREEMENT else None
        )

    def _associate(self, evidence: Evidence, outcome: Outcome) -> None:
        boxes, scores = evidence.boxes.tolist(), evidence.scores.tolist()
        pairs = self._match(evidence) if self.tracks and boxes else {}
        for index, track in enumerate(self.tracks):
            if (found := pairs.get(index)) is not None:
                track.motion.correct(boxes[found])
                track.last_seen = track.last_look = self.time
                track.detections += 1
                track.descriptor = self.likeness.blend(
                    track.descriptor, evidence.descriptors[found], LOOK_GAIN
                )
            elif evidence.looked_at[index]:
                track.last_look = self.time
        self._judge_all(outcome)
        for new in sorted(set(range(len(boxes))) - set(pairs.values())):
            if scores[new] >= self.settings.start_score:
                self._start(tuple(boxes[new]), evidence.descriptors[new])

    def _match(self, evidence: Evidence) -> dict[int, int]:
        """Eq. 5.14, as the Euclidean distance over position and height, in heights."""
        predicted, found = _places(self.boxes()), _places(evidence.boxes)
        distance = np.linalg.norm(predicted[:, None] - found, axis=2) / predicted[:, 2:]
        allowed = distance < self.settings.largest_distance
        if self.settings.verification:
            allowed &= self._look_distances(evidence.descriptors) < LARGEST_LOOK_DISTANCE
        return greedy_pairs(-distance, allowed)

    def _start(self, box: Box, descriptor: Array) -> None:
        track = NearestTrack(self.time, box, descriptor)
        kalman = self.settings.filter == "kalman"
        track.motion = KalmanFilter(box) if kalman else ParticleFilter(box, self._random)
        self.tracks.append(track)

    def _judge(self, track: NearestTrack, outcome: Outcome) -> None:
        if track.id is None and track.detections >= CONFIRMING_DETECTIONS:
            if self.settings.rejoin:
                rejoin(self.tracks, track, self.likeness, outcome)
            self._confirm(track, outcome)
        unseen, missed = self.time - track.last_seen, track.last_look - track.last_seen
        track.shown = track.id is not None and missed < SHOWN_MISSED_S
        patience = 0 if track.id is None else self.settings.keep_lost_s
        in_view = self._share_in_view(track)
        if missed > patience or unseen > patience + UNWATCHED_S or (unseen and in_view < 0.05):
            self._close(track, "left" if in_view < 0.8 else "lost", outcome)
