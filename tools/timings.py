"""Times each interface on a usual input and on one ten times as large. Prints a table.

    python tools/timings.py

Needs ../shared. A command's time is its CPU time with start-up, unless the row says otherwise.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import numpy as np
from benchmark import table
from contestants import SHARED
from copies import write_scaled
from service_benchmark import fill_journal, looped, running

from camera_daemon.client import Subscriber
from camera_daemon.config import load_config
from camera_daemon.pipeline import Pipeline
from camera_daemon.sources.simulated import Camera, SimulatedScene
from camera_daemon.sources.walker import Walker

BIN = Path(sys.executable).parent
SEQUENCE = SHARED / "data/score/MOT17-09"
FRAMES = 100
Row = list[object]


def cpu_s(program: str, *arguments: object) -> tuple[float, str]:
    with subprocess.Popen(
        [BIN / program, *map(str, arguments)], stdout=subprocess.PIPE, text=True
    ) as process:
        printed = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{program} {arguments} failed")
    return usage.ru_utime + usage.ru_stime, printed


def pair(what: str, unit: str, sizes: Iterable[object], figures: list[float]) -> Row:
    cells = [f"{figure:.3g} {unit} ({size})" for size, figure in zip(sizes, figures, strict=True)]
    return [what, *cells, f"{figures[1] / figures[0]:.1f}x"]


def by_frame_size(folder: Path) -> Iterator[Row]:
    for sizes in (((320, 180), (960, 540)), ((1280, 720), (3840, 2160))):
        tracking, decoding = [], []
        for size in sizes:
            video = write_scaled(SEQUENCE, size, FRAMES, folder) / "video.mp4"
            _, printed = cpu_s("camera-daemon", "track", video, "--out", os.devnull, "--timing")
            tracking.append(json.loads(printed)["cpu_ms_per_frame"])
            with av.open(video) as container:
                container.streams.video[0].thread_count, start = 1, time.process_time()
                decoding.append(
                    1000 / sum(1 for _ in container.decode(video=0)) * (time.process_time() - start)
                )
        names = [f"{width}x{height}" for width, height in sizes]
        yield pair("Tracking, a frame", "ms", names, tracking)
        yield pair("Decoding H.264, a frame", "ms", names, decoding)


def crowd(people: int, seconds: float, size: tuple[int, int]) -> SimulatedScene:
    places = np.random.default_rng(0).uniform((-9, 11, -1), (9, 24, 1), (people, 3)).tolist()
    walkers = [Walker(((0, x, y), (seconds, x + 4 * pace, y))) for x, y, pace in places]
    return SimulatedScene(walkers, seconds, 25, Camera(size, 0.9 * size[0], 8, 26))


def by_crowd() -> Iterator[Row]:
    def milliseconds(people: int, size: tuple[int, int] = (960, 540)) -> float:
        pipeline, spent = Pipeline(load_config(None, ["picture.kernels=sse42"])), []
        for frame in crowd(people, 4 if people else 12, size).frames():
            start = time.thread_time()
            pipeline.step(frame)
            spent.append(time.thread_time() - start)
        return 1000 * float(np.mean(spent[60:]))

    sizes = (640, 360), (1920, 1080)
    yield pair(
        "`Pipeline.step`, empty scene, SSE4.2",
        "ms",
        ["640x360", "1920x1080"],
        [milliseconds(0, size) for size in sizes],
    )
    yield pair(
        "`Pipeline.step`, simulated crowd, SSE4.2",
        "ms",
        ["20 people", "200"],
        [milliseconds(20), milliseconds(200)],
    )


def by_length(folder: Path) -> Iterator[Row]:
    clip, rows = (
        write_scaled(SEQUENCE, (640, 360), FRAMES, folder) / "video.mp4",
        folder / "rows.txt",
    )
    times: dict[str, list[float]] = {
        "`track`": [],
        "`track --finished --render`": [],
        "`evaluate tracks`": [],
    }
    for turns in (1, 10):
        track = [
            "camera-daemon",
            "track",
            str(looped(clip, folder / "long.mp4", turns)),
            "--out",
            str(rows),
        ]
        commands = [
            track,
            [*track, "--finished", "--render", str(folder / "drawn.mp4")],
            ["camera-daemon", "evaluate", "tracks", str(rows), str(rows)],
        ]
        for figures, command in zip(times.values(), commands, strict=True):
            figures.append(cpu_s(*command)[0])
    for what, figures in times.items():
        yield pair(what, "s", [f"{FRAMES} frames", f"{10 * FRAMES:,}"], figures)


def by_journal(folder: Path) -> Iterator[Row]:
    """Also the daemon's start and memory, on 1080p."""
    clip = looped(
        write_scaled(SEQUENCE, (1920, 1080), FRAMES, folder) / "video.mp4", folder / "hd.mp4", 30
    )
    found: dict[tuple[str, str], list[float]] = {}
    for stored in (10_000, 100_000):
        fill_journal(state := folder / str(stored), stored)
        with Subscriber(f"ipc://{state}/stream.sock", ["frame"]) as subscriber:
            start = time.monotonic()
            with running(state, "--source", clip) as daemon:
                subscriber.receive()
                figures = {
                    ("`run` on 1080p: first frame, wall time", "s"): time.monotonic() - start
                }
                time.sleep(5)
                start = time.monotonic()
                cpu_s("camera-ctl", "status", "--state-dir", state)
                figures["`camera-ctl status`, wall time", "s"] = time.monotonic() - start
                figures["`camera-ctl replay --out`", "s"] = cpu_s(
                    "camera-ctl", "replay", "--state-dir", state, "--out", state / "all.jsonl"
                )[0]
                peak = (
                    Path(f"/proc/{daemon.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
                )
                figures["`run` on 1080p: peak memory", "MB"] = int(peak) * 1024 / 1e6
        for key, figure in figures.items():
            found.setdefault(key, []).append(figure)
    for (what, unit), both in found.items():
        yield pair(what, unit, ["10,000 stored", "100,000"], both)


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        rows = [*by_frame_size(folder), *by_crowd(), *by_length(folder), *by_journal(folder)]
    table("Timings", ["", "Usual", "About ten times the size", "Growth"], rows)


if __name__ == "__main__":
    main()
