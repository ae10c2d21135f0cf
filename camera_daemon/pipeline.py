"""The one path from a frame to tracks. It reads no clock and opens no socket."""

from collections.abc import Callable
from typing import Any

import numpy as np

from camera_daemon.arrays import Boxes, Frame
from camera_daemon.detectors import CascadeDetector, Detector, NetworkDetector, Request
from camera_daemon.outcome import Outcome
from camera_daemon.scene.model import SceneModel
from camera_daemon.settings import Config
from camera_daemon.tracking.fused import FusedTracker
from camera_daemon.tracking.slr import SlrTracker
from camera_daemon.tracking.tracker import Evidence, Tracker
from camera_daemon.types import EndReason
from camera_daemon.vision.appearance import Appearance
from camera_daemon.vision.flow import box_flow
from camera_daemon.vision.picture import Background, new_picture, working_size

HOLD_MARGIN = 0.04  # heights: a box is never exact, and limbs stick out


class _View:
    """The parts whose size the first frame decides. Later frames are scaled to it."""

    def __init__(self, config: Config, scene: SceneModel, first: Frame) -> None:
        size = working_size(first, config.picture.most_pixels)
        self.picture, self.previous = (new_picture(*size, config.picture.kernels) for _ in range(2))
        self.background = Background(*size)
        self.to_fractions = 1 / np.array(size * 2)
        self.tracker: Tracker[Any] = (
            SlrTracker(config.tracker, *size)
            if config.tracker.method == "slr"
            else FusedTracker(config.tracker, *size, scene.traffic.is_exit)
        )


class Pipeline:
    def __init__(
        self,
        config: Config,
        stage_done: Callable[[str], None] = lambda _: None,
        scene: SceneModel | None = None,
    ) -> None:
        """`stage_done` is told each stage's name as it ends, for whoever holds a stopwatch."""
        self._config, self._stage_done = config, stage_done
        self.scene = scene or SceneModel()
        self._detector: Detector = (
            CascadeDetector(config)
            if config.detector.method == "cascade"
            else NetworkDetector(config, self.scene)
        )
        self.label = self._detector.label
        self._appearance = Appearance()
        self._view: _View | None = None

    def step(self, frame: Frame) -> Outcome:
        view = self._view = self._view or _View(self._config, self.scene, frame)
        seconds = max(frame.time - view.tracker.time, 0)
        view.picture, view.previous = view.previous, view.picture
        view.picture.load(frame.planes)
        self._stage_done("picture")
        view.background.compare(view.picture, self._config.background.threshold)
        self._stage_done("background")
        self._predict(view, frame.time, seconds)
        evidence = self._observe(view, frame.time, seconds)
        outcome = view.tracker.update(evidence)
        self._stage_done("tracker")
        rate = min(seconds / self._config.background.memory_s, 1)
        view.background.learn(view.picture, rate, self._occupied(view.tracker))
        self._stage_done("background")
        if self._config.scene.learn:
            self.scene.learn_ends(outcome.finished)
        self._stage_done("scene")
        return outcome

    def finish(self, reason: EndReason) -> Outcome:
        """Ends every open track."""
        return self._view.tracker.finish(reason) if self._view else Outcome()

    def _predict(self, view: _View, time: float, seconds: float) -> None:
        tracker, flows = view.tracker, {}
        followed = [
            track
            for track in tracker.tracks
            if self._config.tracker.flow and tracker.follows_flow(track)
        ]
        if followed:
            guesses = seconds * np.array(
                [(track.motion.x.velocity, track.motion.y.velocity) for track in followed]
            )
            shifts = box_flow(view.previous, view.picture, tracker.boxes(followed), guesses)
            flows = dict(zip(followed, shifts.tolist(), strict=True))
        self._stage_done("flow")
        tracker.predict(time, flows)
        self._stage_done("tracker")

    def _observe(self, view: _View, time: float, seconds: float) -> Evidence:
        tracker = view.tracker
        predicted = tracker.boxes()
        shown = predicted[[track.shown or track.id is None for track in tracker.tracks]]
        boxes, scores, foreground, looked_at = self._detector.detect(
            Request(time, seconds, view.picture, view.background, shown, tracker.looks())
        )
        self._stage_done("detector")
        if self._config.scene.learn and len(boxes):
            fractions = boxes * view.to_fractions
            self.scene.learn_heights(time, fractions, scores)
            scores = self.scene.rescore(fractions, scores, foreground)
        kept = scores >= self._config.tracker.least_score
        boxes = boxes[kept]
        self._stage_done("scene")
        descriptors = self._appearance.describe(view.picture, np.concatenate([boxes, predicted]))
        self._stage_done("appearance")
        return Evidence(
            boxes,
            scores[kept],
            descriptors[: len(boxes)],
            foreground[kept],
            descriptors[len(boxes) :],
            looked_at,
        )

    @staticmethod
    def _occupied(tracker: Tracker[Any]) -> Boxes:
        """What the background must not swallow."""
        people = tracker.boxes(
            [track for track in tracker.tracks if track.shown or track.id is None]
        )
        margin = HOLD_MARGIN * (people[:, 3:] - people[:, 1:2])
        return np.asarray(people + margin * (-1, -1, 1, 1))
