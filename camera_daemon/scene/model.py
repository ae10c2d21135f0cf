"""All that the camera has learned of its place. It holds no pixels."""

from dataclasses import dataclass, field

from camera_daemon.arrays import Array, Boxes
from camera_daemon.outcome import Trajectory
from camera_daemon.scene.fixtures import Fixtures
from camera_daemon.scene.heights import Heights
from camera_daemon.scene.traffic import Traffic

FIXTURE_FOREGROUND = 0.25  # with more than this, someone is in front of the fixture
SURE_SCORE = 0.82


@dataclass
class SceneModel:
    """Boxes are in fractions of the frame."""

    heights: Heights = field(default_factory=Heights)
    traffic: Traffic = field(default_factory=Traffic)
    fixtures: Fixtures = field(default_factory=Fixtures)
    revision: int = 0
    """Goes up whenever the heights are fitted again."""
    _next_lesson: float = 0.0
    _next_fit: float = 0.0

    def rescore(self, boxes: Boxes, scores: Array, foreground: Array) -> Array:
        rescored = self.heights.plane.rescore(boxes, scores)
        if len(self.fixtures.boxes):
            rescored[self.fixtures.cover(boxes) & (foreground < FIXTURE_FOREGROUND)] = 0
        return rescored

    def forget(self) -> None:
        """For a camera that has been moved."""
        self.adopt(SceneModel())

    def adopt(self, other: "SceneModel") -> None:
        """In place, since the detector and the tracker hold on to this one."""
        self.heights, self.fixtures = other.heights, other.fixtures
        self.traffic.counts[:] = other.traffic.counts
        self.revision += 1

    def learn_ends(self, finished: list[Trajectory]) -> None:
        for trajectory in finished:
            if trajectory.reason == "never_moved":
                self.fixtures.add(trajectory.boxes[-1])
            self.traffic.add(trajectory)

    def learn_heights(self, time: float, boxes: Boxes, scores: Array) -> None:
        """From the detector's own scores: rescored ones would only confirm what is believed."""
        if time < self._next_lesson:
            return
        sure = boxes[(scores > SURE_SCORE) & (boxes[:, 1] > 0) & (boxes[:, 3] < 1)]
        if not len(sure):
            return
        for box in sure.tolist():
            self.heights.add(box)
        # Quickly at first, when it saves the most work; rarely once there is little left to learn.
        self._next_lesson = time + min(self.revision / 50, 0.3)
        if time >= self._next_fit:
            self.heights.fade()
            self.heights.fit()
            self.revision += 1
            self._next_fit = time + min(self.revision / 20, 5)
