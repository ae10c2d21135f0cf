"""The `camera-ctl` command."""

import argparse
import itertools
import json
import sys

import msgspec

from camera_daemon.cli.lines import describe
from camera_daemon.cli.parsing import (
    Parser,
    add_command,
    add_config_options,
    at_least,
    config_from,
    run_command,
)
from camera_daemon.client import Subscriber
from camera_daemon.config import publish_endpoint
from camera_daemon.messages import TOPICS


def _watch(arguments: argparse.Namespace) -> None:
    endpoint = arguments.endpoint or publish_endpoint(config_from(arguments))
    with Subscriber(endpoint, arguments.topic or TOPICS) as subscriber:
        if sys.stderr.isatty():
            print(f"waiting for messages from {endpoint}", file=sys.stderr)
        for message in itertools.islice(subscriber, arguments.count):
            if arguments.json:
                print(
                    json.dumps({"topic": message.topic} | msgspec.to_builtins(message)), flush=True
                )
            else:
                print(describe(message), flush=True)


def main(argv: list[str] | None = None) -> int:
    parser = Parser(prog="camera-ctl", description="Talks to a running camera-daemon.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    watch = add_command(
        commands,
        "watch",
        _watch,
        "print the stream",
        "camera-ctl watch tcp://127.0.0.1:5556 --topic trajectory --json",
    )
    watch.add_argument(
        "endpoint",
        nargs="?",
        metavar="ENDPOINT",
        help="default: where `run` publishes with the same options",
    )
    watch.add_argument("--state-dir", metavar="DIR")
    watch.add_argument(
        "--topic", action="append", choices=TOPICS, help="repeat for several; default: all"
    )
    watch.add_argument("--count", type=at_least(1), metavar="N", help="stop after N messages")
    watch.add_argument("--json", action="store_true", help="one JSON object a line")
    add_config_options(watch)
    return run_command(parser, argv)
