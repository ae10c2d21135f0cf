"""The daemon's state: frames and clock readings in, messages out. It opens no socket."""

import logging
from typing import Literal

import msgspec

from camera_daemon.arrays import Frame
from camera_daemon.messages import (
    ClockEvent,
    ConditionEvent,
    Event,
    FrameMessage,
    JoinEvent,
    Personal,
    Record,
)
from camera_daemon.outcome import Outcome
from camera_daemon.pipeline import SAME_ASPECT, Pipeline
from camera_daemon.scene.floor import fit_floor
from camera_daemon.scene.model import SceneModel
from camera_daemon.service.memory import Memory
from camera_daemon.service.tally import NS, Tally
from camera_daemon.settings import Config
from camera_daemon.stream.composing import tracks_now, trajectory_message
from camera_daemon.types import Condition, EndReason

CLOCK_STEP_NS = NS // 2
LONGEST_FRAME_GAP_S = 2.5  # a longer one is time that was not observed

log = logging.getLogger(__name__)


class Sensor:
    """Times are in seconds on the monotonic clock. Call `tick` before anything else."""

    def __init__(
        self,
        config: Config,
        scene: SceneModel | None = None,
        memory: Memory | None = None,
        run: str = "",
    ) -> None:
        self.config, self._floor = config, fit_floor(config.floor)
        self.pipeline = Pipeline(config, scene=scene)
        self._memory = memory or Memory()
        self.tally = Tally(config, self._memory.tally, run)
        self._records: list[Record] = [*self.tally.close()]  # the interval that a crash cut short
        self.condition: Condition = "down"
        self._announced: Condition = "ok"
        self._now = self._sampled = self._last_frame = self._next_second = -float("inf")
        self._epoch_ns: int | None = None
        self._first_aspect: float | None = None
        self._trusted_view: int | None = None
        self._changed = False
        self.now_ns = 0

    def tick(self, now: float, now_ns: int) -> None:
        """A reading of both clocks."""
        epoch_ns = now_ns - round(now * NS)
        step = 0 if self._epoch_ns is None else epoch_ns - self._epoch_ns
        self._now, self.now_ns, self._epoch_ns = now, now_ns, epoch_ns
        running = self.tally.running(now_ns)
        if abs(step) > CLOCK_STEP_NS:
            log.warning("the clock stepped by %+.1f s", step / NS)
            self._close_interval()
            self._records.append(ClockEvent(step_ns=step))
        elif now_ns >= running.end_ns:
            self._close_interval()
        if now >= self._next_second:
            self._next_second = now + 1
            self._sample_zones()
            self.tally.reset_rooms(now_ns)

    def take(self, frame: Frame, detect: bool = True) -> FrameMessage:
        outcome = self.pipeline.step(frame, detect)
        self._enter(self.pipeline.monitor.condition)
        gap, self._last_frame = frame.time - self._last_frame, frame.time
        if self.condition == "ok" and gap < LONGEST_FRAME_GAP_S:
            self.tally.observe(gap, self.now_ns)
        self._record(outcome)
        return FrameMessage(
            time_ns=self.now_ns - round((self._now - frame.time) * NS),
            condition=self.condition,
            tracks=tracks_now(outcome.sightings, self.pipeline.label, self._floor),
        )

    def lose_source(self) -> None:
        self._record(self.pipeline.finish("source_lost"))
        self._enter("down")

    def finish(self, reason: EndReason) -> None:
        self._record(self.pipeline.finish(reason))
        self._close_interval()

    def reconfigure(self, config: Config) -> None:
        """An error leaves everything as it was."""
        floor = fit_floor(config.floor)
        self._record(self.pipeline.reconfigure(config))
        is_other_source = config.source != self.config.source
        if is_other_source or (self.condition == "moved" and config != self.config):
            self.pipeline.monitor.accept_view()  # someone has seen to it
        self._close_interval()
        self.tally.configure(config)
        if config.floor != self.config.floor:
            self._first_aspect = None
        self.config, self._floor = config, floor

    @property
    def calibration(self) -> Literal["none", "ok", "suspect"]:
        if not self._floor:
            return "none"
        return "suspect" if self._memory.suspect_floor == self.config.floor else "ok"

    def drain(self) -> tuple[list[Record], bytes | None]:
        """The records since the last call, and the memory that goes with them if it has changed."""
        records, self._records = self._records, []
        for record in records:
            record.time_ns = self.now_ns
        changed, self._changed = self._changed or bool(records), False
        if self.config.aggregate_only:
            records = [record for record in records if not isinstance(record, Personal)]
        return records, msgspec.msgpack.encode(self._memory) if changed else None

    def _record(self, outcome: Outcome) -> None:
        events: list[Event] = [
            JoinEvent(kept=kept, absorbed=absorbed) for kept, absorbed in outcome.joins
        ]
        for event in events + outcome.events:
            self.tally.add(event, self.now_ns)
            self._records.append(event)
        if outcome.events:
            self._sample_zones()
        self._records += [
            trajectory_message(trajectory, self.pipeline.label, self._floor, self._epoch_ns or 0)
            for trajectory in outcome.finished
        ]

    def _enter(self, condition: Condition) -> None:
        self.condition, previous = condition, self._announced
        if condition != previous:
            level = logging.INFO if condition == "ok" else logging.WARNING
            log.log(level, "the camera is %s", condition)
            self._records.append(ConditionEvent(condition=condition, previous=previous))
            self._announced, view = condition, self.pipeline.monitor.views
            if condition == "moved":
                self.pipeline.scene.forget()
                self._trusted_view = view if self.calibration == "ok" else None
                self._doubt_floor()
            elif condition == "ok" and self._trusted_view == view:
                self._memory.suspect_floor = self._trusted_view = None  # it was turned back
        self._watch_aspect()

    def _watch_aspect(self) -> None:
        aspect = self.pipeline.aspect
        self._first_aspect = self._first_aspect or aspect
        calibrated = self.config.floor.aspect or self._first_aspect
        if aspect and calibrated and abs(aspect / calibrated - 1) > SAME_ASPECT:
            self._doubt_floor()

    def _doubt_floor(self) -> None:
        if self.calibration == "ok":
            self._memory.suspect_floor, self._changed = self.config.floor, True

    def _sample_zones(self) -> None:
        seconds, self._sampled = min(self._now - self._sampled, LONGEST_FRAME_GAP_S), self._now
        self.tally.sample(self.pipeline.counter.zones_now(), seconds, self.now_ns)

    def _close_interval(self) -> None:
        self._sample_zones()
        self._records += self.tally.close()
