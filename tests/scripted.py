"""Scripted detections through the real tracker and counter. The frame is 1000 by 500."""

import numpy as np
from helpers import boxes

from camera_daemon._core import DctDescriptor
from camera_daemon.config import load_config
from camera_daemon.scene.counter import Counter
from camera_daemon.tracking.fused import FusedTracker
from camera_daemon.tracking.tracker import Evidence
from camera_daemon.vision.appearance import Appearance

RED, BLUE, GREEN, FLOOR = np.eye(4, DctDescriptor.LENGTH)


class Floorshow:
    def __init__(self, *settings, rate=10):
        self.config, self.rate, self.time = load_config(None, settings), rate, 0.0
        self.tracker = FusedTracker(
            self.config.tracker, 1000, 500, Appearance(self.config.tracker), lambda box: False
        )
        self.counter, self.events, self.ids = Counter(), [], set()
        self.counter.reshape(self.config.lines, self.config.zones, 2)

    def step(self, *people):
        """A person is the x and y of the feet, and a look. Everyone is 100 px tall."""
        self.time += 1 / self.rate
        self.tracker.predict(self.time, {})
        count, tracks = len(people), len(self.tracker.tracks)
        outcome = self.tracker.update(
            Evidence(
                boxes(*[(x - 20, y - 100, x + 20, y) for x, y, _ in people]),
                np.full(count, 0.9),
                np.array([look for _, _, look in people]).reshape(-1, len(FLOOR)),
                np.full(count, 0.5),
                np.tile(FLOOR, (tracks, 1)),
                np.ones(tracks, bool),
            )
        )
        self.ids |= {sighting.id for sighting in outcome.sightings}
        self.events += self.counter.update(self.time, outcome)
        return outcome

    def walk(self, *places, look=RED, speed=70):
        for start, end in zip(places, places[1:], strict=False):  # noqa: RUF007
            steps = max(round(np.hypot(*np.subtract(end, start)) / speed * self.rate), 1)
            for x, y in np.linspace(start, end, steps + 1)[1:]:
                self.step((x, y, look))
        return self

    def wait(self, seconds, *people):
        for _ in range(round(seconds * self.rate)):
            self.step(*people)
        return self

    def finish(self):
        self.events += self.counter.update(self.time, self.tracker.finish("source_ended"), True)
        return self

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]
