"""`camera-ctl forward` and `schema`."""

import argparse
import json
import logging
import re
from pathlib import Path

from camera_daemon.cli.parsing import Commands, add_command
from camera_daemon.config import state_dir
from camera_daemon.messages import JOURNALLED, TOPICS
from camera_daemon.settings import Config
from camera_daemon.types import InputError

METRICS_PORT = 9556


def _listening_address(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    if not re.fullmatch(r"[0-9]{1,5}", port) or not 0 < int(port) < 65_536:
        raise argparse.ArgumentTypeError(f"{text!r} is neither PORT nor ADDRESS:PORT")
    return host.strip("[]") or "127.0.0.1", int(port)


def _prefix(text: str) -> str:
    if not re.fullmatch(r"([\w-]{1,64}(/[\w-]{1,64}){0,7})?", text, re.ASCII):
        raise argparse.ArgumentTypeError("use letters, digits, - and _, with / between levels")
    return text


def _forward(arguments: argparse.Namespace) -> None:
    from camera_daemon.forwarding.destination import parse_destination
    from camera_daemon.forwarding.forwarder import Plan, forward
    from camera_daemon.forwarding.sensors import parse_sensor, read_sensors

    if not arguments.to and not arguments.metrics:
        raise InputError("give --to, or --metrics, or both")
    sensors = [parse_sensor(text, arguments.key) for text in arguments.endpoints]
    if arguments.sensors:
        sensors += read_sensors(arguments.sensors, arguments.key)
    plan = Plan(
        sensors,
        [parse_destination(url) for url in arguments.to],
        ["health", *(arguments.topic or JOURNALLED), *["frame"] * arguments.frames],
        arguments.state_dir or state_dir(Config()).with_name("camera-forward"),
        arguments.metrics,
        arguments.discovery_prefix,
    )
    logging.basicConfig(level=logging.INFO, format="camera-forward: %(message)s")
    try:
        forward(plan)
    except ModuleNotFoundError as error:
        raise InputError(f"{error.name} is missing: install the extra `forward`") from None


def _schema(arguments: argparse.Namespace) -> None:
    from camera_daemon.forwarding.schemas import schema

    print(json.dumps(schema(arguments.topic), indent=2))


def register(commands: Commands) -> None:
    add = add_command(
        commands,
        "forward",
        _forward,
        "carry sensors' messages to MQTT, NATS JetStream and Prometheus",
        "camera-ctl forward --from tcp://127.0.0.1:5556 --to mqtt://127.0.0.1 --metrics",
    ).add_argument
    add(
        "--from",
        dest="endpoints",
        action="extend",
        nargs="+",
        default=[],
        metavar="ENDPOINT",
        help="a sensor's stream; ENDPOINT,SENSOR.key if it is encrypted; repeat for several",
    )
    add("--sensors", type=Path, metavar="FILE", help="the same, one a line")
    add("--key", type=Path, metavar="NAME.key_secret", help="your key, for encrypted streams")
    add(
        "--to",
        action="extend",
        nargs="+",
        default=[],
        metavar="URL",
        help="mqtt://, mqtts://, nats:// or tls://HOST[:PORT][?credentials=FILE&ca=FILE]; "
        "repeat for several",
    )
    add(
        "--state-dir",
        type=Path,
        metavar="DIR",
        help="for the cursors; default: ~/.local/state/camera-forward",
    )
    add(
        "--topic",
        action="append",
        choices=TOPICS,
        help="repeat for several; default: all but frame; health always goes",
    )
    add("--frames", action="store_true", help="forward the topic frame as well")
    add(
        "--metrics",
        type=_listening_address,
        nargs="?",
        const=str(METRICS_PORT),
        metavar="[ADDRESS:]PORT",
        help=f"serve Prometheus; default: 127.0.0.1:{METRICS_PORT}",
    )
    add(
        "--discovery-prefix",
        type=_prefix,
        default="homeassistant",
        metavar="TOPIC",
        help="Home Assistant's; '' for no discovery; default: homeassistant",
    )
    add_command(
        commands, "schema", _schema, "print a topic's JSON Schema", "camera-ctl schema event"
    ).add_argument("topic", choices=[*TOPICS, "gap"])
