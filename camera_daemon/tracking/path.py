"""Where a track has been."""

from camera_daemon.types import Box

MOST_POINTS = 2048


class Path:
    """Bounded: when it is full, every other point goes, and new ones are kept as sparsely."""

    __slots__ = ("_spacing", "boxes", "times")

    def __init__(self) -> None:
        self.times: list[float] = []
        self.boxes: list[Box] = []
        self._spacing = 0.0

    def add(self, time: float, box: Box) -> None:
        if len(self.times) > 1 and self.times[-1] - self.times[-2] < self._spacing:
            del self.times[-1], self.boxes[-1]
        elif len(self.times) >= MOST_POINTS:
            del self.times[1::2], self.boxes[1::2]
            self._spacing = (time - self.times[0]) / len(self.times)
        self.times.append(time)
        self.boxes.append(box)

    def extend(self, later: "Path") -> None:
        for time, box in zip(later.times, later.boxes, strict=True):
            if time > self.times[-1]:
                self.add(time, box)
