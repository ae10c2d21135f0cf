"""The loop that owns the clocks: frames in at their own pace, messages out."""

import logging
import signal
import socket
import time
from collections.abc import Callable
from contextlib import closing

from camera_daemon.arrays import Frame
from camera_daemon.config import publish_endpoint, revision, state_dir
from camera_daemon.messages import SourceState
from camera_daemon.outcome import Outcome
from camera_daemon.pipeline import Pipeline
from camera_daemon.service.health import Health
from camera_daemon.service.scene_store import load_scene, save_scene, scene_path
from camera_daemon.settings import Config
from camera_daemon.sources.opening import SIMULATED, Source, open_source
from camera_daemon.stream.composing import frame_message, record_messages
from camera_daemon.stream.publisher import Publisher, publishing
from camera_daemon.types import EndReason, InputError

MOST_LAG_S = 1.0  # further behind than this, frames are dropped
LONGEST_DROP_S = 0.5  # but never all of them
NAP_S = 0.1
SAVE_PERIOD_S = 600
END_REASONS: dict[SourceState, EndReason] = {
    "ended": "source_ended",
    "lost": "source_lost",
    "stopped": "stopped",
}

log = logging.getLogger(__name__)


class Daemon:
    def __init__(self, config: Config, pipeline: Pipeline, publisher: Publisher) -> None:
        self._pipeline, self._publisher = pipeline, publisher
        self._health = Health(revision(config), config.source == SIMULATED, time.monotonic())
        self._scene_path = scene_path(config) if config.scene.learn else None
        self._last_time = self._last_save = 0.0
        self._last_time_ns = time.time_ns()

    def play(self, source: Source, stopping: Callable[[], bool]) -> None:
        """However the source ends, open tracks are finished and delivered."""
        state: SourceState = "lost"
        started = time.monotonic()
        try:
            with closing(source.frames()) as frames:
                for frame in frames:
                    arrival = time.monotonic() if source.live else started + frame.time
                    self._wait_until(arrival, stopping)
                    if stopping():
                        break
                    self._take(frame, arrival)
            state = "stopped" if stopping() else "ended"
        finally:
            self._publish_records(self._pipeline.finish(END_REASONS[state]))
            self._publisher.publish(self._health.report(state, time.monotonic()))
            self._save_scene()

    def _save_scene(self) -> None:
        self._last_save = self._last_time
        if self._scene_path:
            save_scene(self._scene_path, self._pipeline.scene)

    def _wait_until(self, moment: float, stopping: Callable[[], bool]) -> None:
        while not stopping():
            now = time.monotonic()
            if now >= self._health.due:
                self._publisher.publish(self._health.report("running", now))
            if now >= moment:
                return
            time.sleep(min(moment - now, self._health.due - now, NAP_S))

    def _take(self, frame: Frame, arrival: float) -> None:
        lag = time.monotonic() - arrival
        if lag > MOST_LAG_S and frame.time - self._last_time < LONGEST_DROP_S:
            self._health.drops += 1
            return
        self._last_time, self._last_time_ns = frame.time, time.time_ns() - round(1e9 * lag)
        outcome = self._pipeline.step(frame)
        self._publisher.publish(
            frame_message(outcome.sightings, self._pipeline.label, self._last_time_ns)
        )
        self._publish_records(outcome)
        self._health.count_frame(time.monotonic() - arrival)
        if frame.time - self._last_save > SAVE_PERIOD_S:
            self._save_scene()

    def _publish_records(self, outcome: Outcome) -> None:
        for message in record_messages(
            outcome, self._pipeline.label, self._last_time, self._last_time_ns
        ):
            self._publisher.publish(message)


def serve(config: Config) -> None:
    """Runs until the source ends, or until SIGTERM or SIGINT."""
    if not config.source:
        raise InputError("source: not set; give --source, or `source` in the configuration file")
    signals: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda received, _: signals.append(received))
    source = open_source(config.source)
    pipeline = Pipeline(config, scene=load_scene(scene_path(config)))
    state_dir(config).mkdir(0o750, parents=True, exist_ok=True)
    with publishing(publish_endpoint(config), config.sensor or socket.gethostname()) as publisher:
        log.info("publishing on %s", publish_endpoint(config))
        Daemon(config, pipeline, publisher).play(source, lambda: bool(signals))
