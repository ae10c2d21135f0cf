"""CPU time of the pipeline, per frame and per stage. Decoding is left out."""

import time
from array import array
from collections import defaultdict

import numpy as np

SETTLING_S = 2.0


class Stopwatch:
    def __init__(self) -> None:
        self._stages: defaultdict[str, float] = defaultdict(float)
        self._frames = array("d")
        self._unsettled, self._last = 0, 0.0

    def start_frame(self, frame_time: float) -> None:
        self._frames.append(0)
        self._unsettled += frame_time < SETTLING_S
        self._last = time.thread_time()

    def stage_done(self, name: str) -> None:
        now = time.thread_time()
        self._stages[name] += now - self._last
        self._frames[-1] += now - self._last
        self._last = now

    def report(self) -> dict[str, object]:
        """The ratio of p99 to the mean is for the frames after the first two seconds."""
        frames = 1000 * np.array(self._frames)
        settled = frames[self._unsettled :]
        return {
            "frames": len(frames),
            "cpu_ms_per_frame": round(frames.mean(), 3),
            "p99_over_mean": round(np.percentile(settled, 99) / settled.mean(), 2)
            if len(settled)
            else None,
            "stages_ms": {
                name: round(1000 * total / len(frames), 3) for name, total in self._stages.items()
            },
        }
