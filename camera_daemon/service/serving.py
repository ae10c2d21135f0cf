"""Puts the daemon together, and runs it."""

import logging
import signal
from collections.abc import Sequence
from pathlib import Path

from camera_daemon.config import load_config, local_endpoint
from camera_daemon.redaction import redacted
from camera_daemon.requests import Command
from camera_daemon.service.control import Control
from camera_daemon.service.daemon import Daemon
from camera_daemon.service.memory import load_memory
from camera_daemon.service.scene_store import load_scene
from camera_daemon.service.sensor import Sensor
from camera_daemon.sources.feed import Feed
from camera_daemon.stream.endpoints import FOR_OWNER, bind_ipc
from camera_daemon.stream.outlet import opening_outlet
from camera_daemon.stream.responder import Responder
from camera_daemon.types import InputError

log = logging.getLogger(__name__)


def serve(config_path: Path | None, overrides: Sequence[str]) -> None:
    """Runs until a recording ends, or until SIGTERM or SIGINT. SIGHUP reloads."""
    config = load_config(config_path, overrides)
    if not config.source:
        raise InputError("source: not set; give --source, or `source` in the configuration file")
    feed = Feed(config.source, config.video)
    with opening_outlet(config) as outlet:
        scene, memory = load_scene(config), load_memory(outlet.store)
        daemon = Daemon(Sensor(config, scene, memory, outlet.publisher.run), feed, outlet)
        control = Control(daemon, config_path, overrides)
        responder = Responder(outlet.context, "control", Command, control.handle)
        bind_ipc(responder.socket, local_endpoint(config, "control"), FOR_OWNER)
        signal.signal(signal.SIGHUP, lambda *_: daemon.submit(control.reload))
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: setattr(daemon, "stopping", True))
        if redacted(config.source) != config.source:
            log.warning("the source's URL holds a secret; video.credentials can name a file for it")
        log.info("publishing on %s", outlet.endpoint)
        with responder:
            outlet.workers.append(responder)
            daemon.run()
