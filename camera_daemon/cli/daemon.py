"""The `camera-daemon` command."""

import os

from camera_daemon.cli import detection_options, evaluation_options, tracking_options
from camera_daemon.cli.parsing import Parser, run_command, with_example


def _parser() -> Parser:
    about = with_example("Turns video into anonymous trajectories.", "camera-daemon demo")
    parser = Parser(prog="camera-daemon", **about)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for options in (tracking_options, detection_options, evaluation_options):
        options.register(commands)
    return parser


def main(argv: list[str] | None = None) -> int:
    # Idle BLAS threads spin, on a CPU with none to spare.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    return run_command(_parser(), argv)
