"""Loibner's SLR tracker (§2.4.3) with the five verification steps of §4.3."""

import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.boxes import overlaps
from camera_daemon.outcome import Outcome
from camera_daemon.tracking.association import greedy_pairs
from camera_daemon.tracking.rejoining import rejoin
from camera_daemon.tracking.tracker import Evidence, Track, Tracker
from camera_daemon.types import Box

FLOW_AGREEMENT = 0.25
DOUBT = 2.0  # the cascade's boxes lie on a coarse grid of places and scales

LEAST_OVERLAP = 0.35
LARGEST_HEIGHT_RATIO = 1.4  # legs and groups fire at other scales
MATCHED_FOR_S = 1.5  # after this a prediction is too stale for overlap to mean much
START_OVERLAP = 0.25

LARGEST_DISTANCE, LARGEST_PSEUDO_DISTANCE = 0.8, 0.35
DISTANCE_WEIGHT = 0.5  # against overlap, when several candidates pass
DESCRIPTOR_AGE_S, SURE_SCORE = 1.0, 0.62
PSEUDO_DETECTIONS_S = 1.5  # on their own they would follow a patch of wall for ever

CONFIRMING_DETECTIONS = 3
CONFIRMING_BELIEF = 0.3  # what their scores must add up to, above the starting score
WORST_QUALITY = 0.8  # eq. 2.12 is the share of positions without a detection, so high is bad
TENTATIVE_SHOWN_S = 0.45
LEAVING_S = 1.0


class SlrTrack(Track):
    """Tracked while `last_seen` is now, tentative otherwise, until it is closed."""

    def __init__(self, time: float, box: Box, descriptor: Array) -> None:
        super().__init__(time, box, descriptor)
        self.described = self.last_detected = time
        self.length, self.interpolated, self.detections = 1, 0, 1
        self.belief, self.hidden = 0.0, False

    def staleness(self, time: float) -> float:
        """Seconds since it was seen; 0 if no look has missed it since."""
        return time - self.last_seen if self.last_look > self.last_seen else 0


class SlrTracker(Tracker[SlrTrack]):
    def follows_flow(self, track: SlrTrack) -> bool:
        return not track.hidden

    def _move(self, track: SlrTrack, seconds: float, flow: list[float] | None) -> None:
        """Step 2."""
        track.motion.predict(
            seconds, (flow[0], flow[1]) if flow and flow[2] > FLOW_AGREEMENT else None
        )

    def _associate(self, evidence: Evidence, outcome: Outcome) -> None:
        overlap = overlaps(self.boxes(), evidence.boxes)
        pairs = self._match(overlap, evidence) if overlap.size else {}
        boxes, scores = evidence.boxes.tolist(), evidence.scores.tolist()
        for index, track in enumerate(self.tracks):
            found = pairs.get(index)
            if found is None and not evidence.looked_at[index]:
                continue
            track.length += 1
            track.last_look = self.time
            if found is not None:
                self._extend(track, boxes[found], scores[found], evidence.descriptors[found])
            else:
                self._interpolate(track, evidence.track_descriptors[index])
        seen = [track.last_seen == self.time for track in self.tracks]
        taken = overlap[seen].max(0, initial=0) > START_OVERLAP
        self._judge_all(outcome)
        for new in np.flatnonzero(~taken & (evidence.scores >= self.settings.start_score)):
            descriptor = evidence.descriptors[new]  # step 1
            self.tracks.append(SlrTrack(self.time, tuple(boxes[new]), descriptor))

    def _match(self, overlap: Array, evidence: Evidence) -> dict[int, int]:
        """Steps 3, 4a and 4b: candidates by overlap, then the best that verification allows."""
        heights, staleness, confirmed = np.array(
            [
                (track.motion.height, track.staleness(self.time), track.id is not None)
                for track in self.tracks
            ]
        ).T[..., None]
        ratio = (evidence.boxes[:, 3] - evidence.boxes[:, 1]) / heights
        candidates = (
            (overlap > LEAST_OVERLAP)
            & (np.maximum(ratio, 1 / ratio) < LARGEST_HEIGHT_RATIO)
            & (staleness < MATCHED_FOR_S)
        )
        merit = overlap + confirmed
        if self.settings.verification:
            distance = self._look_distances(evidence.descriptors)
            candidates &= distance < LARGEST_DISTANCE
            merit -= DISTANCE_WEIGHT * distance
        return greedy_pairs(merit, candidates)

    def _extend(self, track: SlrTrack, box: Box, score: float, descriptor: Array) -> None:
        track.motion.correct(box, DOUBT)
        track.last_seen = track.last_detected = self.time
        track.detections += 1
        track.belief += score - self.settings.start_score
        track.hidden = False
        if self.time - track.described > DESCRIPTOR_AGE_S or score > SURE_SCORE:  # step 4c
            track.descriptor, track.described = descriptor, self.time

    def _interpolate(self, track: SlrTrack, predicted: Array) -> None:
        """Step 5: the prediction counts as a detection while it still looks like the person."""
        if self.settings.verification and track.id is not None:
            track.hidden = self._look_distance(track, predicted) > LARGEST_PSEUDO_DISTANCE
            if not track.hidden and self.time - track.last_detected < PSEUDO_DETECTIONS_S:
                track.last_seen = self.time
                return
        track.interpolated += 1

    def _judge(self, track: SlrTrack, outcome: Outcome) -> None:
        if (
            track.id is None
            and track.detections >= CONFIRMING_DETECTIONS
            and track.belief > CONFIRMING_BELIEF
        ):
            if self.settings.verification and self.settings.rejoin:
                rejoin(self.tracks, track, self.likeness, outcome)
            self._confirm(track, outcome)
        unseen, missed = self.time - track.last_seen, track.last_look - track.last_seen
        track.shown = track.id is not None and missed < TENTATIVE_SHOWN_S
        if 0 < self.time - track.last_detected < LEAVING_S and self._share_in_view(track) < 0.5:
            self._close(track, "left", outcome)
        elif (
            track.interpolated / track.length > WORST_QUALITY or unseen > self.settings.keep_lost_s
        ):
            self._close(track, "lost", outcome)
