"""`camera-ctl report`."""

import argparse
import json
import time
from pathlib import Path

from camera_daemon.cli.counts import add_period_options, zone_of_site
from camera_daemon.cli.options import add_daemon_options, daemon_config, daemon_config_path
from camera_daemon.cli.parsing import Commands, add_command, progress_bar
from camera_daemon.config import state_dir
from camera_daemon.files import refuse_overwriting, replacing
from camera_daemon.ops.periods import period_of
from camera_daemon.stream.journal import FILE_NAME, reading_journal

USUAL_ASPECT = 16 / 9


def _run(arguments: argparse.Namespace) -> None:
    from camera_daemon.ops.aspect import live_aspect
    from camera_daemon.ops.manual_count import compare, read_manual, span_of
    from camera_daemon.ops.movement import movement_of, newest_trajectories
    from camera_daemon.ops.report.facts import gather
    from camera_daemon.ops.report.page import page, verdict

    config = daemon_config(arguments)
    zone, state = zone_of_site(config), state_dir(config)
    inputs = arguments.manual, daemon_config_path(arguments), config.template, state / FILE_NAME
    refuse_overwriting(arguments.out, inputs)
    manual = read_manual(arguments.manual, zone) if arguments.manual else None
    period = period_of(arguments.first, arguments.last, zone, time.time())
    if manual and not (arguments.first or arguments.last):
        period = span_of(manual)
    with reading_journal(state) as journal, replacing(arguments.out) as draft:
        comparison = compare(journal.db, manual) if manual else None
        with progress_bar() as bar:
            paths = bar.track(newest_trajectories(journal.db, period), description="reading paths")
            facts = gather(journal.db, period, zone, movement_of(paths), comparison)
        aspect = live_aspect(config) or config.floor.aspect or USUAL_ASPECT
        draft.write_text(page(facts, config, aspect), "utf-8")
    if arguments.json:
        print(json.dumps({"out": str(arguments.out)} | facts.summary()))
        return
    if comparison:
        print(verdict(comparison))
    print(f"wrote {arguments.out}")


def register(commands: Commands) -> None:
    parser = add_command(
        commands,
        "report",
        _run,
        "write one HTML file with counts, dwell times, a heat map and the main flows",
        "camera-ctl report --from yesterday --to yesterday --out report.html",
    )
    add_period_options(parser, "midnight, or the times of the manual count")
    parser.add_argument(
        "--out", type=Path, default="report.html", metavar="FILE", help="default: report.html"
    )
    parser.add_argument(
        "--manual",
        type=Path,
        metavar="FILE.csv",
        help="a manual count to compare with; its columns are start, end, line, in, out",
    )
    add_daemon_options(parser)
