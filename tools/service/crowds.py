"""Made-up crowds, for the parts of the service that come after the detector."""

import math
import os
import time
from pathlib import Path

import numpy as np
import zmq

from camera_daemon._core import DctDescriptor
from camera_daemon.config import load_config
from camera_daemon.outcome import Outcome, Sighting
from camera_daemon.scene.counter import Counter
from camera_daemon.settings import Line, TrackerSettings, Zone
from camera_daemon.stream.composing import trajectory_message
from camera_daemon.stream.outlet import opening_outlet
from camera_daemon.tracking.fused import FusedTracker
from camera_daemon.tracking.tracker import Evidence
from camera_daemon.vision.appearance import Appearance
from tools.processes import megabytes

RATE = 25


def counting() -> None:
    """People walk at a body height in 1.3 s, between lines and hexagons that lie anywhere."""
    for shapes, people in ((4, 10), (50, 100), (256, 200)):
        random, counter = np.random.default_rng(0), Counter()
        turn = np.exp(2j * np.pi * np.arange(6) / 6)
        lines = [
            Line(str(n), (a, b), (c, d))
            for n, (a, b, c, d) in enumerate(random.random((shapes, 4)).tolist())
        ]
        zones = [
            Zone(
                str(n),
                tuple((x + 0.1 * z.real, y + 0.1 * z.imag) for z in turn.tolist()),
                crowded_at=5,
            )
            for n, (x, y) in enumerate(random.uniform(0.1, 0.9, (shapes, 2)).tolist())
        ]
        counter.reshape(lines, zones, 16 / 9)
        phases, spent, events = random.uniform(0, 2 * math.pi, (people, 2)), 0.0, 0
        for frame in range(1000):
            feet = 0.5 + 0.45 * np.sin(phases + frame / RATE * np.array([0.17, 0.23]))
            outcome = Outcome(
                [
                    Sighting(n, (x - 0.02, y - 0.15, x + 0.02, y), (0, 0), True, True)
                    for n, (x, y) in enumerate(feet.tolist())
                ]
            )
            start = time.thread_time()
            events += len(counter.update(frame / RATE, outcome))
            spent += time.thread_time() - start
        cost = f"{spent:.3f} ms and {events / 1000:.1f} events a frame"
        print(f"{shapes} lines, {shapes} zones, {people} people: {cost}")


def million(folder: Path) -> None:
    """A million short tracks and one of 24 hours, through tracker, counter and journal."""
    config = load_config(None, [f"state_dir={folder}", "journal.most_megabytes=50"])
    settings, counter = TrackerSettings(keep_lost_s=0, rejoin=False), Counter()
    tracker = FusedTracker(settings, 2000, 1000, Appearance(settings), lambda _: False)
    counter.reshape([Line("a", (0.5, 0), (0.5, 1))], [Zone("b", ((0, 0), (1, 0), (1, 1)))], 2)
    places = np.array([(100 + 180 * (n % 10), 120 + 170 * (n // 10)) for n in range(51)], float)
    frames, finished, spent = 80_000, 0, []
    with opening_outlet(config) as outlet, outlet.context.socket(zmq.SUB) as stuck:
        stuck.rcvhwm = 1
        stuck.subscribe("")
        stuck.connect(outlet.endpoint)
        for frame in range(frames):
            now, step, start = 86_400 * (frame + 1) / frames, frame % 4, time.thread_time()
            feet = places + np.array([12 * (step if step < 3 else 1), 0])
            feet[-1] = 1000 + 40 * math.sin(frame / 10), 990
            feet = feet if step < 3 else feet[-1:]
            count, tracks = len(feet), len(tracker.tracks)
            boxes = np.tile(feet, 2) + np.array([-12, -60, 12, 0])
            tracker.predict(now, {})
            outcome = tracker.update(
                Evidence(
                    boxes,
                    np.full(count, 0.95),
                    np.zeros((count, DctDescriptor.LENGTH)),
                    np.ones(count),
                    np.ones((tracks, DctDescriptor.LENGTH)),
                    np.ones(tracks, bool),
                )
            )
            paths = [trajectory_message(path, "person", None, 0) for path in outcome.finished]
            outlet.recorder.add([*counter.update(now, outcome), *paths])
            finished += len(paths)
            spent.append(time.thread_time() - start)
            if frame + 1 in (frames // 10, frames):
                age = (now - tracker.tracks[0].born) / 3600
                memory = megabytes(os.getpid())
                cost = f"{memory:.1f} MB, {1000 * np.mean(spent):.2f} ms a frame"
                print(f"{finished:,} tracks, the oldest {age:.1f} h: {cost}")
            del spent[:-4000]
