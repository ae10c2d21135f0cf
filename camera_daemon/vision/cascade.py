"""The multi-scale HOG cascade of Loibner's table 2.1."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from camera_daemon import _core
from camera_daemon.arrays import Array, Boxes, Pixels
from camera_daemon.boxes import NO_BOXES
from camera_daemon.vision.model_file import reading_model
from camera_daemon.vision.picture import Background, Picture

CELL_SIZE = 4
BLOCK_FEATURES = 36
SUPPRESSION = _core.Suppression(0.35, 0.7, 0.5)


class Window(NamedTuple):
    """The window in cells, and the object in its middle, in pixels."""

    cells_across: int
    cells_down: int
    object_width: float
    object_height: float

    @property
    def feature_count(self) -> int:
        return (self.cells_across - 1) * (self.cells_down - 1) * BLOCK_FEATURES


class Stage(NamedTuple):
    """See HogStage in the core for the formula."""

    blocks: Array
    weights: Array
    linear: Array
    quadratic: Array
    carry: float
    bias: float
    threshold: float


@dataclass(frozen=True)
class Search:
    smallest_height: float
    scale_step: float
    least_foreground: float = 0.0


class Cascade:
    def __init__(self, label: str, window: Window, stages: list[Stage]) -> None:
        self.label, self.window, self.stages = label, window, stages
        self._core = _core.HogCascade(*window, [_core.HogStage(*stage) for stage in stages])

    @classmethod
    def load(cls, path: Path) -> Self:
        with reading_model(path, "cascade") as arrays:
            across, down, width, height = arrays["window"].tolist()
            stages = [
                Stage._make([arrays[f"{name}{index}"] for name in Stage._fields[:4]] + scalars)
                for index, scalars in enumerate(arrays["carry_bias_threshold"].tolist())
            ]
            if not stages:
                raise ValueError("it has no stages")
            return cls(str(arrays["label"]), Window(int(across), int(down), width, height), stages)

    def arrays(self) -> dict[str, Array]:
        scalars = np.array([stage[4:] for stage in self.stages])
        return {"window": np.array(self.window), "carry_bias_threshold": scalars} | {
            f"{name}{index}": getattr(stage, name)
            for index, stage in enumerate(self.stages)
            for name in Stage._fields[:4]
        }

    def detect(
        self,
        picture: Picture,
        search: Search,
        background: Background | None = None,
        tracked: Boxes = NO_BOXES,
        suppress: bool = True,
    ) -> Array:
        """Rows of box and score. With a background, looks only on foreground and near `tracked`."""
        return self._core.detect(
            picture,
            background,
            tracked,
            search.smallest_height,
            search.scale_step,
            search.least_foreground,
            SUPPRESSION if suppress else None,
        )

    def describe(self, picture: Picture, boxes: Boxes) -> Pixels:
        """Per box, the features of every block of its window."""
        return self._core.describe(picture, boxes)
