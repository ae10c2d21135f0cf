"""What the control socket does."""

import logging
import os
import time
from collections.abc import Sequence
from pathlib import Path

import msgspec

from camera_daemon.config import load_config, revision
from camera_daemon.redaction import redacted
from camera_daemon.requests import BackgroundPicture, Command, Look, Refusal, Status
from camera_daemon.service.daemon import Daemon
from camera_daemon.types import InputError, one_line

FIXED_AT_START = ("sensor", "publish", "replay_port", "encrypt", "state_dir")
PATIENCE_S = 3.0

log = logging.getLogger(__name__)


class Control:
    def __init__(self, daemon: Daemon, config_path: Path | None, overrides: Sequence[str]) -> None:
        self._daemon, self._overrides = daemon, overrides
        self._config_path = config_path and config_path.absolute()

    def handle(self, request: Command) -> msgspec.Struct:
        """In the control socket's thread, so `status` answers even when the frame loop is stuck."""
        if request.command == "status":
            return self._status()
        if request.command == "look":
            return self._look()
        task = self.reload if request.command == "reload" else self._background
        try:
            return self._daemon.submit(task).result(PATIENCE_S)
        except TimeoutError:
            return Refusal("the frame loop is busy; it will do this when it can", "busy")

    def reload(self) -> Status | Refusal:
        old = self._daemon.sensor.config
        try:
            config = load_config(self._config_path, self._overrides)
            fixed = [key for key in FIXED_AT_START if getattr(config, key) != getattr(old, key)]
            if fixed:
                cause = f"{', '.join(fixed)}: changes only with a restart"
                refusal = Refusal(cause, "needs_restart")
            elif not config.source:
                refusal = Refusal("source: not set")
            else:
                self._daemon.reconfigure(config)
                log.info("reloaded; the configuration is now %s", revision(config))
                return self._status()
        except (InputError, OSError) as error:
            refusal = Refusal(one_line(error))
        log.error("not reloaded, nothing has changed: %s", refusal.error)
        return refusal

    def _status(self) -> Status:
        daemon, now = self._daemon, time.monotonic()
        return Status(
            health=daemon.last_health,
            age_s=round(now - daemon.health.since, 2),
            uptime_s=round(now - daemon.started, 1),
            pid=os.getpid(),
            config_path=str(self._config_path) if self._config_path else None,
            overrides=[override.partition("=")[0].strip() for override in self._overrides],
            source=redacted(daemon.sensor.config.source or ""),
            source_error=daemon.feed.problem,
            aspect=daemon.sensor.pipeline.aspect,
            publish=daemon.outlet.endpoint,
        )

    def _look(self) -> Look:
        daemon, sensor = self._daemon, self._daemon.sensor
        smallest = sensor.config.detector.smallest_height
        return Look(daemon.last_frame, daemon.last_health, sensor.pipeline.working_size, smallest)

    def _background(self) -> BackgroundPicture | Refusal:
        planes = self._daemon.sensor.pipeline.background()
        if planes is None:
            return Refusal("the camera has given no picture yet", "busy")
        log.info("the learned background was requested on the control socket")
        luma, blue, red = (plane.tobytes() for plane in planes)
        return BackgroundPicture(planes.shape[2], planes.shape[1], (luma, blue, red))
