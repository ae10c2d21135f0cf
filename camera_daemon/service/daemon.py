"""The frame loop. It owns the clocks, and is the only thread that touches the sensor."""

import copy
import logging
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

import msgspec

from camera_daemon.messages import FrameMessage, SourceState
from camera_daemon.redaction import redacted
from camera_daemon.service.health import Health
from camera_daemon.service.manager import notify
from camera_daemon.service.scene_store import load_scene, save_scene, scene_path
from camera_daemon.service.sensor import Sensor
from camera_daemon.settings import Config
from camera_daemon.sources.feed import Arrival, Feed
from camera_daemon.stream.outlet import Outlet
from camera_daemon.types import EndReason

NAP_S = 0.05
HURRYING_LAG_S = 0.04
LONGEST_WITHOUT_DETECTION_S = 0.3
SAVE_PERIOD_S = 600
Task = Callable[[], msgspec.Struct]

log = logging.getLogger(__name__)


class Daemon:
    def __init__(self, sensor: Sensor, feed: Feed, outlet: Outlet) -> None:
        self.sensor, self.feed, self.outlet = sensor, feed, outlet
        self.started = self._last_save = self._last_detection = time.monotonic()
        self.health = Health(self.started)
        self.last_frame: FrameMessage | None = None
        self.stopping = False
        self._tasks: queue.SimpleQueue[tuple[Task, Future[msgspec.Struct]]] = queue.SimpleQueue()
        self._state: SourceState = "connecting"
        self._problem: str | None = None
        self._tick()
        self._report("connecting")

    def submit(self, task: Task) -> Future[msgspec.Struct]:
        """From any thread or signal handler: runs the task between two frames."""
        future: Future[msgspec.Struct] = Future()
        self._tasks.put((task, future))
        return future

    def run(self) -> None:
        """However it ends, open tracks are finished and delivered."""
        self.feed.start()
        notify("READY=1")  # without waiting for the camera, which may be down for days
        try:
            while not self.stopping and self._state != "ended":
                self._turn()
        finally:
            notify("STOPPING=1")
            self._tick()
            self.sensor.finish(self._end_reason())
            self.outlet.recorder.add(*self.sensor.drain())
            self.outlet.recorder.finish()
            self._report("ended" if self._state == "ended" else "stopped")
            save_scene(self.sensor.config, self.sensor.pipeline.scene)
            self.feed.stop()
        if self.feed.failure:
            raise self.feed.failure

    def _end_reason(self) -> EndReason:
        if self._state != "ended":
            return "stopped"
        return "source_lost" if self.feed.failure else "source_ended"

    def reconfigure(self, config: Config) -> None:
        """An error leaves everything as it was."""
        old, feed = self.sensor.config, None
        if (config.source, config.video) != (old.source, old.video) or self.feed.has_new_login():
            feed = Feed(config.source or "", config.video)
        is_other_view = scene_path(config) != scene_path(old)
        other_scene = load_scene(config) if is_other_view else None
        self.sensor.reconfigure(config)
        self.outlet.store.config = config
        if feed:
            self.feed.stop()
            self.sensor.lose_source()
            if other_scene:
                save_scene(old, self.sensor.pipeline.scene)
                self.sensor.pipeline.scene.adopt(other_scene)
            feed.drops, self.feed = self.feed.drops, feed
            feed.start()
        self._report(self.feed.state if self.feed.state != "ended" else "running")

    def _turn(self) -> None:
        arrival = self.feed.take(NAP_S)
        now = self._tick()
        if arrival:
            self._take(arrival, now)
        changed = self._watch_source()
        while not self._tasks.empty():
            task, future = self._tasks.get()
            future.set_result(task())
        records, memory = self.sensor.drain()
        if memory:
            self.outlet.recorder.add(records, memory)
        if (changed or now >= self.health.due) and self._state != "ended":
            self._report(self._state)
        if now - self._last_save > SAVE_PERIOD_S:
            self._last_save = now
            scene = copy.deepcopy(self.sensor.pipeline.scene)  # flash can take long to write
            threading.Thread(
                target=save_scene, args=[self.sensor.config, scene], name="scene"
            ).start()

    def _tick(self) -> float:
        while True:  # a pause between the two readings would pass for a step of the clock
            now, now_ns = time.monotonic(), time.time_ns()
            if time.monotonic() - now < NAP_S:
                self.sensor.tick(now, now_ns)
                return now

    def _take(self, arrival: Arrival, now: float) -> None:
        behind = not arrival.is_newest and now - arrival.time > HURRYING_LAG_S
        hurried = behind and now - self._last_detection < LONGEST_WITHOUT_DETECTION_S
        self.last_frame = self.sensor.take(arrival.frame, detect=not hurried)
        if not self.sensor.config.aggregate_only:
            self.outlet.publisher.publish(self.last_frame)
        self._last_detection = self._last_detection if hurried else now
        self.health.count_frame(time.monotonic() - arrival.time, hurried)

    def _watch_source(self) -> bool:
        """Returns whether its state has changed."""
        before, self._state, problem = self._state, self.feed.state, self.feed.problem
        if self._state == "lost":
            self.sensor.lose_source()
            self.last_frame = None
        if problem and problem != self._problem:
            log.warning("%s: %s; trying again", redacted(self.sensor.config.source or ""), problem)
        self._problem = problem
        return self._state != before

    def _report(self, state: SourceState) -> None:
        now, journal = time.monotonic(), self.outlet.journal_status()
        self.last_health = self.health.report(now, self.sensor, state, self.feed.drops, journal)
        self.outlet.publisher.publish(self.last_health)
        if not self.last_health.is_last:
            for worker in self.outlet.workers:
                if not worker.is_alive():
                    raise RuntimeError(f"the {worker.name} thread has died")
        rate = round(self.last_health.frame_rate)
        notify("WATCHDOG=1", f"STATUS={state}, camera {self.sensor.condition}, {rate} fps")
