"""A broker's URL, and the files that it names."""

import re
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from camera_daemon.files import read_login
from camera_daemon.types import InputError

PORTS = {"mqtt": 1883, "mqtts": 8883, "nats": 4222, "tls": 4222}
OPTIONS = ("credentials", "ca")
_SERVER = re.compile(r"(?:(\w[\w.-]{0,252})|\[([0-9a-fA-F:.]+)\])(?::(\d{1,5}))?", re.ASCII)


@dataclass(frozen=True)
class Destination:
    scheme: str
    servers: tuple[tuple[str, int], ...]
    tls: ssl.SSLContext | None
    login: tuple[str, str] | None = field(repr=False)

    @property
    def is_mqtt(self) -> bool:
        return self.scheme.startswith("mqtt")

    @property
    def name(self) -> str:
        """In logs and metrics. The cursors belong to it, so a cluster may gain nodes."""
        return self.urls[0]

    @property
    def urls(self) -> list[str]:
        hosts = ((f"[{host}]" if ":" in host else host, port) for host, port in self.servers)
        return [f"{self.scheme}://{host}:{port}" for host, port in hosts]


def _server(text: str, scheme: str) -> tuple[str, int]:
    found = _SERVER.fullmatch(text.removeprefix(f"{scheme}://"))
    if not found or not 0 < (port := int(found[3] or PORTS[scheme])) < 65_536:
        raise InputError(f"--to: {scheme}:// must be followed by HOST or HOST:PORT")
    return (found[1] or found[2]).lower(), port


def _verifying(authority: Path | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=authority)
    except ssl.SSLError:
        raise InputError(f"{authority}: holds no PEM certificate") from None
    except OSError as error:
        raise InputError(f"{authority}: {error.strerror}") from None


def parse_destination(url: str) -> Destination:
    """No error repeats the URL, which may hold a password by mistake."""
    scheme, _, rest = url.partition("://")
    if (scheme := scheme.lower()) not in PORTS:
        raise InputError("--to: a URL must begin with mqtt://, mqtts://, nats:// or tls://")
    place, _, query = rest.partition("?")
    pairs = [pair.partition("=") for pair in query.split("&") if pair]
    is_known = all(name in OPTIONS and value for name, _, value in pairs)
    if "@" in place or ("@" in query and not is_known):
        raise InputError(
            "--to: every user of this machine can read a command line; "
            "put USER:PASSWORD in a file, and add ?credentials=FILE"
        )
    if not is_known:
        raise InputError("--to: the options after ? are credentials=FILE and ca=FILE")
    files = {name: Path(unquote(value)) for name, _, value in pairs}
    if any(":" in str(path) and not path.exists() for path in files.values()):
        raise InputError("--to: credentials= and ca= must each name a file")
    servers = tuple(_server(text, scheme) for text in place.rstrip("/").split(","))
    if scheme.startswith("mqtt") and len(servers) > 1:
        raise InputError("--to: an MQTT URL names one broker; repeat --to for several")
    is_encrypted = scheme in ("mqtts", "tls")
    if "ca" in files and not is_encrypted:
        raise InputError("--to: ca= needs mqtts:// or tls://")
    return Destination(
        scheme,
        servers,
        _verifying(files.get("ca")) if is_encrypted else None,
        read_login(files["credentials"]) if "credentials" in files else None,
    )
