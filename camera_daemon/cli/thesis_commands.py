"""The options of `follow` and `evaluate descriptors`. Their work is imported only when they run."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from typing import get_args

from camera_daemon.cli.parsing import Command, Parser, add_command, at_least
from camera_daemon.settings import DescriptorName


def _box(text: str) -> tuple[float, ...]:
    try:
        x, y, width, height = values = tuple(map(float, text.split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not four numbers, X,Y,W,H") from None
    if not all(abs(value) < 1e9 for value in (x, y, width, height)):
        raise argparse.ArgumentTypeError(f"{text!r} lies outside any frame")
    if min(width, height) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} has no area: W and H must be 1 px or more")
    return values


def add_thesis_commands(
    commands: "argparse._SubParsersAction[Parser]",
    evaluations: "argparse._SubParsersAction[Parser]",
    lazily: Callable[[str], Command],
) -> None:
    follow = add_command(
        commands,
        "follow",
        lazily("follow"),
        "follow one given box by mean shift, into MOTChallenge rows",
        "camera-daemon follow hall.mp4 --box 499,158,31,75 --start-frame 20 --out one.txt",
    )
    follow._negative_number_matcher = re.compile(r"-\.?\d")  # or `--box -5,…` is two options
    follow.add_argument("video", metavar="VIDEO", help="a video file, or `simulated`")
    follow.add_argument(
        "--box",
        type=_box,
        required=True,
        metavar="X,Y,W,H",
        help="left, top, width and height on the start frame, in the source's pixels",
    )
    follow.add_argument("--start-frame", type=at_least(1), default=1, metavar="N", help="from 1")
    follow.add_argument("--out", type=Path, required=True, metavar="RESULT.txt")
    follow.add_argument("--frames", type=at_least(1), metavar="N", help="stop after N rows")
    follow.add_argument(
        "--scale",
        choices=("adaptive", "fixed", "printed"),
        default="adaptive",
        help="default: adaptive; printed is Dulai's eq. 5.13 without its correction",
    )

    study = add_command(
        evaluations,
        "descriptors",
        lazily("evaluate_descriptors"),
        "how well each descriptor tells the people in a video apart",
        "camera-daemon evaluate descriptors hall.mp4 gt.txt --descriptor dct --matrix dct.csv",
    )
    study.add_argument("video", metavar="VIDEO")
    study.add_argument("truth", type=Path, metavar="GT", help="as for `evaluate tracks`")
    study.add_argument(
        "--descriptor",
        action="append",
        choices=get_args(DescriptorName),
        help="may be repeated; default: all",
    )
    study.add_argument(
        "--samples",
        type=at_least(3),
        default=1000,
        metavar="N",
        help="how many boxes to draw (default: 1000)",
    )
    study.add_argument(
        "--matrix", type=Path, metavar="OUT.csv", help="also write all distances among the samples"
    )
    study.add_argument("--json", action="store_true")
