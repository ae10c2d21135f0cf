"""The `camera-daemon` command."""

import argparse
import importlib
import os
from pathlib import Path

from camera_daemon.cli.detection_options import add_detection_options
from camera_daemon.cli.parsing import (
    Command,
    Parser,
    add_command,
    add_config_options,
    at_least,
    run_command,
)
from camera_daemon.cli.processor import check_processor
from camera_daemon.cli.thesis_commands import add_thesis_commands


def _lazily(module: str) -> Command:
    def run(arguments: argparse.Namespace) -> None:
        check_processor()
        importlib.import_module(f"camera_daemon.cli.{module}").run(arguments)

    return run


def _parser() -> Parser:
    parser = Parser(prog="camera-daemon", description="Turns video into anonymous trajectories.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    demo = add_command(
        commands,
        "demo",
        _lazily("demo"),
        "run the sensor and a subscriber on a simulated scene",
        "camera-daemon demo",
    )
    add_config_options(demo)

    run = add_command(
        commands,
        "run",
        _lazily("run"),
        "track a source at its own pace, and publish",
        "camera-daemon run --source hall.mp4 --publish tcp://127.0.0.1:5556",
    )
    run.add_argument(
        "--source",
        help="an rtsp:// or http:// URL, a V4L2 device, a video, an image folder or `simulated`",
    )
    run.add_argument(
        "--publish", metavar="ENDPOINT", help="default: stream.sock in the state folder"
    )
    run.add_argument("--state-dir", metavar="DIR", help="default: ~/.local/state/camera-daemon")
    add_config_options(run)

    track = add_command(
        commands,
        "track",
        _lazily("track"),
        "track a file as fast as possible, into MOTChallenge rows",
        "camera-daemon track hall.mp4 --out hall.txt --render tracked.mp4",
    )
    track.add_argument("video", metavar="VIDEO", help="a video, a folder of images, or `simulated`")
    track.add_argument("--out", type=Path, required=True, metavar="RESULT.txt")
    track.add_argument("--frames", type=at_least(1), metavar="N", help="stop after N frames")
    track.add_argument(
        "--finished",
        action="store_true",
        help="write whole trajectories, with gaps filled and joins applied",
    )
    track.add_argument(
        "--counts", type=Path, metavar="FILE.json", help="also write the totals of each line"
    )
    track.add_argument(
        "--render",
        type=Path,
        metavar="OUT.mp4",
        help="also write a video with boxes, ids and trails",
    )
    track.add_argument(
        "--timing", action="store_true", help="print CPU time per frame and per stage as JSON"
    )
    add_config_options(track)

    kinds = commands.add_parser(
        "evaluate", help="score results against ground truth"
    ).add_subparsers(required=True, metavar="KIND")
    tracks = add_command(
        kinds,
        "tracks",
        _lazily("evaluate"),
        "CLEAR MOT, IDF1 and HOTA",
        "camera-daemon evaluate tracks gt.txt hall.txt",
    )
    tracks.add_argument(
        "truth", type=Path, metavar="GT", help="MOTChallenge rows, CAVIAR .xml or Town Centre .top"
    )
    tracks.add_argument("result", type=Path, metavar="RESULT", help="MOTChallenge rows")
    tracks.add_argument("--json", action="store_true")
    add_thesis_commands(commands, kinds, _lazily)

    train = add_command(
        commands,
        "train",
        _lazily("train"),
        "train a detector on labelled images or video",
        "camera-daemon train --method cascade my-coco-folder --out my-model.npz",
    )
    train.add_argument(
        "data",
        type=Path,
        nargs="+",
        metavar="DATA",
        help="a COCO file or folder, or a MOTChallenge folder",
    )
    train.add_argument("--out", type=Path, required=True, metavar="MODEL.npz")
    train.add_argument(
        "--method",
        choices=("cascade", "icf", "network"),
        default="cascade",
        help="default: cascade",
    )
    train.add_argument("--label", help="the category to learn, if the data has several")
    train.add_argument(
        "--rounds",
        type=at_least(0),
        default=1,
        metavar="N",
        help="cascade: hard-negative rounds for each of the last three stages (default: 1)",
    )
    train.add_argument(
        "--steps",
        type=at_least(1),
        default=20_000,
        metavar="N",
        help="network: training steps (default: 20000)",
    )
    train.add_argument("--seed", type=at_least(0), default=0, metavar="N")
    add_detection_options(commands, kinds, train, _lazily)
    return parser


def main(argv: list[str] | None = None) -> int:
    os.environ.setdefault(
        "OPENBLAS_NUM_THREADS", "1"
    )  # idle BLAS threads spin, on a CPU with none to spare
    return run_command(_parser(), argv)
