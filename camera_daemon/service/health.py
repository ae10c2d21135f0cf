"""The daemon's own condition, once a second."""

from camera_daemon.config import revision
from camera_daemon.messages import HealthMessage, JournalStatus, LineCount, SourceState
from camera_daemon.service.sensor import Sensor
from camera_daemon.settings import Config
from camera_daemon.sources.opening import SIMULATED

PERIOD_S = 1.0


class Health:
    """Times are from the monotonic clock."""

    def __init__(self, now: float) -> None:
        self.since, self._frames, self._worst_latency = now, 0, 0.0
        self._hurried = 0
        self._revision: tuple[Config | None, str] = None, ""

    @property
    def due(self) -> float:
        return self.since + PERIOD_S

    def count_frame(self, latency: float, hurried: bool) -> None:
        self._frames += 1
        self._hurried += hurried
        self._worst_latency = max(self._worst_latency, latency)

    def report(
        self, now: float, sensor: Sensor, state: SourceState, drops: int, journal: JournalStatus
    ) -> HealthMessage:
        if self._revision[0] is not sensor.config:
            self._revision = sensor.config, revision(sensor.config)
        message = HealthMessage(
            time_ns=sensor.now_ns,
            source_state=state,
            condition=sensor.condition,
            simulated=sensor.config.source == SIMULATED,
            frame_rate=round(self._frames / max(now - self.since, PERIOD_S / 2), 2),
            drops=drops,
            hurried=self._hurried,
            latency_ms=round(1000 * self._worst_latency, 2),
            config_revision=self._revision[1],
            calibration=sensor.calibration,
            journal=journal,
            lines={
                name: LineCount(line.inward, line.outward)
                for name, line in sensor.tally.lines.items()
            },
            zones=sensor.pipeline.counter.zones_now(),
            rooms=dict(sensor.tally.memory.rooms),
        )
        self.since, self._frames, self._worst_latency = now, 0, 0.0
        return message
