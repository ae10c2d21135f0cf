"""The choices in training. docs/icf.md explains them to users."""

import math
import re
from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta

from camera_daemon.arrays import Array
from camera_daemon.types import InputError
from camera_daemon.vision.channels import COLOURS, LARGEST_FEATURE, ChannelSet, Window

CONTEXT = 0.53  # around the object, as a share of the side of a square of its area


class Recipe(ChannelSet, frozen=True):
    object_area: Annotated[int, Meta(ge=256, le=16_384)] = 3200
    kinds: Literal["all", "gradients", "colours", "directed"] = "all"
    features: Annotated[int, Meta(ge=10, le=1_000_000)] = 30_000
    largest_feature: Annotated[int, Meta(ge=1, le=LARGEST_FEATURE)] = 24
    trees: Annotated[int, Meta(ge=1, le=10_000)] = 2000
    depth: Literal[1, 2] = 2
    feature_share: Annotated[float, Meta(gt=0, le=1)] = 1 / 32
    copies: Annotated[int, Meta(ge=0, le=16)] | None = None
    negatives: Annotated[int, Meta(ge=100, le=1_000_000)] = 5000
    rounds: Annotated[int, Meta(ge=0, le=8)] = 3
    growth: Annotated[float, Meta(ge=1, le=10)] = 4.0
    clusters: Annotated[int, Meta(ge=1, le=16)] = 1
    distance: Literal["euclidean", "hamming"] = "euclidean"
    keep_default: bool = True
    calibrate: bool = True

    @property
    def channels(self) -> ChannelSet:
        return ChannelSet(*(getattr(self, name) for name in ChannelSet.__struct_fields__))

    def trees_in(self, round_: int) -> int:
        """Early rounds only have to find hard negatives, so they can be short."""
        return math.ceil(self.trees / self.growth ** (self.rounds - round_))

    def window(self, aspect: float) -> Window:
        height = round(math.sqrt(self.object_area / min(max(aspect, 0.1), 10)))
        width, context = self.object_area / height, CONTEXT * math.sqrt(self.object_area)
        across, down = (round((side + context) / self.shrink) for side in (width, height))
        if max(across, down) > 128:
            raise InputError("object_area: the window would be over 128 cells a side")
        return Window(across, down, width, height)

    def draw_features(self, window: Window, random: np.random.Generator) -> Array:
        """Different rectangles, all equally likely; fewer than asked if there are no more."""
        columns, rows = (
            np.column_stack(np.triu_indices(cells + 1, 1)) for cells in (window.across, window.down)
        )
        across, down = np.nonzero(np.diff(columns) <= self.largest_feature // np.diff(rows).T)
        every = np.arange(self.count)
        channels = {
            "all": every,
            "gradients": every[:-COLOURS],
            "colours": every[-COLOURS:],
            "directed": np.delete(every, range(1, 1 + self.orientations)),
        }[self.kinds]
        total = len(channels) * len(across)
        drawn = np.sort(random.choice(total, min(self.features, total), replace=False))
        channel, place = np.divmod(drawn, len(across))
        corners = np.stack([columns[across[place]], rows[down[place]]], 2).reshape(-1, 4)
        return np.column_stack([channels[channel], corners]).astype(np.int32)


def read_recipe(choices: Sequence[str]) -> Recipe:
    """From KEY=VALUE texts."""
    pairs = (choice.partition("=") for choice in choices)
    try:
        recipe = msgspec.convert(
            {key.strip(): value.strip() for key, _, value in pairs}, Recipe, strict=False
        )
    except msgspec.ValidationError as error:
        cause = re.sub(r"(.*) - at `\$\.(.*)`", r"\2: \1", str(error))
        raise InputError(f"--set: {cause}") from None
    if recipe.kinds == "directed" and not recipe.sensitive:
        raise InputError("--set: kinds=directed needs sensitive=true")
    return recipe
