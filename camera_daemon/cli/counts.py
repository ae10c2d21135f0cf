"""`camera-ctl counts`."""

import argparse
import sys
import time
from datetime import tzinfo

from camera_daemon.cli.options import add_daemon_options, daemon_config
from camera_daemon.cli.parsing import Commands, Parser, add_command
from camera_daemon.config import site_timezone, state_dir
from camera_daemon.ops.periods import INTERVALS, edges_of, period_of
from camera_daemon.settings import Config
from camera_daemon.stream.journal import reading_journal
from camera_daemon.types import InputError


def add_period_options(parser: Parser, default_start: str) -> None:
    parser.add_argument(
        "--from",
        dest="first",
        metavar="TIME",
        help=f"2026-03-29, '2026-03-29 14:00', today or yesterday; default: {default_start}",
    )
    parser.add_argument(
        "--to", dest="last", metavar="TIME", help="a date includes that day; default: up to now"
    )


def zone_of_site(config: Config) -> tzinfo | None:
    """A daemon that has stopped cannot name its configuration, but its journal notes the zone."""
    with reading_journal(state_dir(config)) as journal:
        name = config.timezone or journal.notes().get("timezone")
    return site_timezone(Config(timezone=name and str(name)))


def _run(arguments: argparse.Namespace) -> None:
    from camera_daemon.ops.count_rows import write_csv, write_json, write_table
    from camera_daemon.ops.tally import tally

    if arguments.csv and arguments.json:
        raise InputError("give --csv or --json, not both")
    config = daemon_config(arguments)
    zone = zone_of_site(config)
    period = period_of(arguments.first, arguments.last, zone, time.time())
    edges = edges_of(period, arguments.by, zone)
    with reading_journal(state_dir(config)) as journal:
        counts = tally(journal.db, edges, arguments.name)
        for name in set(arguments.name) - {shape.name for shape in counts}:
            known = ", ".join(repr(shape.name) for shape in tally(journal.db, period)) or "none"
            raise InputError(f"{name!r} was not counted in this period; names that were: {known}")
    if not counts:
        print("no line or zone was counted in this period", file=sys.stderr)
    write = write_json if arguments.json else write_csv if arguments.csv else write_table
    write(counts, edges, zone, sys.stdout)


def register(commands: Commands) -> None:
    parser = add_command(
        commands,
        "counts",
        _run,
        "print the counts of each line and zone, in the site's time zone",
        "camera-ctl counts --from 2026-03-01 --to 2026-03-31 --by day --csv",
    )
    add_period_options(parser, "midnight")
    parser.add_argument("--by", choices=INTERVALS, default="hour", help="default: hour")
    parser.add_argument(
        "--name",
        action="append",
        default=[],
        help="only this line, zone or room; repeat for several",
    )
    parser.add_argument("--csv", action="store_true", help="for a spreadsheet")
    add_daemon_options(parser)
