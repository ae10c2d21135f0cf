"""The daemon's own condition, once a second."""

import time

from camera_daemon.messages import HealthMessage, SourceState

PERIOD_S = 1.0


class Health:
    """Times are from the monotonic clock."""

    def __init__(self, revision: str, simulated: bool, now: float) -> None:
        self._revision, self._simulated = revision, simulated
        self._since, self._frames, self._worst_latency = now, 0, 0.0
        self.drops = 0

    @property
    def due(self) -> float:
        return self._since + PERIOD_S

    def count_frame(self, latency: float) -> None:
        self._frames += 1
        self._worst_latency = max(self._worst_latency, latency)

    def report(self, state: SourceState, now: float) -> HealthMessage:
        message = HealthMessage(
            time_ns=time.time_ns(),
            source_state=state,
            simulated=self._simulated,
            frame_rate=round(self._frames / max(now - self._since, 1e-6), 2),
            drops=self.drops,
            latency_ms=round(1000 * self._worst_latency, 2),
            config_revision=self._revision,
        )
        self._since, self._frames, self._worst_latency = now, 0, 0.0
        return message
