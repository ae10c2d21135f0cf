"""The detectors, behind the one call that the pipeline makes."""

import math
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from camera_daemon.arrays import Array, Boxes
from camera_daemon.places import Places, level_heights
from camera_daemon.scene.model import SceneModel
from camera_daemon.settings import Config
from camera_daemon.types import InputError
from camera_daemon.vision.cascade import Cascade, Search
from camera_daemon.vision.icf import Icf, IcfModel
from camera_daemon.vision.model_file import SHIPPED
from camera_daemon.vision.network import Network, NetworkModel
from camera_daemon.vision.picture import Background, Picture

# At the start nothing has moved and no height is known, so the first frames get more work.
START_BUDGETS, START_BUDGETS_A_FRAME = 16, 5
SWEEPS_A_SECOND, SWEPT_PLACES = 4, 8
CALM_SWEEPS_APART = 3  # the sweep is most of what an empty scene costs
FULL_BUDGET_RATE = 12  # frames a second; closer frames differ less, and get down to half each
FOOT_ROWS = np.linspace(0, 1.1, 45)  # in frame heights
TRUSTED_REVISION, MOST_SURPRISE = 10, 3.5  # of the scene's heights, before they limit a scan


class Request(NamedTuple):
    time: float
    seconds: float
    """Since the frame before."""
    picture: Picture
    background: Background
    tracked: Boxes
    """Of the tracks that are shown."""
    track_looks: Array
    """Per track: the box that its centre may be in, its height, and how urgent a look is."""
    calm: bool
    """There has been no track and no foreground for a while."""


class Findings(NamedTuple):
    boxes: Boxes
    scores: Array
    foreground: Array
    looked_at: Array


class Detector(Protocol):
    label: str

    def detect(self, request: Request) -> Findings: ...


def model_path(config: Config) -> Path:
    return Path(config.detector.model or SHIPPED / f"person-{config.detector.method}.npz")


def check_smallest(key: str, smallest: float, least: float) -> None:
    if smallest < least:
        raise InputError(f"detector.{key}: must be at least {least:g} for this model")


def _scanned(found: Array, request: Request) -> Findings:
    """From a detector that looks at every track."""
    boxes, looked_at = found[:, :4], np.ones(len(request.track_looks), bool)
    return Findings(boxes, found[:, 4], request.background.foreground_share(boxes), looked_at)


class CascadeDetector:
    """Scans all the foreground and around every track, at every scale."""

    def __init__(self, config: Config) -> None:
        self._cascade = Cascade.load(model_path(config))
        least = self._cascade.window.object_height / 2
        check_smallest("smallest_height", config.detector.smallest_height, least)
        self.label, self._started = self._cascade.label, False
        self._search = Search(
            config.detector.smallest_height,
            config.cascade.scale_step,
            config.cascade.least_foreground,
        )

    def detect(self, request: Request) -> Findings:
        mask = request.background if self._started else None  # at first nothing has moved
        self._started = True
        found = self._cascade.detect(request.picture, self._search, mask, request.tracked)
        return _scanned(found, request)


class IcfDetector:
    """Scans the foreground and around every track, at the heights that the scene allows."""

    def __init__(self, config: Config, scene: SceneModel) -> None:
        self._icf, self._scene = Icf(IcfModel.load(model_path(config)), config.icf), scene
        self.label, self._smallest = self._icf.model.label, config.detector.smallest_height
        check_smallest("smallest_height", self._smallest, self._icf.model.window.object_height / 4)
        self._levels, self._revision = np.zeros((0, 3)), -1

    def _on_ground(self, picture: Picture) -> Array:
        """The levels, each with only the rows where the feet of someone that tall can be."""
        levels = self._icf.levels(picture, self._smallest)
        if self._scene.revision < TRUSTED_REVISION:
            return levels
        heights, x, y = np.meshgrid(
            levels[:, 0] / picture.height, (0, 0.5, 1), FOOT_ROWS, indexing="ij"
        )
        people = np.stack([x, y - heights, x, y], axis=-1).reshape(-1, 4)
        surprise = self._scene.heights.plane.surprise(people)
        fits = (abs(surprise) < MOST_SURPRISE).reshape(x.shape).any(1)
        rows, slack = FOOT_ROWS * picture.height, FOOT_ROWS[1] * picture.height
        levels[:, 1] = np.where(fits, rows, rows[-1]).min(1) - slack
        levels[:, 2] = np.where(fits, rows, 0).max(1) + slack
        return levels

    def detect(self, request: Request) -> Findings:
        mask = request.background if self._revision >= 0 else None  # at first nothing has moved
        if self._revision != self._scene.revision:
            self._levels, self._revision = self._on_ground(request.picture), self._scene.revision
        found = self._icf.detect(request.picture, self._levels, mask, request.tracked)
        return _scanned(found, request)


class NetworkDetector:
    """Spends a fixed amount of work on the most urgent looks."""

    def __init__(self, config: Config, scene: SceneModel) -> None:
        self._config, self._scene = config, scene
        self._model = NetworkModel.load(model_path(config))
        check_smallest("smallest_height", config.detector.smallest_height, self._model.height / 2)
        self.label = self._model.label
        self._budget = 1e6 * config.network.budget
        self._start_credit = START_BUDGETS * self._budget
        self._swept, self._began = 0, math.inf
        self._parts: tuple[Network, Places] | None = None

    def _set_up(self, picture: Picture) -> tuple[Network, Places]:
        size = picture.width, picture.height
        heights = level_heights(self._config.detector.smallest_height, picture.height)
        return Network(self._model, *size, heights), Places(*size, heights, self._model.aspect)

    def detect(self, request: Request) -> Findings:
        time, picture, background = request.time, request.picture, request.background
        network, places = self._parts = self._parts or self._set_up(picture)
        extra = min(self._start_credit, START_BUDGETS_A_FRAME * self._budget)
        self._start_credit -= extra
        self._began = min(self._began, time)
        due = int((time - self._began) * SWEEPS_A_SECOND)
        is_due = due - self._swept >= (CALM_SWEEPS_APART if request.calm else 1)
        sweep = 2000 if extra else SWEPT_PLACES * is_due
        self._swept = due if sweep else self._swept
        places.weigh(self._scene)
        looks = places.scheduler.plan(time, request.track_looks, background, request.tracked, sweep)
        found, taken = network.detect(
            picture,
            background if self._config.network.difference else None,
            looks,
            self._budget * min(max(request.seconds * FULL_BUDGET_RATE, 0.5), 1) + extra,
            self._config.tracker.least_score,
        )
        boxes = found[:, :4]
        return Findings(
            boxes, found[:, 4], background.foreground_share(boxes), places.scheduler.record(taken)
        )


def new_detector(config: Config, scene: SceneModel) -> Detector:
    if config.detector.method == "cascade":
        return CascadeDetector(config)
    return (IcfDetector if config.detector.method == "icf" else NetworkDetector)(config, scene)
