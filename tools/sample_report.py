"""Makes docs/report.png: the report of a simulated day in a shop. It needs Chromium.

python -m tools.sample_report FOLDER
"""

import argparse
import subprocess
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.cli.ctl import main as camera_ctl
from camera_daemon.messages import (
    DWELL_EDGES_S,
    CountMessage,
    LineCount,
    PathPoint,
    TrajectoryMessage,
    ZoneCount,
)
from camera_daemon.stream.journal import FILE_NAME, Entry, Journal

CONFIG = """
sensor = "simulated-shop"
timezone = "UTC"
lines = [
    {name = "entrance", start = [0.3, 0.86], end = [0.8, 0.86]},
    {name = "aisle", start = [0.2, 0.56], end = [0.2, 0.22]},
]
zones = [{name = "till", points = [[0.66, 0.2], [0.92, 0.2], [0.92, 0.5], [0.66, 0.5]]}]
"""
MIDNIGHT = int(datetime(2026, 3, 14, tzinfo=UTC).timestamp())
DOOR, EXIT, AISLE, TILL, BACK = (0.42, 1), (0.66, 1), (0, 0.38), (0.78, 0.36), (0.45, 0)
ROUTES = {
    (DOOR, (0.46, 0.62), (0.3, 0.42), AISLE): 0.3,
    (DOOR, (0.5, 0.65), (0.46, 0.3), BACK): 0.2,
    (AISLE, (0.3, 0.36), (0.6, 0.3), TILL, (0.68, 0.66), EXIT): 0.33,
    (BACK, (0.55, 0.2), TILL, (0.68, 0.66), EXIT): 0.17,
}
OUTAGE_S = range(15 * 3600 + 900, 15 * 3600 + 2700)


def _path(route: tuple[tuple[float, float], ...], dwell: float, jitter: Array) -> list[PathPoint]:
    stops = np.array([stop for stop in route for _ in range(1 + (stop == TILL))], float)
    waits = np.linalg.norm(np.diff(stops, axis=0), axis=1) * 12
    times = np.append(0, np.where(waits > 0, waits, dwell).cumsum())
    moments = np.arange(0, times[-1], 0.2)
    x, y = (np.interp(moments, times, axis).tolist() for axis in (stops + jitter[: len(stops)]).T)
    return [
        PathPoint(at, (x - 0.03, y - 0.2, x + 0.03, y), (x, y))
        for at, x, y in zip(moments.tolist(), x, y, strict=True)
    ]


def _minute(
    start_s: int, random: np.random.Generator
) -> Iterator[TrajectoryMessage | CountMessage]:
    hour, start_ns = start_s / 3600, (MIDNIGHT + start_s) * 10**9
    rate = 0.7 + 3 * np.exp(-((hour - 12.5) ** 2) / 3) + 4 * np.exp(-((hour - 17.5) ** 2) / 2)
    entrance, aisle, till = LineCount(), LineCount(), ZoneCount()
    for choice in random.choice(len(ROUTES), random.poisson(rate), p=list(ROUTES.values())):
        route, dwell = list(ROUTES)[choice], float(random.lognormal(2.8, 0.8))
        entrance.inward += route[0] == DOOR
        entrance.outward += route[-1] == EXIT
        aisle.inward += route[-1] == AISLE
        aisle.outward += route[0] == AISLE
        if TILL in route:
            till.entries = till.exits = till.entries + 1
            till.person_s = till.dwell_s = till.dwell_s + dwell
            till.peak = int(np.ceil(min(till.person_s / 60, till.entries)))
            till.dwell_bins[np.searchsorted(DWELL_EDGES_S, dwell)] += 1
        path = _path(route, dwell, random.normal(0, 0.035, (8, 2)))
        yield TrajectoryMessage(
            time_ns=start_ns,
            id=1,
            label="person",
            start_ns=start_ns,
            path=path,
            reason="left",
            joined=[],
        )
    lines, end_ns = {"entrance": entrance, "aisle": aisle}, start_ns + 60 * 10**9
    yield CountMessage(
        start_ns=start_ns, end_ns=end_ns, observed=1, lines=lines, zones={"till": till}, rooms={}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new one, for the journal and the report")
    folder = parser.parse_args().folder.absolute()
    folder.mkdir()
    random, entries = np.random.default_rng(0), list[Entry]()
    for start_s in range(8 * 3600, 20 * 3600, 60):
        for message in () if start_s in OUTAGE_S else _minute(start_s, random):
            message.seq = len(entries) + 1
            summed = message if isinstance(message, CountMessage) else None
            body = msgspec.msgpack.encode(message)
            entries.append(Entry(message.topic, message.seq, start_s, not summed, body, summed))
    with closing(Journal(folder / FILE_NAME)) as journal:
        journal.append(entries, {})
    (folder / "config.toml").write_text(f'state_dir = "."{CONFIG}')
    files = f"--config={folder}/config.toml", f"--out={folder}/report.html"
    camera_ctl(["report", *files, "--from=2026-03-14 08:00", "--to=2026-03-14 20:00"])
    options = "--headless", "--no-sandbox", "--hide-scrollbars", "--window-size=1000,945"
    shot = "--screenshot=docs/report.png"
    page = (folder / "report.html").as_uri()
    subprocess.run(["chromium", *options, shot, page], check=True, capture_output=True)


if __name__ == "__main__":
    main()
