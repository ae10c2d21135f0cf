"""How `camera-ctl` finds the daemon that it is meant for."""

import argparse
from contextlib import suppress
from pathlib import Path

from camera_daemon.cli.parsing import Parser
from camera_daemon.client import Keys
from camera_daemon.client.control import ask
from camera_daemon.config import INSTALLED, INSTALLED_STATE, load_config, local_endpoint
from camera_daemon.requests import Command, Status
from camera_daemon.settings import Config
from camera_daemon.types import InputError


def add_daemon_options(parser: Parser) -> None:
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help=f"default: the running daemon's, or {INSTALLED}"
    )
    parser.add_argument("--state-dir", metavar="DIR", help="default: the configuration's")
    parser.add_argument("--json", action="store_true", help="for scripts")


def _given_config_path(arguments: argparse.Namespace) -> Path | None:
    is_installed = not arguments.state_dir and INSTALLED.exists()
    return arguments.config or (INSTALLED if is_installed else None)


def _state_override(arguments: argparse.Namespace) -> list[str]:
    """The unit names the installed daemon's folder, whatever its file says."""
    state = arguments.state_dir or (_given_config_path(arguments) == INSTALLED and INSTALLED_STATE)
    return [f"state_dir={state}"] if state else []


def daemon_endpoint(arguments: argparse.Namespace, name: str = "control") -> str:
    """The file is read only if need be: it may be private, or hold a mistake."""
    override = _state_override(arguments)
    return local_endpoint(load_config(None if override else arguments.config, override), name)


def daemon_config_path(arguments: argparse.Namespace) -> Path | None:
    if not (path := _given_config_path(arguments)):
        with suppress(InputError):
            running = ask(daemon_endpoint(arguments), Command("status"), Status).config_path
            return Path(running) if running else None
    return path


def daemon_config(arguments: argparse.Namespace) -> Config:
    return load_config(daemon_config_path(arguments), _state_override(arguments))


def add_subscriber_options(parser: Parser) -> None:
    parser.add_argument(
        "endpoint", nargs="?", metavar="ENDPOINT", help="default: this device's daemon"
    )
    parser.add_argument(
        "--key", type=Path, metavar="NAME.key_secret", help="your key, for an encrypted stream"
    )
    parser.add_argument(
        "--sensor-key", type=Path, metavar="SENSOR.key", help="and the sensor's public one"
    )
    add_daemon_options(parser)


def subscriber_keys(arguments: argparse.Namespace) -> Keys | None:
    if bool(arguments.key) != bool(arguments.sensor_key):
        raise InputError("--key and --sensor-key go together")
    return Keys(arguments.key, arguments.sensor_key) if arguments.key else None
