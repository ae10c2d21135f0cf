"""Many subscribers, of which one never reads."""

import itertools
import time
from contextlib import ExitStack

import zmq

from camera_daemon.client import Subscriber
from camera_daemon.messages import FrameMessage

WARM_FRAME = 25


def delays_ms(endpoint: str, subscribers: int, frames: int) -> list[float]:
    """From each frame's arrival at the daemon to the subscriber that came last."""
    with ExitStack() as stack:
        context, delays = stack.enter_context(zmq.Context()), []
        others = [stack.enter_context(context.socket(zmq.SUB)) for _ in range(subscribers - 1)]
        others[0].rcvhwm = 1
        for other in others:
            other.subscribe("")
            other.connect(endpoint)
        time.sleep(3)
        last = stack.enter_context(Subscriber(endpoint, ["frame"]))
        for message in itertools.islice(last, frames):
            assert isinstance(message, FrameMessage)
            delays.append((time.time_ns() - message.time_ns) / 1e6)
            for other in others[1:]:
                while other.get(zmq.EVENTS):
                    other.recv_multipart()
    return delays[WARM_FRAME:]
