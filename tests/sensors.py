"""The daemon's outlet without a camera, for tests that make their own messages."""

import time
from contextlib import contextmanager

from camera_daemon.config import load_config
from camera_daemon.messages import HealthMessage, LineEvent, PathPoint, TrajectoryMessage
from camera_daemon.service import health
from camera_daemon.service.serving import serve
from camera_daemon.sources import feed
from camera_daemon.stream import recorder
from camera_daemon.stream.outlet import opening_outlet


@contextmanager
def outlet_in(state, *settings):
    with opening_outlet(load_config(None, [f"state_dir={state}", *settings])) as outlet:
        yield outlet


def crossing(number):
    return LineEvent(line="door", direction="in", id=number)


def trajectory(number, points=40):
    path = [PathPoint(index / 5, (0.1, 0.2, 0.3, 0.4), (0.2, 0.4)) for index in range(points)]
    return TrajectoryMessage(
        id=number, label="person", start_ns=0, path=path, reason="left", joined=[]
    )


def say_health(outlet):
    outlet.publisher.publish(
        HealthMessage(
            source_state="running",
            condition="ok",
            simulated=True,
            frame_rate=0.0,
            drops=0,
            hurried=0,
            latency_ms=0.0,
            config_revision="",
            calibration="none",
            journal=outlet.journal_status(),
            lines={},
            zones={},
            rooms={},
        )
    )


def hurried_daemon(frames, settings):
    """The real one, with time running faster, so that each short life has much to lose."""

    def play(self, _):
        for frame in frames:
            self._put(frame, time.monotonic())
            time.sleep(0.006)

    feed.Feed._play, feed.open_source = play, lambda *_: None
    recorder.COMMIT_PERIOD_S, health.PERIOD_S = 0.005, 0.05
    serve(None, settings)
