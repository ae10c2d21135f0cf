"""The one path from a frame to tracks. It reads no clock and opens no socket."""

import copy
import itertools
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from camera_daemon.arrays import Array, Frame
from camera_daemon.boxes import NO_BOXES
from camera_daemon.detectors import Findings, Request, new_detector
from camera_daemon.outcome import Outcome
from camera_daemon.scene.boundaries import Masks
from camera_daemon.scene.counter import Counter
from camera_daemon.scene.model import SceneModel
from camera_daemon.settings import Config, Section
from camera_daemon.tracking.tracker import Evidence
from camera_daemon.types import EndReason
from camera_daemon.view import View
from camera_daemon.vision.appearance import Appearance
from camera_daemon.vision.condition import ConditionMonitor
from camera_daemon.vision.flow import new_flow
from camera_daemon.vision.model_file import MOST_BYTES
from camera_daemon.vision.picture import SHORTEST_SIDE, new_picture

AROUND_TRACKING = {"floor", "counts", "video", "journal"}
CALM_PERIOD_S = 0.23  # in a calm scene, a few frames a second are enough to notice someone
STIRRING_PIXELS = 120  # a quarter of the smallest person
SAME_ASPECT = 0.03
TICK_S = 2.0**-20


def _way_of_tracking(config: Config) -> tuple[Config, int]:
    """The settings without what can change under a running track, and the model's checksum."""
    model = config.detector.model
    checksum = 0
    if model and Path(model).stat().st_size <= MOST_BYTES:
        checksum = zlib.crc32(Path(model).read_bytes())
    sections = {
        name: getattr(config, name)
        for name in Config.__struct_fields__
        if isinstance(getattr(config, name), Section)
    }
    return Config(**{name: sections[name] for name in sections.keys() - AROUND_TRACKING}), checksum


class Pipeline:
    def __init__(
        self,
        config: Config,
        stage_done: Callable[[str], None] = lambda _: None,
        scene: SceneModel | None = None,
    ) -> None:
        """`stage_done` is told each stage's name as it ends, for whoever holds a stopwatch."""
        self._stage_done = stage_done
        self.scene = scene or SceneModel()
        self.counter, self.monitor = Counter(), ConditionMonitor()
        self.aspect: float | None = None
        self._ids = itertools.count(1)
        self._view: View | None = None
        self._first_time: float | None = None
        self._set_up(config)
        self._lay_out(config)

    def reconfigure(self, config: Config) -> Outcome:
        """Tracks go on unless the way of tracking changes. An error leaves everything as it was."""
        outcome = Outcome()
        if _way_of_tracking(config) != self._way:
            self._set_up(config)
            outcome = self.finish("stopped")
        self._lay_out(config)
        return outcome

    def _set_up(self, config: Config) -> None:
        new_picture(SHORTEST_SIDE, SHORTEST_SIDE, config.picture.kernels)  # refuses now, not later
        # A cold start copies this one, since the model's file may be gone by then.
        self._unused_detector = new_detector(config, self.scene)
        self._detector = copy.copy(self._unused_detector)
        self.label, self._way = self._detector.label, _way_of_tracking(config)
        self._appearance = Appearance(config.tracker)
        self._flow = new_flow(config.tracker.flow_method)

    def _lay_out(self, config: Config) -> None:
        self._config, self._masks = config, Masks(config.masks)
        self.counter.reshape(config.lines, config.zones, self.aspect or 1)

    def step(self, frame: Frame, detect: bool = True) -> Outcome:
        """Without `detect`, optical flow alone carries the tracks over this frame."""
        earlier, time = Outcome(), self._on_ticks(frame.time)
        if not self.aspect or abs(frame.aspect / self.aspect - 1) > SAME_ASPECT:
            earlier, self.aspect = self.finish("source_lost"), frame.aspect
            self._lay_out(self._config)
        view = self._view = self._view or self._new_view(frame, time)
        seconds = max(time - view.tracker.time, 0)
        if view.is_calm and seconds < CALM_PERIOD_S:
            return Outcome()
        view.picture, view.previous = view.previous, view.picture
        view.picture.load(frame.planes, frame.full_range)
        self._stage_done("picture")
        view.background.compare(view.picture, self._config.background.threshold)
        self._stage_done("background")
        self._predict(view, time, seconds)
        outcome = view.tracker.update(self._observe(view, time, seconds, detect))
        self._stage_done("tracker")
        if view.tracker.tracks or view.foreground_pixels() > STIRRING_PIXELS:
            view.last_stir = time
        outcome.started = [
            start._replace(arrived=view.is_fresh(start.box)) for start in outcome.started
        ]
        rate = min(seconds / self._config.background.memory_s, 1)
        view.background.learn(view.picture, rate, view.occupied())
        self._stage_done("background")
        if self._config.scene.learn:
            self.scene.learn_ends(outcome.finished)
        self.monitor.watch(time, view.picture)
        outcome.events = earlier.events + self.counter.update(time, outcome)
        outcome.finished[:0] = earlier.finished
        self._stage_done("scene")
        return outcome

    def _on_ticks(self, time: float) -> float:
        """Differences of such times are exact, so no decision depends on when the clock began."""
        if self._first_time is None:
            self._first_time = time
        return TICK_S * (
            round(self._first_time / TICK_S) + round((time - self._first_time) / TICK_S)
        )

    def _new_view(self, first: Frame, time: float) -> View:
        view = View(self._config, self.scene, self._appearance, replace(first, time=time))
        view.tracker.ids, view.tracker.time = self._ids, time
        return view

    def finish(self, reason: EndReason) -> Outcome:
        """Ends every open track. The next frame is a cold start, but for the scene model."""
        view, self._view = self._view, None
        if not view:
            return Outcome()
        self._detector = copy.copy(self._unused_detector)
        outcome = view.tracker.finish(reason)
        outcome.events = self.counter.update(view.tracker.time, outcome, final=True)
        return outcome

    @property
    def working_size(self) -> tuple[int, int] | None:
        return (self._view.picture.width, self._view.picture.height) if self._view else None

    def background(self) -> Array | None:
        return self._view.empty_scene() if self._view else None

    def _predict(self, view: View, time: float, seconds: float) -> None:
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
            shifts = self._flow(view.previous, view.picture, tracker.boxes(followed), guesses)
            flows = dict(zip(followed, shifts.tolist(), strict=True))
        self._stage_done("flow")
        tracker.predict(time, flows)
        self._stage_done("tracker")

    def _observe(self, view: View, time: float, seconds: float, detect: bool) -> Evidence:
        tracker = view.tracker
        predicted = tracker.boxes()
        shown = predicted[[track.shown or track.id is None for track in tracker.tracks]]
        if detect:
            request = Request(
                time, seconds, view.picture, view.background, shown, tracker.looks(), view.is_calm
            )
            findings = self._detector.detect(request)
        else:
            findings = Findings(NO_BOXES, np.zeros(0), np.zeros(0), np.zeros(len(predicted), bool))
        boxes, scores, foreground, looked_at = findings
        self._stage_done("detector")
        if self._config.masks:
            covered = self._masks.cover(boxes * view.to_fractions)
            view.note_masked(time, boxes[covered & (scores > self._config.tracker.start_score)])
            scores = scores * ~covered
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
