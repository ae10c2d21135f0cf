"""Dulai's detector: boosted trees over integral channel features, slid over every scale."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
import numpy as np

from camera_daemon import _core
from camera_daemon.arrays import Array, Boxes, Pixels
from camera_daemon.boxes import NO_BOXES
from camera_daemon.settings import IcfSettings
from camera_daemon.vision.channels import ChannelSet, Window, WindowStack, reflected
from camera_daemon.vision.model_file import reading_model
from camera_daemon.vision.picture import Background, Picture

SCORE_UNIT = 128  # the core adds scores up in 16 bits
LEAST_SCORE = -10  # reported, however late windows are rejected
VOTE = 0.6
TALLEST = 1.13  # frame heights


class Trees(NamedTuple):
    """A boosted classifier. Each tree has a root and two children; a stump repeats its root."""

    features: Array
    """By tree and node."""
    thresholds: Array
    leaves: Array
    """Four a tree, in score units."""

    def rows(self) -> Array:
        return np.hstack([self.features.reshape(-1, 15), self.thresholds, self.leaves])

    @classmethod
    def from_rows(cls, rows: Array) -> Self:
        return cls(rows[:, :15].reshape(-1, 3, 5), rows[:, 15:18], rows[:, 18:])

    def responses(self, stack: WindowStack) -> Array:
        """What each tree adds to the score of each window."""
        values = stack.values(self.features.reshape(-1, 5)).reshape(len(self.leaves), 3, -1)
        root, low, high = (values > self.thresholds[..., None]).swapaxes(0, 1)
        leaves = self.leaves.T[..., None].astype(np.int16)
        sides = np.where(high, leaves[3], leaves[2]), np.where(low, leaves[1], leaves[0])
        return np.asarray(np.where(root, *sides))


@dataclass(frozen=True)
class IcfModel:
    label: str
    channels: ChannelSet
    window: Window
    classifiers: Sequence[Trees] = ()
    gain: float = 0.05
    bias: float = 0.0
    """A detection's logit is gain * score + bias."""

    @classmethod
    def load(cls, path: Path) -> Self:
        with reading_model(path, "icf") as arrays:
            across, down, width, height = arrays["window"].tolist()
            counts = arrays["tree_counts"]
            if not len(counts) or counts.min() < 1 or counts.sum() != len(arrays["trees"]):
                raise ValueError("its trees are missing")
            model = cls(
                str(arrays["label"]),
                msgspec.json.decode(str(arrays["channels"]), type=ChannelSet),
                Window(int(across), int(down), width, height),
                [Trees.from_rows(rows) for rows in np.split(arrays["trees"], counts.cumsum()[:-1])],
                *arrays["gain_and_bias"].tolist(),
            )
            Icf(model, IcfSettings(reflect=True))  # the core checks the rest
            return model

    def arrays(self) -> dict[str, Array]:
        rows = [trees.rows() for trees in self.classifiers]
        return {
            "channels": np.array(msgspec.json.encode(self.channels).decode()),
            "window": np.array(self.window),
            "trees": np.concatenate(rows).astype(np.int16),
            "tree_counts": np.array([len(each) for each in rows]),
            "gain_and_bias": np.array([self.gain, self.bias]),
        }


class Icf:
    def __init__(self, model: IcfModel, settings: IcfSettings) -> None:
        self.model, self._settings = model, settings
        twins = [
            trees._replace(features=reflected(trees.features, model.channels, model.window))
            for trees in (model.classifiers if settings.reflect else ())
        ]
        self._core = _core.ChannelDetector(
            model.channels.numbers(),
            *model.window,
            [trees.rows() for trees in (*model.classifiers, *twins)],
            model.gain / SCORE_UNIT,
            model.bias,
        )

    def levels(self, picture: Picture, smallest_height: float) -> Array:
        """Rows of a height to scan for, and the first and last row that its feet may be on."""
        each = self._settings.scales_an_octave
        count = max(math.floor(each * math.log2(TALLEST * picture.height / smallest_height)) + 1, 0)
        heights = smallest_height * 2 ** (np.arange(count) / each)
        return np.column_stack([heights, np.zeros(count), picture.height + heights])

    def detect(
        self,
        picture: Picture,
        levels: Array,
        background: Background | None = None,
        tracked: Boxes = NO_BOXES,
        suppress: bool = True,
    ) -> Array:
        """Rows of box and score. With a background, looks only on foreground and near `tracked`."""
        settings = self._settings
        return self._core.detect(
            picture,
            background,
            tracked,
            levels,
            min(settings.approximated + 1, settings.scales_an_octave),
            round(settings.rejection * SCORE_UNIT),
            LEAST_SCORE * SCORE_UNIT,
            settings.least_foreground,
            settings.overlap if suppress else 1,
            VOTE if settings.vote else 1,
        )

    def describe(self, picture: Picture, boxes: Boxes) -> Pixels:
        """Per box, its window's cells by channel and row."""
        return self._core.describe(picture, boxes)

    def stack(self, cells: Pixels) -> WindowStack:
        return WindowStack(self._core, cells)
