"""The service's figures in docs/service.md: latency, replay, counting, memory and an RTSP soak.

    python -m tools.service [delivery] [counting] [million] [soak=MINUTES]

The soak needs mediamtx on the PATH, and ../shared.
"""

import os
import random
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from camera_daemon.client import Cursor, Subscriber
from camera_daemon.messages import HealthMessage
from tools.copies import looped
from tools.journals import store_walks
from tools.processes import megabytes, running_daemon
from tools.service.audience import delays_ms
from tools.service.crowds import counting, million
from tools.shared import ROOT, SHARED

FOOTAGE = SHARED / "data/score/TUD-Stadtmitte/video.mp4"  # 25 frames a second
STORED, SUBSCRIBERS = 100_000, 100


def delivery(folder: Path) -> None:
    store_walks(folder, STORED)
    endpoint, video = f"ipc://{folder}/stream.sock", looped(FOOTAGE, folder / "long.mp4", 12)
    with running_daemon(folder, "--source", video), ExitStack() as stack:
        median, p99 = np.percentile(delays_ms(endpoint, SUBSCRIBERS, frames=1000), [50, 99])
        print(f"{SUBSCRIBERS} subscribers, one stuck: median {median:.1f} ms, p99 {p99:.1f} ms")
        healths, fetched, start = [], 0, 0.0
        for message in stack.enter_context(
            Subscriber(endpoint, ["trajectory", "health"], Cursor())
        ):
            start = start or time.monotonic()
            if isinstance(message, HealthMessage):
                healths.append(message)
            elif (fetched := fetched + 1) == STORED:
                break
        rate = STORED / (time.monotonic() - start)
        rates = [health.frame_rate for health in healths[1:]]
        drops = healths[-1].drops - healths[0].drops
        print(f"replay: {rate:,.0f} trajectories a second, at {rates} fps with {drops} drops")


def soak(folder: Path, minutes: float) -> None:
    sys.path.insert(0, str(ROOT / "tests"))
    from cameras import RtspCamera, reencoded

    video = reencoded(SHARED / "data/score/PETS09-S2L1/video.mp4", folder / "loop.mp4")
    visitors = random.Random(0)
    with ExitStack() as stack:
        camera = stack.enter_context(RtspCamera(video, folder))
        options = [
            "--source",
            camera.url,
            "--config",
            SHARED / "bench/lines.toml",
            f"--set=video.credentials={camera.credentials}",
        ]
        pid = stack.enter_context(running_daemon(folder, *options)).pid
        start = time.monotonic()
        due = 3.0
        received = 0
        while due <= minutes:
            topics = visitors.choice([["frame"], ["trajectory", "event", "count"]])
            with Subscriber(f"ipc://{folder}/stream.sock", topics, folder / "cursor") as subscriber:
                leaves = time.monotonic() + visitors.uniform(1, 10)
                while subscriber.receive(leaves - time.monotonic()):
                    received += 1
            time.sleep(visitors.uniform(0.5, 3))
            if time.monotonic() - start > 60 * due:
                threads, files = (len(os.listdir(f"/proc/{pid}/{kind}")) for kind in ("task", "fd"))  # noqa: PTH208
                memory = megabytes(pid)
                used = f"{memory:.1f} MB, {threads} threads, {files} descriptors"
                print(f"{due:.0f} min: {used}, {received} messages", flush=True)
                due += 3


def main() -> None:
    for name, _, value in (
        argument.partition("=") for argument in sys.argv[1:] or ["counting", "delivery"]
    ):
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            match name:
                case "soak":
                    soak(folder, float(value or 63))
                case "delivery":
                    delivery(folder)
                case "million":
                    million(folder)
                case "counting":
                    counting()
                case _:
                    sys.exit(__doc__)


if __name__ == "__main__":
    main()
