"""Who is in one zone, whether that is a crowd, and how long its queue takes."""

import statistics
from collections import deque
from collections.abc import Hashable

from camera_daemon.messages import CrowdingEvent, ZoneNow
from camera_daemon.settings import Zone

CROWDING_HOLD_S = 3.0  # a group that walks through is no crowd
CALM_SHARE = 0.7
SHORTEST_WAIT_S = 4.0  # anyone quicker only crossed the queue
RECENT_WAITS, RECENT_S = 9, 900.0


class Occupancy:
    def __init__(self, zone: Zone) -> None:
        self.zone, self.crowded = zone, False
        self.entered: dict[Hashable, float] = {}
        self._waits: deque[tuple[float, float]] = deque(maxlen=RECENT_WAITS)
        self._last_agreed = 0.0

    def leave(self, person: Hashable, time: float) -> float:
        """Returns how long they stayed."""
        dwell = max(time - self.entered.pop(person), 0)
        if dwell >= SHORTEST_WAIT_S:
            self._waits.append((time, dwell))
        return dwell

    def judge_crowding(self, time: float, at_once: bool) -> CrowdingEvent | None:
        zone, count = self.zone, len(self.entered)
        if zone.crowded_at is None:
            crowded = False
        elif self.crowded:
            calm_at = int(CALM_SHARE * zone.crowded_at) if zone.calm_at is None else zone.calm_at
            crowded = count > calm_at
        else:
            crowded = count >= zone.crowded_at
        if crowded == self.crowded:
            self._last_agreed = time
        elif at_once or time - self._last_agreed >= CROWDING_HOLD_S:
            self.crowded, self._last_agreed = crowded, time
            return CrowdingEvent(zone=zone.name, crowded=crowded, occupancy=count)
        return None

    def now(self, time: float) -> ZoneNow:
        return ZoneNow(
            len(self.entered), self.crowded, self._wait(time) if self.zone.queue else None
        )

    def _wait(self, time: float) -> float:
        """Those who left say nothing of a queue that has stalled; those still in it do."""
        if not self.entered:
            return 0.0
        served = [dwell for left, dwell in self._waits if time - left < RECENT_S]
        so_far = time - statistics.median(self.entered.values())
        return round(max(statistics.median(served or [0]), so_far), 1)
