"""Times `camera-ctl counts` and `report` on a year of counts from 50 lines and 50 zones.

python tools/benchmark_counts.py
"""

import resource
import statistics
import subprocess
import sys
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from camera_daemon.messages import CountMessage, LineCount, ZoneCount
from camera_daemon.stream import totals
from camera_daemon.stream.journal import FILE_NAME, Journal

SHAPES, RUNS = 50, 3
FIRST = int(datetime(2025, 12, 31, 23, tzinfo=UTC).timestamp())
QUERIES = (
    "counts --by all",
    "counts --by month",
    "counts --by day",
    "counts --by day --csv",
    "counts --by day --json",
    "counts --by hour --name line0 --csv",
    "report --out {state}/report.html",
)


def fill(state: Path) -> None:
    random = np.random.default_rng(0)
    with closing(Journal(state / FILE_NAME)) as journal, journal.db:
        for start in range(FIRST, FIRST + 365 * 86_400, totals.QUARTER_S):
            draws = list(enumerate(random.poisson(20, SHAPES).tolist()))
            message = CountMessage(
                start_ns=start * 10**9,
                end_ns=(start + totals.QUARTER_S) * 10**9,
                observed=1,
                lines={f"line{at}": LineCount(n, n) for at, n in draws},
                zones={f"zone{at}": ZoneCount(n, n, 0, 3, 9 * n, 9 * n) for at, n in draws},
                rooms={},
            )
            totals.add(journal.db, message, start)


def cpu_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


def main() -> None:
    program = str(Path(sys.executable).with_name("camera-ctl"))
    with tempfile.TemporaryDirectory() as state:
        print("writing a year of counts", file=sys.stderr)
        fill(Path(state))
        config = Path(state, "config.toml")
        config.write_text('state_dir = "."\ntimezone = "Europe/Vienna"')
        print(f"{Path(state, FILE_NAME).stat().st_size / 1e6:.0f} MB\n")
        print("| Query | CPU seconds |\n|---|---|")
        year = "--from=2026-01-01", "--to=2026-12-31"
        for query in QUERIES:
            command = [program, *query.format(state=state).split(), *year, f"--config={config}"]
            seconds = statistics.median(cpu_seconds(command) for _ in range(RUNS))
            print(f"| `{query.partition(' --out')[0]}` | {seconds:.2f} |", flush=True)


if __name__ == "__main__":
    main()
