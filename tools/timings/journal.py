"""Reading what is stored: counts, reports and replay."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from tools.journals import DAY_S, store_minutes, store_quarters, store_walks
from tools.processes import CTL, finished
from tools.timings.growth import Figure


def _queries(state: Path, seconds: int, *queries: str) -> Iterator[Figure]:
    since = datetime.fromtimestamp(time.time() - seconds, UTC).isoformat(timespec="minutes")
    for query in queries:
        out = ["--out", state / "report.html"] * (query == "report")
        command = *query.split(), *out, "--from", since, "--state-dir", state
        yield Figure(f"`{query}`", finished(CTL, *command).cpu_s)


def minutes(count: int, state: Path) -> Iterator[Figure]:
    store_minutes(state, count)
    yield from _queries(state, 60 * count, "counts --by 1m", "counts --by 1m --csv")


def days(count: int, state: Path) -> Iterator[Figure]:
    store_quarters(state, count)
    counts = "--by month", "--by day --csv", "--by day --json", "--by hour --name line0"
    yield from _queries(state, count * DAY_S, *(f"counts {by}" for by in counts), "report")


def walks(count: int, state: Path) -> Iterator[Figure]:
    store_walks(state, count)
    store_quarters(state, 1)
    yield from _queries(state, DAY_S, "report", "calibrate --size 640x480")
    replay = finished(CTL, "replay", "--state-dir", state, "--json")
    yield Figure("`replay --json`, from the disk", replay.cpu_s)
