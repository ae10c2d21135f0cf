"""The `camera-ctl` command. Its modules import heavy libraries only when they run."""

from camera_daemon.cli import (
    calibrate,
    config,
    counts,
    forward,
    keys,
    report,
    setup,
    status,
    stream,
)
from camera_daemon.cli.parsing import Parser, run_command


def main(argv: list[str] | None = None) -> int:
    parser = Parser(prog="camera-ctl", description="Sets up and reads a camera-daemon.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (status, stream, config, setup, calibrate, counts, report, keys, forward):
        module.register(commands)
    return run_command(parser, argv)
