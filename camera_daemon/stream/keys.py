"""CURVE keys, as ZeroMQ certificate files: the sensor's pair, and its clients' public keys."""

from pathlib import Path
from typing import NamedTuple

from zmq.utils import z85

from camera_daemon.files import read_text
from camera_daemon.types import InputError

PUBLIC_SUFFIX, SECRET_SUFFIX = ".key", ".key_secret"
KEY_LENGTH = 40


class KeyFolder(NamedTuple):
    state: Path

    @property
    def public(self) -> Path:
        return self.state / f"keys/sensor{PUBLIC_SUFFIX}"

    @property
    def secret(self) -> Path:
        return self.public.with_suffix(SECRET_SUFFIX)

    @property
    def clients(self) -> Path:
        return self.state / "keys/clients"

    def check(self) -> None:
        if not self.secret.exists():
            raise InputError(
                "publish: it needs keys; run `camera-ctl keys create`, then `keys add`"
            )
        if not self.clients.is_dir():
            raise InputError("publish: it needs a list of clients; run `camera-ctl keys add`")

    def client_files(self) -> list[Path]:
        return sorted(self.clients.glob(f"*{PUBLIC_SUFFIX}"))


def read_key(path: Path, kind: str = "public") -> bytes:
    """In Z85. pyzmq's own reader takes any text for a key."""
    for line in read_text(path, 1 << 16).splitlines():
        name, _, value = line.partition("=")
        key = value.strip().strip('"').encode()
        is_key = len(key) == KEY_LENGTH and set(key) <= set(z85.Z85CHARS)
        if is_key and name.strip() == f"{kind}-key":
            return key
    raise InputError(f"{path}: holds no {kind} key")


def certificate(public: bytes, secret: bytes | None = None) -> str:
    keys = {"public": public, "secret": secret}
    lines = (f'    {kind}-key = "{key.decode()}"\n' for kind, key in keys.items() if key)
    return "curve\n" + "".join(lines)
