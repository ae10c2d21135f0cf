"""The page's requests, answered from the daemon and its file."""

import functools
import socket
from collections.abc import Callable
from contextlib import suppress

import cv2
import numpy as np

from camera_daemon.arrays import Frame
from camera_daemon.client.control import ask
from camera_daemon.config import Values, load_config
from camera_daemon.ops.config_file import ConfigFile
from camera_daemon.ops.setup.floor_view import floor_view, tilt_degrees
from camera_daemon.ops.setup.layout import (
    ConflictError,
    inherited,
    layout_of,
    read_drawing,
    with_drawing,
)
from camera_daemon.ops.setup.mounting import Mounting
from camera_daemon.requests import BackgroundPicture, Command, Look, Status
from camera_daemon.scene.floor import fit_floor
from camera_daemon.types import InputError
from camera_daemon.vision.still import image_of


class Site:
    def __init__(self, file: ConfigFile, endpoint: str, announce: Callable[[str], None]) -> None:
        self._file, self._endpoint, self._announce = file, endpoint, announce
        self._mounting = Mounting()
        self._tilt = functools.lru_cache(maxsize=1)(self._find_tilt)

    def _status(self) -> Status:
        return ask(self._endpoint, Command("status"), Status)

    def layout(self) -> Values:
        config = load_config(self._file.path)
        place = f"{socket.gethostname()}:{self._file.path}"
        return {"file": place, "layout": layout_of(config), "template": inherited(config)}

    def live(self) -> Values:
        look, status = ask(self._endpoint, Command("look"), Look), self._status()
        self._mounting.observe(look)
        tilt = self._tilt(look.health.config_revision, status.aspect)
        return {
            "health": look.health,
            "tracks": look.frame.tracks if look.frame else [],
            "aspect": status.aspect,
            "findings": [found._asdict() for found in self._mounting.findings(look, status, tilt)],
        }

    def background(self) -> bytes:
        picture = ask(self._endpoint, Command("background"), BackgroundPicture)
        shape = picture.height, picture.width
        luma, blue, red = np.frombuffer(b"".join(picture.planes), np.uint8).reshape(3, *shape)
        return cv2.imencode(".jpg", image_of(Frame((luma, blue, red), 0)))[1].tobytes()

    def check(self, body: bytes) -> Values:
        """A conflict is left for `save` to report, when the user can settle it."""
        drawing, text = read_drawing(body), self._file.text()
        try:
            drawn = with_drawing(self._file.path, text, drawing, None)
        except ConflictError as conflict:
            drawing.base |= conflict.theirs
            drawn = with_drawing(self._file.path, text, drawing, None)
        return {"floor": floor_view(self._file.checked(drawn).floor)}

    def save(self, body: bytes) -> Values:
        drawing, aspect = read_drawing(body), None
        with suppress(InputError):  # the work is worth saving without a daemon too
            aspect = self._status().aspect
        path = self._file.path
        saved = self._file.rewrite(lambda text: with_drawing(path, text, drawing, aspect))
        self._announce(saved.message)
        return self.layout() | {"saved": saved}

    def _find_tilt(self, _revision: str, aspect: float | None) -> float | None:
        with suppress(InputError, OSError):
            if aspect and (floor := fit_floor(load_config(self._file.path).floor)):
                return tilt_degrees(floor, aspect)
        return None
