"""What the default tracker believes of one person."""

import math

from camera_daemon.arrays import Array
from camera_daemon.tracking.tracker import Likeness, Track
from camera_daemon.types import Box

CLEAR_SCORE = 0.8  # the Kalman filter's noise is that of a detection this sure
QUALITY_MEMORY_S = 0.5
EXCUSING_HIDDEN = 0.7  # a miss says nothing against someone who is this hidden

LOOK_MEMORY_S = 1.2
LEARNING_SCORE, LEARNING_HIDDEN = 0.5, 0.3
ALIKE = 0.3  # a predicted box this near the descriptor still holds the person

LEAST_QUALITY, LEAST_STILL_QUALITY = 0.4, 0.6  # clutter fires weakly, and never moves
HIDDEN = 0.4
COASTING_S, EXCUSED_COASTING_S = 0.2, 1.0
LEAST_IN_VIEW, LEAST_IN_VIEW_UNSEEN = 0.3, 0.6

LOST_AFTER_S = 1.0
URGENCY_A_SECOND, LOST_URGENCY_A_SECOND = 14.0, 1.5


class FusedTrack(Track):
    def __init__(
        self, time: float, box: Box, descriptor: Array, score: float, hidden: float
    ) -> None:
        super().__init__(time, box, descriptor)
        self.quality = score
        """The recent mean score, in which a miss in plain view counts as 0."""
        self.hidden = hidden
        """The share of the box that is behind others."""
        self.belief = self.missed_s = 0.0
        self._looks_learned, self._alike = 1, False

    def hit(
        self,
        time: float,
        box: Box,
        score: float,
        hidden: float,
        descriptor: Array,
        likeness: Likeness,
    ) -> None:
        waited = time - self.last_look
        self.last_seen = self.last_look = time
        self.missed_s = 0.0
        self.motion.correct(box, CLEAR_SCORE / score * (1 + hidden))
        self.quality += (score - self.quality) * (
            1 - math.exp(-waited * (1 - hidden) / QUALITY_MEMORY_S)
        )
        if hidden < LEARNING_HIDDEN and score > LEARNING_SCORE:  # or it would learn the occluder
            self._looks_learned += 1
            share = max(1 / self._looks_learned, 1 - math.exp(-waited / LOOK_MEMORY_S))
            self.descriptor = likeness.blend(self.descriptor, descriptor, share)

    def miss(self, time: float, distance: float) -> None:
        """The detector looked and found nobody. The distance is to the predicted box's look."""
        waited, self.last_look = time - self.last_look, time
        self.missed_s += waited
        self.quality *= math.exp(
            -waited * max(1 - self.hidden / EXCUSING_HIDDEN, 0) / QUALITY_MEMORY_S
        )
        self._alike = distance < ALIKE

    def urgency(self, time: float) -> float:
        waited = time - self.last_look
        if self.missed_s > LOST_AFTER_S:
            return LOST_URGENCY_A_SECOND * waited * (1 - self.hidden / 2)
        return URGENCY_A_SECOND * waited + (self.id is None) + min(self.hidden, 0.5) / 2

    def is_credible(self, time: float, in_view: float) -> bool:
        """Whether the person is more likely in the box than not."""
        if self.quality < (LEAST_QUALITY if self.moved else LEAST_STILL_QUALITY):
            return False
        if in_view < (LEAST_IN_VIEW if self.last_seen == time else LEAST_IN_VIEW_UNSEEN):
            return False
        patience = EXCUSED_COASTING_S if self.hidden > HIDDEN or self._alike else COASTING_S
        return self.missed_s <= min(patience, self.last_seen - self.born)
