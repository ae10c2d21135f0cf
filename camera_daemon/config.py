"""Builds the configuration from a preset, a template, a file and `KEY=VALUE`, in that order."""

import datetime
import hashlib
import operator
import os
import re
import tomllib
import unicodedata
import zoneinfo
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, get_args, get_type_hints

import msgspec

from camera_daemon.files import read_text
from camera_daemon.geometry import check_geometry
from camera_daemon.redaction import redacted
from camera_daemon.settings import PRESETS, Config
from camera_daemon.types import InputError

MOST_BYTES = 1 << 20
INSTALLED = Path("/etc/camera-daemon/config.toml")
INSTALLED_STATE = "/var/lib/camera-daemon"
Values = dict[str, Any]


def flattened(table: Values, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        is_known = key in Config.__struct_fields__
        if isinstance(value, dict) and not prefix and key not in SHAPES and (value or is_known):
            yield from flattened(value, f"{key}.")
        else:
            yield prefix + key, value


SHAPES = ("lines", "zones", "masks", "rooms")
PATHS = ("template", "source", "state_dir", "detector.model", "video.credentials")
DEFAULTS = dict(flattened(msgspec.to_builtins(Config())))


def converted(values: Values) -> Config:
    nested: Values = {}
    for key, value in values.items():
        section, _, name = key.rpartition(".")
        (nested.setdefault(section, {}) if section else nested)[name] = value
    return msgspec.convert(nested, Config, strict=False)  # overrides arrive as text


def _choices(key: str) -> tuple[str, ...]:
    kind: Any = Config
    for name in key.split("."):
        kind = get_type_hints(kind)[name]
    return tuple(map(str, get_args(get_args(kind)[0]) or get_args(kind)))  # it may be optional


def _explained(key: str, value: Any, error: msgspec.ValidationError) -> str:
    cause, _, place = str(error).partition(" - at `")
    if key in SHAPES and (found := re.search(r"\[(\d+)]\.?([^`]*)", place)):
        shape = value[int(found[1])]
        name = shape.get("name") if isinstance(shape, dict) else None
        which = f"{key[:-1]} {name!r}" if name else f"entry {int(found[1]) + 1} of [[{key}]]"
        key = f"{which} {found[2]}".rstrip()
    elif cause.startswith("Invalid enum value"):
        cause = f"Must be one of {', '.join(_choices(key))}, not {value!r}"
    return f"{key}: {cause[0].lower()}{redacted(cause[1:])}"


def check_key(key: str, origin: object) -> None:
    if key not in DEFAULTS:
        import difflib

        similar = difflib.get_close_matches(key.lower(), DEFAULTS, 1)
        hint = f"; did you mean {similar[0]}?" if similar else ""
        raise InputError(f"{origin}: unknown setting {redacted(key)!r}{hint}")


def _composed(name: Any) -> Any:
    return unicodedata.normalize("NFC", name) if isinstance(name, str) else name


def _respell(shape: Values) -> None:
    """An accent can be typed in two ways, and a time of day without its seconds."""
    if "name" in shape:
        shape["name"] = _composed(shape["name"])
    if isinstance(shape.get("lines"), list):
        shape["lines"] = [_composed(name) for name in shape["lines"]]
    if re.fullmatch(r"\d?\d:\d\d", str(shape.get("reset_at"))):
        shape["reset_at"] = f"{shape['reset_at']:0>5}:00"


def checked_values(values: Values, origin: object) -> Values:
    for key, value in values.items():
        check_key(key, origin)
        for shape in value if key in SHAPES and isinstance(value, list) else ():
            if isinstance(shape, dict):
                _respell(shape)
        try:
            converted({key: value})
        except msgspec.ValidationError as error:
            raise InputError(f"{origin}: {_explained(key, value, error)}") from None
    return values


def parsed(text: str, origin: object) -> Values:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{origin}: not valid TOML: {error}") from None


def _anchored(values: Values, folder: Path) -> Values:
    """A service has no useful working folder."""
    for key in values.keys() & PATHS:
        if values[key] != "simulated" and "://" not in values[key]:
            values[key] = str(folder / os.path.expanduser(values[key]))  # noqa: PTH111
    return values


def file_values(path: Path, text: str | None = None) -> Values:
    """What this one file sets, by dotted key."""
    table = parsed(read_text(path, MOST_BYTES) if text is None else text, path)
    return _anchored(checked_values(dict(flattened(table)), path), path.absolute().parent)


def _over_template(site: Values) -> Values:
    """A site's shape replaces the template's of the same name, and adds to the others."""
    template = file_values(Path(site["template"]))
    if "template" in template:
        raise InputError(f"{site['template']}: a template cannot have a template")
    if site.keys() & {"floor.points", "floor.matrix"}:  # parts of two floors make no floor
        template = {key: value for key, value in template.items() if not key.startswith("floor.")}
    values = template | site
    for key in site.keys() & template.keys() & set(SHAPES):
        own = {shape["name"] for shape in site[key]}
        values[key] = [shape for shape in template[key] if shape["name"] not in own] + site[key]
    return values


def _override(text: str) -> Values:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals or "://" in key:
        raise InputError(f"command line: {redacted(text)!r} is not KEY=VALUE")
    is_list = key in (*SHAPES, "floor.points", "floor.matrix")
    given = parsed(f"list = {value}", f"command line: {key}")["list"] if is_list else value
    return checked_values({key: given}, "command line")


def typed(assignment: str) -> Values:
    """`KEY=VALUE` as a file would hold it."""
    ((key, value),) = _anchored(_override(assignment), Path.cwd()).items()
    if isinstance(value, str):
        value = operator.attrgetter(key)(converted({key: value}))
    return {key: value}


def load_config(
    path: Path | None = None, overrides: Sequence[str] = (), text: str | None = None
) -> Config:
    """With `text`, as if the file at `path` held that."""
    own = file_values(path, text) if path else {}
    given = {key: value for override in overrides for key, value in _override(override).items()}
    if template := given.get("template") or own.get("template"):
        own = _over_template(own | {"template": template})
    values = own | given
    config = converted(dict(flattened(PRESETS[values.get("preset", "default")])) | values)
    if config.tracker.least_score > config.tracker.start_score:
        raise InputError("tracker.least_score: must not be above tracker.start_score")
    check_geometry(config)
    site_timezone(config)
    return config


def shown(config: Config) -> Values:
    """Every setting by its dotted key, without secrets."""
    source = config.source and redacted(config.source)
    return dict(flattened(msgspec.to_builtins(config))) | {"source": source}


def differences(old: Config, new: Config) -> dict[str, tuple[Any, Any]]:
    """The old and the new value as they are shown, so a changed password is `***` twice."""
    ours, theirs = shown(old), shown(new)
    return {
        key: (ours[key], theirs[key])
        for key in ours
        if ours[key] != theirs[key] or (key == "source" and old.source != new.source)
    }


def revision(config: Config) -> str:
    """Equal for equal settings. A hash of a password could be guessed, so they are left out."""
    return hashlib.sha256(msgspec.json.encode(shown(config))).hexdigest()[:12]


def site_timezone(config: Config) -> datetime.tzinfo | None:
    """None is the system's, as in `datetime`."""
    try:
        return zoneinfo.ZoneInfo(config.timezone) if config.timezone else None
    except (KeyError, ValueError, OSError):
        raise InputError(
            f"timezone: {config.timezone!r} is not a name like Europe/Vienna"
        ) from None


def state_dir(config: Config) -> Path:
    if config.state_dir:
        return Path(config.state_dir).absolute()
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "camera-daemon"


def local_endpoint(config: Config, name: str) -> str:
    """Of the socket `stream`, `replay` or `control` in the state folder."""
    return f"ipc://{state_dir(config) / name}.sock"
