"""The options of `demo`, `run`, `track` and `follow`."""

import argparse
import re
from pathlib import Path

from camera_daemon.cli.parsing import (
    Commands,
    add_command,
    add_config_options,
    at_least,
    lazily,
)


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


def _add_demo(commands: Commands) -> None:
    demo = add_command(
        commands,
        "demo",
        lazily("demo"),
        "run the sensor and a subscriber on a simulated scene",
        "camera-daemon demo",
    )
    add_config_options(demo)


def _add_run(commands: Commands) -> None:
    run = add_command(
        commands,
        "run",
        lazily("run"),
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


def _add_track(commands: Commands) -> None:
    track = add_command(
        commands,
        "track",
        lazily("track"),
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


def _add_follow(commands: Commands) -> None:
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


def register(commands: Commands) -> None:
    for add in (_add_demo, _add_run, _add_track, _add_follow):
        add(commands)
