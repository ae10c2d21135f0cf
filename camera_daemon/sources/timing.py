"""The time of a live frame."""

PULL = 0.05  # of the way to the arrival time, each frame
MOST_JITTER_S = 0.6
SHORTEST_STEP_S = 0.002


class FrameClock:
    """Arrivals are jittery but true; a camera's stamps are smooth but drift, reset and wrap."""

    def __init__(self) -> None:
        self._time, self._stamp = -float("inf"), 0.0

    def time(self, arrival: float, stamp: float | None) -> float:
        time = arrival
        if stamp is not None:
            expected = self._time + stamp - self._stamp
            if stamp > self._stamp and abs(expected - arrival) < MOST_JITTER_S:
                time = expected + PULL * (arrival - expected)
            self._stamp = stamp
        self._time = max(time, self._time + SHORTEST_STEP_S)
        return self._time
