"""Dulai's channels, and the rectangles that are summed over them."""

from typing import Annotated, Literal, NamedTuple, get_args

import msgspec
import numpy as np
from msgspec import Meta

from camera_daemon import _core
from camera_daemon.arrays import Array

Normalisation = Literal["none", "local", "magnitude", "squared"]
LARGEST_FEATURE = 128  # cells
COLOURS = 3
WindowStack = _core.WindowStack
best_stump = _core.best_stump


class ChannelSet(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """See ChannelSet in the core for the channels' order. docs/icf.md explains each field."""

    shrink: Literal[2, 4] = 4
    smoothing: Literal[1, 3, 5] = 3
    orientations: Annotated[int, Meta(ge=4, le=12)] = 6
    layout: Literal[1, 2] = 1
    sensitive: bool = False
    soft: bool = True
    normalisation: Normalisation = "local"

    @property
    def gradient_count(self) -> int:
        return 1 + self.orientations * (3 if self.sensitive else 1)

    @property
    def count(self) -> int:
        return self.gradient_count + COLOURS

    def numbers(self) -> list[int]:
        """As the core takes them."""
        *plain, normalisation = msgspec.structs.astuple(self)[: len(ChannelSet.__struct_fields__)]
        return [*map(int, plain), get_args(Normalisation).index(normalisation)]

    def mirror_images(self) -> Array:
        """For each channel, the one that holds its values when the picture is mirrored."""
        count, images = self.orientations, np.arange(self.count)
        turned = count - np.arange(2 * count) - (self.layout - 1)
        images[1 : 1 + count] = 1 + turned[:count] % count
        if self.sensitive:
            images[1 + count : -COLOURS] = 1 + count + turned % (2 * count)
        return images


class Window(NamedTuple):
    """The window in cells, and the object in its middle, in pixels."""

    across: int
    down: int
    object_width: float
    object_height: float


def reflected(features: Array, channels: ChannelSet, window: Window) -> Array:
    """A feature is a channel, then left, top, right and bottom in cells, along the last axis."""
    mirrored = features.copy()
    mirrored[..., 0] = channels.mirror_images()[features[..., 0]]
    mirrored[..., [1, 3]] = window.across - features[..., [3, 1]]
    return mirrored
