"""Builds the configuration from a preset, a TOML file and `KEY=VALUE` overrides, in that order."""

import difflib
import hashlib
import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from camera_daemon.files import read_text
from camera_daemon.settings import PRESETS, Config
from camera_daemon.types import InputError

MOST_BYTES = 1 << 20
Values = dict[str, Any]


def _flattened(table: Values, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict) and not prefix and (value or key in Config.__struct_fields__):
            yield from _flattened(value, f"{key}.")
        else:
            yield prefix + key, value


DEFAULTS = dict(_flattened(msgspec.to_builtins(Config())))
PATHS = ("source", "state_dir", "detector.model")


def _convert(values: Values) -> Config:
    nested: Values = {}
    for key, value in values.items():
        section, _, name = key.rpartition(".")
        (nested.setdefault(section, {}) if section else nested)[name] = value
    return msgspec.convert(nested, Config, strict=False)  # overrides arrive as text


def _checked(values: Values, origin: str) -> Values:
    for key, value in values.items():
        if key not in DEFAULTS:
            similar = difflib.get_close_matches(key.lower(), DEFAULTS, 1)
            hint = f"; did you mean {similar[0]}?" if similar else ""
            raise InputError(f"{origin}: unknown setting {key!r}{hint}")
        try:
            _convert({key: value})
        except msgspec.ValidationError as error:
            cause = re.sub(r" - at `.*", "", str(error))
            raise InputError(f"{origin}: {key}: {cause[0].lower()}{cause[1:]}") from None
    return values


def _read(path: Path) -> Values:
    try:
        table = tomllib.loads(read_text(path, MOST_BYTES))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
    values = _checked(dict(_flattened(table)), str(path))
    for key in values.keys() & PATHS:  # a service has no useful working folder
        if values[key] != "simulated" and "://" not in values[key]:
            values[key] = str(path.parent / os.path.expanduser(values[key]))  # noqa: PTH111
    return values


def load_config(path: Path | None = None, overrides: Sequence[str] = ()) -> Config:
    values = _read(path) if path else {}
    for override in overrides:
        key, equals, value = override.partition("=")
        if not equals:
            raise InputError(f"command line: {override!r} is not KEY=VALUE")
        values |= _checked({key.strip(): value.strip()}, "command line")
    config = _convert(dict(_flattened(PRESETS[values.get("preset", "default")])) | values)
    if config.tracker.least_score > config.tracker.start_score:
        raise InputError("tracker.least_score: must not be above tracker.start_score")
    return config


def revision(config: Config) -> str:
    """Equal for equal settings."""
    return hashlib.sha256(msgspec.json.encode(config)).hexdigest()[:12]


def state_dir(config: Config) -> Path:
    if config.state_dir:
        return Path(config.state_dir).absolute()
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "camera-daemon"


def publish_endpoint(config: Config) -> str:
    return config.publish or f"ipc://{state_dir(config) / 'stream.sock'}"
