"""Asks for another counter before the queue has formed, as Loibner's thesis suggests for airports.

    python examples/open_another_counter.py tcp://127.0.0.1:5556 --queue 0.9 0.6 --people 5

It counts the people at the queue, and those whose present course gets them there soon.
"""

import argparse
import math
import signal

from camera_daemon.client import Subscriber
from camera_daemon.messages import FrameMessage, TrackNow

RADIUS, SOON_S = 0.15, 10.0
STEADY_S = 1.0  # so that one odd frame changes nothing


def will_queue(track: TrackNow, x: float, y: float) -> bool:
    (dx, dy), (vx, vy) = (x - track.foot[0], y - track.foot[1]), track.velocity
    nearest_s = min(max((dx * vx + dy * vy) / (vx * vx + vy * vy or 1), 0), SOON_S)
    return math.hypot(dx - vx * nearest_s, dy - vy * nearest_s) < RADIUS


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("endpoint")
parser.add_argument("--queue", type=float, nargs=2, required=True, help="fractions of the frame")
parser.add_argument("--people", type=int, default=5, help="too many for the open counters")
given = parser.parse_args()
signal.signal(signal.SIGINT, signal.SIG_DFL)  # there is nothing to save at Ctrl-C

is_busy, unchanged_ns = False, 0
with Subscriber(given.endpoint, ["frame"]) as frames:
    for frame in frames:
        if isinstance(frame, FrameMessage) and frame.condition == "ok":
            people = sum(will_queue(track, *given.queue) for track in frame.tracks)
            if (people >= given.people) == is_busy or not unchanged_ns:
                unchanged_ns = frame.time_ns
            elif frame.time_ns - unchanged_ns > STEADY_S * 1e9:
                is_busy, unchanged_ns = not is_busy, frame.time_ns
                advice = "open another counter" if is_busy else "the rush is over"
                print(f"{advice}: {people} at or towards the queue", flush=True)
