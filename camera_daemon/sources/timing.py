"""The time of a live frame."""

import math

PULL = 0.05  # of the way to the arrival time, each frame
MOST_JITTER_S = 0.6
SHORTEST_STEP_S = 0.002
# Frames that a network held up keep their own times, as long as the delay then shrinks.
LONGEST_STALL_S = 4.0
LEAST_CATCHING_UP, CATCHING_UP_SLACK_S = 0.25, 0.1  # the first in seconds a second


class FrameClock:
    """Arrivals are jittery but true; a camera's stamps are smooth but drift, reset and wrap."""

    def __init__(self) -> None:
        self._time = -math.inf
        self.forget_stamps()

    def forget_stamps(self) -> None:
        """Those of a new connection have nothing to do with the old ones."""
        self._stamp = math.inf
        self._stall: tuple[float, float] | None = None
        """The arrival and the delay of the first frame that came late."""

    def time(self, arrival: float, stamp: float | None) -> float:
        time, stall, self._stall = arrival, self._stall, None
        if stamp is not None and stamp > self._stamp:
            expected = self._time + stamp - self._stamp
            delay = arrival - expected
            if abs(delay) < MOST_JITTER_S:
                time = expected + PULL * delay
            elif 0 < delay < LONGEST_STALL_S:
                since, first_delay = stall = stall or (arrival, delay)
                if (
                    first_delay - delay
                    > LEAST_CATCHING_UP * (arrival - since) - CATCHING_UP_SLACK_S
                ):
                    time, self._stall = expected, stall
        self._stamp = self._stamp if stamp is None else stamp
        self._time = max(time, self._time + SHORTEST_STEP_S)
        return self._time
