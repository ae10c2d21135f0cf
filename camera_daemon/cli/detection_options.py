"""The options of `detect`, `evaluate detections`, and of `train --method icf`."""

import argparse
import importlib.util
from collections.abc import Callable
from pathlib import Path

from camera_daemon.cli.parsing import Command, Parser, add_command, add_config_options


def _plot_file(text: str) -> Path:
    if Path(text).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise argparse.ArgumentTypeError(f"{text!r} does not end in .png, .svg or .pdf")
    if not importlib.util.find_spec("matplotlib"):
        raise argparse.ArgumentTypeError("needs matplotlib: run pip install matplotlib")
    return Path(text)


def add_detection_options(
    commands: "argparse._SubParsersAction[Parser]",
    kinds: "argparse._SubParsersAction[Parser]",
    train: Parser,
    lazily: Callable[[str], Command],
) -> None:
    detect = add_command(
        commands,
        "detect",
        lazily("detect"),
        "find objects in still images, into COCO results",
        "camera-daemon detect photos/ --preset icf --out found.json",
    )
    detect.add_argument(
        "images",
        type=Path,
        metavar="IMAGE_OR_FOLDER",
        help="a folder with annotations.json gives its images and their ids",
    )
    detect.add_argument("--out", type=Path, required=True, metavar="FILE.json")
    add_config_options(detect)

    score = add_command(
        kinds,
        "detections",
        lazily("evaluate_detections"),
        "log-average miss rate, by the Caltech protocol",
        "camera-daemon evaluate detections annotations.json found.json --plot miss-rate.png",
    )
    score.add_argument("truth", type=Path, metavar="GT", help="a COCO file or folder")
    score.add_argument("result", type=Path, metavar="RESULT", help="COCO results")
    score.add_argument("--label", help="the category to score, if the truth has several")
    score.add_argument(
        "--as-labelled",
        action="store_true",
        help="count people under 50 px too, and leave the width of their boxes alone",
    )
    score.add_argument("--plot", type=_plot_file, metavar="FILE.png", help="draw the curve")
    score.add_argument("--json", action="store_true")

    train.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="icf: change the recipe, as in trees=500 or clusters=2",
    )
    train.add_argument(
        "--background",
        type=Path,
        nargs="+",
        default=[],
        metavar="DATA",
        help="icf: more data for counter-examples only, such as sets with untidy boxes",
    )
    train.add_argument(
        "--plot",
        type=_plot_file,
        metavar="FILE.png",
        help="icf: draw the loss, and the mean picture of each cluster",
    )
