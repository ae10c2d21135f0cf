"""`camera-ctl calibrate`."""

import argparse
import itertools
import re
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from camera_daemon.cli.counts import zone_of_site
from camera_daemon.cli.options import add_daemon_options, daemon_config, daemon_config_path
from camera_daemon.cli.parsing import Commands, add_command, progress_bar
from camera_daemon.config import state_dir
from camera_daemon.ops.periods import period_of
from camera_daemon.settings import Config
from camera_daemon.stream.journal import reading_journal
from camera_daemon.types import InputError

if TYPE_CHECKING:
    from camera_daemon.ops.calibration import Calibration

HINTS = ("person_height", "field_of_view", "camera_height")


def _between(lowest: float, highest: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not lowest <= float(text) <= highest:
            raise argparse.ArgumentTypeError(f"{text} is not between {lowest:g} and {highest:g}")
        return float(text)

    return number


def _size(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"([1-9]\d{1,3})x([1-9]\d{1,3})", text.lower())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size like 1280x720")
    return int(found[1]), int(found[2])


def _frame_aspect(arguments: argparse.Namespace, config: Config) -> float | None:
    from camera_daemon.ops.aspect import live_aspect

    return live_aspect(config) or (arguments.size and arguments.size[0] / arguments.size[1])


def _from_people(arguments: argparse.Namespace, config: Config) -> "Calibration":
    from camera_daemon.ops.calibration import from_walks
    from camera_daemon.ops.camera_fit import Hints
    from camera_daemon.ops.movement import newest_trajectories
    from camera_daemon.ops.walks import journalled_walks, last_move, tracked_walks

    hints = Hints(**{key: value for key in HINTS if (value := getattr(arguments, key))})
    if arguments.video:
        from camera_daemon.sources.opening import open_source

        source = open_source(arguments.video, config.video)
        with closing(source.frames()) as frames, progress_bar() as bar:
            first = next(frames)
            all_frames = itertools.chain([first], frames)
            shown = bar.track(all_frames, source.frame_count, description="tracking")
            return from_walks(tracked_walks(shown, config), first.aspect, hints)
    period = period_of(arguments.first, None, zone_of_site(config), time.time())
    with reading_journal(state_dir(config)) as journal:
        if not (aspect := _frame_aspect(arguments, config)):
            raise InputError("the frame's shape is unknown: start the daemon, or give --size")
        start = period.start if arguments.first else last_move(journal.db)
        paths = newest_trajectories(journal.db, period._replace(start=start))
        return from_walks(journalled_walks(paths), aspect, hints)


def _calibrate(arguments: argparse.Namespace, config: Config) -> "Calibration":
    from camera_daemon.ops.calibration import from_points
    from camera_daemon.ops.floor_points import read_points

    of_people = any(getattr(arguments, key) for key in ("people", "video", "first", *HINTS))
    if arguments.points:
        if of_people:
            raise InputError("give floor points or the options for walking people, not both")
        points = read_points(arguments.points, arguments.size)
        return from_points(points, _frame_aspect(arguments, config))
    if config.floor.points and not of_people:
        return from_points(config.floor.points, config.floor.aspect)
    return _from_people(arguments, config)


def _run(arguments: argparse.Namespace) -> None:
    path = daemon_config_path(arguments)
    if arguments.save and not path:
        raise InputError("there is no configuration file to save to; give --config")
    config = daemon_config(arguments)
    calibration = _calibrate(arguments, config)
    saved = calibration.save(path, config.state_dir) if arguments.save and path else None
    if arguments.json:
        result = calibration.figures | {"floor": calibration.settings, "saved": saved}
        print(msgspec.json.encode(result).decode())
    else:
        last = saved.message if saved else "Nothing has changed. Add --save to keep it."
        print(*calibration.account, last, sep="\n")


def register(commands: Commands) -> None:
    parser = add_command(
        commands,
        "calibrate",
        _run,
        "fit the floor, for metres: to measured points, or else to people who walk by",
        "camera-ctl calibrate points.csv --size 1280x720 --save",
    )
    parser.add_argument(
        "points",
        nargs="?",
        type=Path,
        metavar="POINTS.csv",
        help="columns image_x, image_y, x_m, y_m; default: the configuration's points, if any",
    )
    parser.add_argument(
        "--size",
        type=_size,
        metavar="WxH",
        help="of the frame; image_x and image_y are then pixels",
    )
    parser.add_argument("--save", action="store_true", help="write it to the configuration")
    add_daemon_options(parser)
    people = parser.add_argument_group("from people who walk by")
    people.add_argument("--people", action="store_true", help="even if points are configured")
    source = people.add_mutually_exclusive_group()
    source.add_argument("--video", metavar="FILE", help="track this instead of reading the journal")
    source.add_argument(
        "--from",
        dest="first",
        metavar="TIME",
        help="only later walks; default: since the camera last moved",
    )
    for option, limits, unit, meaning in (
        ("--person-height", (1, 2.2), "METRES", "the mean, in shoes; default: 1.72"),
        ("--field-of-view", (5, 150), "DEGREES", "from left to right, if known"),
        ("--camera-height", (0.5, 100), "METRES", "above the floor, if known"),
    ):
        people.add_argument(option, type=_between(*limits), metavar=unit, help=meaning)
