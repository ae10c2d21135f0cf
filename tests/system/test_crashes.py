"""`kill -9` at random moments, of the daemon or of the subscriber."""

import json
import multiprocessing
import time
from collections import defaultdict

import numpy as np
from helpers import eventually
from sensors import hurried_daemon

from camera_daemon.cli import ctl as ctl_command
from camera_daemon.client.link import decode
from camera_daemon.messages import JOURNALLED
from camera_daemon.service.serving import serve
from camera_daemon.sources.simulated import Camera, SimulatedScene
from camera_daemon.sources.walker import Walker
from camera_daemon.stream.journal import reading_journal

LINES = ", ".join(
    f'{{name = "{x}", start = [{x}, 0], end = [{x}, 1]}}' for x in (0.3, 0.4, 0.5, 0.6)
)


def test_each_journalled_message_arrives_once_and_in_order(state, tmp_path, ctl):
    walkers = [Walker(((0, -2, 9), (6, 5.5, 9))), Walker(((0, 2, 11), (6, -6, 11)), (50, 50, 170))]
    frames = list(SimulatedScene(walkers, 6, 5, Camera((320, 240), 380)).frames())
    settings = ["source=simulated", f"state_dir={state}", f"lines=[{LINES}]", "counts.interval_s=1"]
    out, random = tmp_path / "all.jsonl", np.random.default_rng(0)
    follow = ["replay", "--follow", "--state-dir", str(state), "--out", str(out)]
    jobs = [(hurried_daemon, (frames, settings)), (ctl_command.main, (follow,))]
    launcher = multiprocessing.get_context("forkserver")
    launcher.set_forkserver_preload(["camera_daemon.service.serving", "camera_daemon.cli.ctl"])

    def launch(which):
        process = launcher.Process(target=jobs[which][0], args=jobs[which][1], daemon=True)
        process.start()
        return process

    def stored():
        with reading_journal(state) as journal:
            return {
                topic: [decode(topic, body) for body in journal.bodies(topic)]
                for topic in JOURNALLED
            }

    processes = [launch(0), launch(1)]
    try:
        for which in random.integers(2, size=100):
            time.sleep(random.uniform(0, 0.4))
            processes[which].kill()
            processes[which].join()
            processes[which] = launch(which)
    finally:
        for process in processes:
            process.kill()
            process.join()
    with_nobody = launcher.Process(
        target=serve,
        args=(None, ["source=/dev/video-unplugged", f"state_dir={state}", "counts.interval_s=900"]),
        daemon=True,
    )
    with_nobody.start()
    eventually(lambda: ctl_command.main(["status", "--state-dir", str(state)]) == 0)
    time.sleep(2.5)  # its first records
    journal = stored()
    ctl("replay", "--state-dir", state, "--out", out)
    with_nobody.kill()
    received = defaultdict(list)
    for message in map(json.loads, out.read_text().splitlines()):
        received[message["topic"]].append((message["seq"], message["run"], message["time_ns"]))
    assert received.keys() == journal.keys()
    for topic, messages in journal.items():
        assert [message.seq for message in messages] == list(range(1, len(messages) + 1))
        assert received[topic][: len(messages)] == [(m.seq, m.run, m.time_ns) for m in messages]
    crossings = sum(hasattr(event, "direction") for event in journal["event"])
    counted = sum(
        line.inward + line.outward for count in journal["count"] for line in count.lines.values()
    )
    assert crossings == counted > 20
