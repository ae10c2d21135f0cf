"""Makes the tables of both theses again. Prints those of docs/theses.md.

python -m tools.theses BENCH_ENV [--contrib ENV] [--only parts]
"""

import argparse
from pathlib import Path

from camera_daemon.vision.appearance import DESCRIPTORS
from tools.benchmark.contestants import CPU, Bench, compete, mean
from tools.shared import SEQUENCES, SHARED
from tools.tables import table
from tools.theses.descriptor_study import descriptor_tables
from tools.theses.follow_runs import follow_table

MEASURES = ("HOTA", "MOTA", "MOTP", "IDF1", "precision", "recall")
NEAREST = [
    f"tracker.{setting}"
    for setting in (
        "method=nearest",
        "flow=false",
        "verification=false",
        "rejoin=false",
        "least_score=0.5",
        "keep_lost_s=0.5",
    )
]
CONTESTS = {
    "verification": {"none": ["preset=slr", "tracker.verification=false"]}
    | {name: ["preset=slr", f"tracker.descriptor={name}"] for name in DESCRIPTORS},
    "parts": {
        "default": [],
        "colour for DCT": ["tracker.descriptor=colour"],
        "mean shift for KLT": ["tracker.flow_method=mean_shift"],
        "no KLT": ["tracker.flow=false"],
        "nearest, Kalman": NEAREST,
        "nearest, particles": [*NEAREST, "tracker.filter=particle"],
    },
}


def contest(bench: Bench, title: str) -> None:
    rows = [
        [
            name,
            *(mean(own, measure) for measure in MEASURES),
            sum(result["switches"] for result in own.values()),
            f"{mean(own, CPU):.2f}",
        ]
        for name, own in compete(bench, CONTESTS[title], SEQUENCES).items()
    ]
    table(f"{title}: {bench.method}", ["", *MEASURES, "Switches", "ms a frame"], rows)


def main() -> None:
    tables = ["descriptors", "follow", *CONTESTS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", type=Path, help="made by ../shared/bench/setup")
    parser.add_argument("--contrib", type=Path, help="one with opencv-contrib-python-headless")
    parser.add_argument("--only", nargs="+", choices=tables, default=tables)
    arguments = parser.parse_args()
    for name in arguments.only:
        if name == "descriptors":
            descriptor_tables(SEQUENCES, arguments.contrib)
        elif name == "follow":
            follow_table(SHARED / "bench/follow.csv", SHARED / "data/score")
        else:
            contest(Bench(arguments.environment), name)


if __name__ == "__main__":
    main()
