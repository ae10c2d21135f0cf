"""The service's figures in docs/service.md: latency, replay, counting, memory and an RTSP soak.

    python tools/service_benchmark.py [delivery] [counting] [million] [soak=MINUTES]

The soak needs mediamtx on the PATH, and ../shared.
"""

import itertools
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import av
import numpy as np
import zmq
from contestants import SHARED
from service_load import counting, million, resident_megabytes

from camera_daemon.client import Cursor, Subscriber
from camera_daemon.config import load_config
from camera_daemon.messages import FrameMessage, HealthMessage, PathPoint, TrajectoryMessage
from camera_daemon.stream.journal import Entry
from camera_daemon.stream.outlet import opening_outlet

FOOTAGE = SHARED / "data/score/TUD-Stadtmitte/video.mp4"  # 25 frames a second
STORED, SUBSCRIBERS = 100_000, 100


@contextmanager
def running(state: Path, *options: object) -> Iterator["subprocess.Popen[bytes]"]:
    command = [
        Path(sys.executable).with_name("camera-daemon"),
        "run",
        "--state-dir",
        state,
        *options,
    ]
    with subprocess.Popen(list(map(str, command))) as daemon:
        try:
            yield daemon
        finally:
            daemon.terminate()


def looped(video: Path, out: Path, times: int) -> Path:
    with av.open(out, "w") as target, av.open(video) as source:
        original = source.streams.video[0]
        stream, length = target.add_stream_from_template(original), original.duration or 0
        for turn in range(times):
            source.seek(0)
            for packet in source.demux(original):
                if packet.pts is not None and packet.dts is not None:
                    packet.pts, packet.dts = packet.pts + turn * length, packet.dts + turn * length
                    packet.stream = stream
                    target.mux(packet)
    return out


def fill_journal(state: Path, count: int) -> None:
    """With walks of six seconds."""
    path = [PathPoint(index / 5, (0.1, 0.2, 0.3, 0.4), (0.2, 0.4)) for index in range(30)]
    message = TrajectoryMessage(
        id=1, label="person", start_ns=0, path=path, reason="left", joined=[]
    )
    with opening_outlet(load_config(None, [f"state_dir={state}"])) as outlet:
        for first in range(1, count, 10_000):
            seal, clock = outlet.publisher.seal, outlet.store.clock()
            entries = [
                Entry("trajectory", seq, clock, True, seal(message, seq))
                for seq in range(first, first + 10_000)
            ]
            outlet.store.save(entries, None)


def delivery(folder: Path) -> None:
    fill_journal(folder, STORED)
    endpoint, video = f"ipc://{folder}/stream.sock", looped(FOOTAGE, folder / "long.mp4", 12)
    with running(folder, "--source", video), ExitStack() as stack:
        context = stack.enter_context(zmq.Context())
        others = [stack.enter_context(context.socket(zmq.SUB)) for _ in range(SUBSCRIBERS - 1)]
        others[0].rcvhwm = 1  # this one never reads
        for other in others:
            other.subscribe("")
            other.connect(endpoint)
        time.sleep(3)
        delays = []
        for message in itertools.islice(stack.enter_context(Subscriber(endpoint, ["frame"])), 1000):
            assert isinstance(message, FrameMessage)
            delays.append((time.time_ns() - message.time_ns) / 1e6)
            for other in others[1:]:
                while other.get(zmq.EVENTS):
                    other.recv_multipart()
        median, p99 = np.percentile(delays[25:], [50, 99])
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
        rate, rates = (
            STORED / (time.monotonic() - start),
            [health.frame_rate for health in healths[1:]],
        )
        drops = healths[-1].drops - healths[0].drops
        print(f"replay: {rate:,.0f} trajectories a second, at {rates} fps with {drops} drops")


def soak(folder: Path, minutes: float) -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from cameras import RtspCamera, reencoded

    video, visitors = (
        reencoded(SHARED / "data/score/PETS09-S2L1/video.mp4", folder / "loop.mp4"),
        random.Random(0),
    )
    with ExitStack() as stack:
        camera = stack.enter_context(RtspCamera(video, folder))
        options = [
            "--source",
            camera.url,
            "--config",
            SHARED / "bench/lines.toml",
            f"--set=video.credentials={camera.credentials}",
        ]
        pid, start, due, received = (
            stack.enter_context(running(folder, *options)).pid,
            time.monotonic(),
            3.0,
            0,
        )
        while due <= minutes:
            topics = visitors.choice([["frame"], ["trajectory", "event", "count"]])
            with Subscriber(f"ipc://{folder}/stream.sock", topics, folder / "cursor") as subscriber:
                leaves = time.monotonic() + visitors.uniform(1, 10)
                while subscriber.receive(leaves - time.monotonic()):
                    received += 1
            time.sleep(visitors.uniform(0.5, 3))
            if time.monotonic() - start > 60 * due:
                threads, files = (len(os.listdir(f"/proc/{pid}/{kind}")) for kind in ("task", "fd"))  # noqa: PTH208
                memory = resident_megabytes(pid)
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
