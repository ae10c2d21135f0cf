"""How FFmpeg is told to open a live camera."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote

import av

from camera_daemon.files import read_login
from camera_daemon.settings import VideoSettings
from camera_daemon.types import InputError

TIMEOUT_S = 4.0
# FFmpeg would otherwise hold back the first seconds to study them.
PROMPT = {"analyzeduration": "500000", "fpsprobesize": "0"}
# AVFMT_FLAG_NONBLOCK, which has no name as an option. No timeout ends a blocking read of V4L2.
NEVER_BLOCK = {"fflags": "+4"}


@dataclass(frozen=True)
class Address:
    target: str = field(repr=False)
    format: str | None
    options: dict[str, str]

    def open(self) -> av.container.InputContainer:
        return av.open(
            self.target,
            format=self.format,
            container_options=self.options,
            timeout=(2 * TIMEOUT_S, TIMEOUT_S),
            metadata_errors="replace",
        )


def _credentials(settings: VideoSettings) -> tuple[str, str] | None:
    from_systemd = Path(os.environ.get("CREDENTIALS_DIRECTORY", os.devnull)) / "camera"
    path = Path(settings.credentials) if settings.credentials else from_systemd
    if not settings.credentials and not path.exists():
        return None
    if ":" in str(path) and not path.exists():
        raise InputError("video.credentials: must name a file that holds the login")
    return read_login(path)


def _with_login(scheme: str, rest: str, login: tuple[str, str] | None) -> str:
    given, _, place = rest.rpartition("@")
    user, _, password = given.partition(":")
    if "/" in user or (password.partition("/")[0].isdecimal() and "/" in password):
        given, place = "", rest  # the @ is in the path
    if not place.partition("/")[0]:
        raise InputError("source: the URL has no host")
    if given and not login:
        login = unquote(user), unquote(password)
    prefix = ":".join(quote(part, safe="") for part in login) + "@" if login else ""
    return f"{scheme}://{prefix}{place}"


def address_of(source: str, settings: VideoSettings) -> Address:
    scheme, is_url, rest = source.partition("://")
    if not is_url:
        wishes = {"video_size": settings.size, "framerate": settings.rate}
        options = {key: str(wish) for key, wish in wishes.items() if wish}
        return Address(source, "v4l2", options | NEVER_BLOCK)
    scheme = scheme.lower()
    if scheme not in ("rtsp", "http"):
        raise InputError("source: a URL must begin with rtsp:// or http://")
    target = _with_login(scheme, rest, _credentials(settings))
    if scheme == "rtsp":
        options = {"rtsp_transport": settings.transport, "allowed_media_types": "video"}
        # A key frame comes as one burst, which overflows the usual UDP buffer.
        return Address(target, "rtsp", PROMPT | options | {"buffer_size": "4194304"})
    # A playlist, a redirection or the environment's proxy could lead to another host.
    only = {"format_whitelist": "mpjpeg,mjpeg,jpeg_pipe,mpegts", "protocol_whitelist": "http,tcp"}
    return Address(target, None, PROMPT | only | {"max_redirects": "0", "http_proxy": ""})
