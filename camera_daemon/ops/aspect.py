"""The shape of the camera's frame, which fractions of it do not tell."""

from camera_daemon.client.control import NotRunningError, ask
from camera_daemon.config import local_endpoint
from camera_daemon.requests import Command, Status
from camera_daemon.settings import Config


def live_aspect(config: Config) -> float | None:
    """None unless the daemon runs and has seen a frame."""
    try:
        return ask(local_endpoint(config, "control"), Command("status"), Status).aspect
    except NotRunningError:
        return None
