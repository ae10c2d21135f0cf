"""Creates, adds and revokes keys. The daemon notices changes within a second."""

import os
import re
from contextlib import suppress
from pathlib import Path

import zmq

from camera_daemon.stream.keys import PUBLIC_SUFFIX, SECRET_SUFFIX, KeyFolder, certificate, read_key
from camera_daemon.types import InputError


def _like_its_folder(path: Path) -> None:
    """What root makes here, the service's user must be able to read."""
    folder = path.parent.stat()
    with suppress(PermissionError):
        os.chown(path, folder.st_uid, folder.st_gid, follow_symlinks=False)


def _make_folder(path: Path) -> None:
    if not path.exists():
        path.mkdir(0o750)
        _like_its_folder(path)


def _write_new(path: Path, text: str, mode: int) -> None:
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "w") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    _like_its_folder(path)


def _check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
        raise InputError(f"{name!r}: a client's name is up to 64 letters, digits, _, ., @ and -")


def create_pair(stem: Path) -> tuple[Path, Path]:
    """Returns the public file and the secret one."""
    _check_name(stem.name)
    public_path, secret_path = Path(f"{stem}{PUBLIC_SUFFIX}"), Path(f"{stem}{SECRET_SUFFIX}")
    if taken := next(filter(Path.exists, (secret_path, public_path)), None):
        raise InputError(f"{taken}: exists already, and whoever knows that key would be locked out")
    public, secret = zmq.curve_keypair()
    _write_new(secret_path, certificate(public, secret), 0o600)
    _write_new(public_path, certificate(public), 0o644)
    return public_path, secret_path


def create_sensor_pair(keys: KeyFolder) -> tuple[Path, Path]:
    keys.state.mkdir(0o750, parents=True, exist_ok=True)
    _make_folder(keys.public.parent)
    return create_pair(keys.public.with_suffix(""))


def _client_path(keys: KeyFolder, name: str) -> Path:
    _check_name(name)
    return keys.clients / f"{name}{PUBLIC_SUFFIX}"


def listed_clients(keys: KeyFolder) -> dict[str, str | None]:
    """None for a damaged file, which must not stand in the way of a revocation."""
    listed: dict[str, str | None] = {}
    for path in keys.client_files():
        listed[path.stem] = None
        with suppress(InputError):
            listed[path.stem] = read_key(path).decode()
    return listed


def add_client(keys: KeyFolder, name: str, key_file: Path) -> None:
    path, key = _client_path(keys, name), read_key(key_file)
    if not keys.secret.exists():
        raise InputError(f"{keys.state}: the sensor has no keys yet; run `camera-ctl keys create`")
    if key == read_key(keys.secret):
        raise InputError(f"{key_file}: is the sensor's own key; add the one that the client made")
    listed = listed_clients(keys)
    if listed.get(name) == key.decode():
        return
    # Under two names, a key would outlive the revocation of one.
    for other, other_key in listed.items():
        if other == name or other_key == key.decode():
            raise InputError(f"that name or key is already listed as {other!r}; revoke it first")
    _make_folder(keys.clients)
    _write_new(path, certificate(key), 0o640)


def revoke_client(keys: KeyFolder, name: str) -> None:
    """Also one whose file was put there by hand, under any name."""
    files = {path.stem: path for path in keys.client_files()}
    if name not in files:
        known = ", ".join(map(repr, files)) or "none"
        raise InputError(f"no client is listed as {name!r}; those that are: {known}")
    files[name].unlink()
