"""The `camera-ctl` command. Its modules import heavy libraries only when they run."""

import importlib
import sys

from camera_daemon.cli.parsing import Parser, run_command, with_example

MODULES = (
    "status",
    "stream",
    "config",
    "setup",
    "calibrate",
    "counts",
    "report",
    "keys",
    "forward",
)


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    about = with_example("Sets up and reads a camera-daemon.", "camera-ctl status")
    parser = Parser(prog="camera-ctl", **about)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in MODULES:
        importlib.import_module(f"camera_daemon.cli.{name}").register(commands)
        if argv and argv[0] in commands.choices:  # monitors call `status` often
            break
    return run_command(parser, argv)
