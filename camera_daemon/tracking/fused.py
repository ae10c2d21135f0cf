"""The default tracker: Kalman with KLT, optimal assignment, occlusion and re-identification."""

import math
from collections.abc import Callable

import numpy as np

from camera_daemon._core import hidden_shares
from camera_daemon.arrays import Array, Boxes
from camera_daemon.boxes import best_pairs, overlaps
from camera_daemon.outcome import Outcome
from camera_daemon.settings import TrackerSettings
from camera_daemon.tracking.association import look_fit, motion_fit
from camera_daemon.tracking.fused_track import HIDDEN, FusedTrack
from camera_daemon.tracking.rejoining import rejoin
from camera_daemon.tracking.tracker import Evidence, Likeness, Tracker
from camera_daemon.types import Box

FLOW_AGREEMENT = 0.3
FLOW_MISSED_S = 0.5

# Handicaps are in the log-likelihood units of the fits.
HIGH_SCORE = 0.5
SCORE_WEIGHT = 2.0
LOW_HANDICAP = 4.0
LOW_MISSED_S = 0.6  # a weak detection extends a track, but does not bring one back
TENTATIVE_HANDICAP = 2.0

# A new track is confirmed when its scores have added up to enough above a neutral one.
START_OVERLAP = 0.5
NEUTRAL_BELOW_START = 0.08
STILL_FOREGROUND, STILL_HANDICAP = 0.15, 0.15  # people seldom appear without moving
CONFIRMING_BELIEF, REJECTING_BELIEF, KEPT_BELIEF = 0.3, -0.2, 0.85
# At a cold start everyone is new and nobody has moved yet, so less is asked.
COLD_S, COLD_STILL_HANDICAP, COLD_CONFIRMING_BELIEF = 1.0, 0.1, 0.15
TENTATIVE_MISSED_S, TENTATIVE_UNSEEN_S = 0.2, 1.0

REJOINING_AGE_S = 1.0
FIXTURE_S = 600.0


class FusedTracker(Tracker[FusedTrack]):
    def __init__(
        self,
        settings: TrackerSettings,
        width: int,
        height: int,
        likeness: Likeness,
        is_exit: Callable[[Box], bool],
    ) -> None:
        super().__init__(settings, width, height, likeness)
        self._is_exit = is_exit
        self._warm_at = math.inf

    def follows_flow(self, track: FusedTrack) -> bool:
        return track.hidden < HIDDEN and track.missed_s < FLOW_MISSED_S

    def _move(self, track: FusedTrack, seconds: float, flow: list[float] | None) -> None:
        if flow and flow[2] > FLOW_AGREEMENT:
            track.motion.predict(seconds, (flow[0], flow[1]), trust=flow[2])
        else:
            track.motion.predict(seconds, None)

    def _associate(self, evidence: Evidence, outcome: Outcome) -> None:
        self._warm_at = min(self._warm_at, self.time + COLD_S)
        handicap = COLD_STILL_HANDICAP if self.time < self._warm_at else STILL_HANDICAP
        scores, pairs = evidence.scores.tolist(), {}
        boxes, hidden, support = evidence.boxes.tolist(), [], []
        if scores:
            shares = hidden_shares(evidence.boxes, evidence.boxes[evidence.scores > HIGH_SCORE])
            pairs, hidden = self._match(evidence, shares), shares.tolist()
            neutral = self.settings.start_score - NEUTRAL_BELOW_START
            support = [
                score - neutral - handicap * (share < STILL_FOREGROUND)
                for score, share in zip(scores, evidence.foreground.tolist(), strict=True)
            ]
        for index, track in enumerate(self.tracks):
            if (found := pairs.get(index)) is not None:
                track.hit(
                    self.time,
                    boxes[found],
                    scores[found],
                    hidden[found],
                    evidence.descriptors[found],
                    self.likeness,
                )
                track.belief = KEPT_BELIEF * track.belief + support[found]
            elif evidence.looked_at[index]:
                distance = math.inf
                if self.settings.verification:
                    distance = self._look_distance(track, evidence.track_descriptors[index])
                track.miss(self.time, distance)
        present = self._find_who_is_hidden()
        for found in sorted(set(range(len(scores))) - set(pairs.values())):
            if scores[found] < self.settings.start_score:
                continue
            if overlaps(evidence.boxes[found, None], present).max(initial=0) < START_OVERLAP:
                track = FusedTrack(
                    self.time,
                    tuple(boxes[found]),
                    evidence.descriptors[found],
                    scores[found],
                    hidden[found],
                )
                track.belief = support[found]
                self.tracks.append(track)
        self._judge_all(outcome)

    def _match(self, evidence: Evidence, hidden: Array) -> dict[int, int]:
        """High scores first, then low ones for the tracks that are left."""
        if not self.tracks:
            return {}
        gains = motion_fit(self.tracks, evidence.boxes) + SCORE_WEIGHT * (evidence.scores - 1)
        if self.settings.verification:
            gains += look_fit(self._look_distances(evidence.descriptors), hidden)
        gains -= np.array([[TENTATIVE_HANDICAP * (track.id is None)] for track in self.tracks])
        high = evidence.scores > HIGH_SCORE
        pairs = dict(best_pairs(gains * high))
        waiting = [
            index not in pairs and track.missed_s < LOW_MISSED_S
            for index, track in enumerate(self.tracks)
        ]
        if any(waiting) and not high.all():
            pairs.update(best_pairs((gains - LOW_HANDICAP) * np.outer(waiting, ~high)))
        return pairs

    def _find_who_is_hidden(self) -> Boxes:
        """Returns the boxes of those who can hide others."""
        boxes = self.boxes()
        present = boxes[[track.missed_s == 0 for track in self.tracks]]
        if self.tracks:
            shares = hidden_shares(boxes, present).tolist()
            for track, share in zip(self.tracks, shares, strict=True):
                track.hidden = share
        return present

    def _judge(self, track: FusedTrack, outcome: Outcome) -> None:
        unseen, age = self.time - track.last_seen, self.time - track.born
        needed = COLD_CONFIRMING_BELIEF if self.time < self._warm_at else CONFIRMING_BELIEF
        if track.id is None and track.belief < needed:
            if (
                track.missed_s > TENTATIVE_MISSED_S
                or unseen > TENTATIVE_UNSEEN_S
                or track.belief < REJECTING_BELIEF
            ):
                self._close(track, "lost", outcome)
            return
        if not unseen and age < REJOINING_AGE_S and self.settings.rejoin:
            rejoin(self.tracks, track, self.likeness, outcome)
        self._confirm(track, outcome)
        in_view = self._share_in_view(track)
        at_exit = track.missed_s > 0 and self._is_exit(self._in_fractions(track.path.boxes[-1]))
        track.shown = not at_exit and track.is_credible(self.time, in_view)
        if unseen > self.settings.keep_lost_s or (unseen and in_view < 0.05):
            self._close(track, "left" if in_view < 0.8 or at_exit else "lost", outcome)
        elif not unseen and not track.moved and age > FIXTURE_S:
            self._close(track, "never_moved", outcome)
