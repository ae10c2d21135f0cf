"""The C++ core. Boxes are rows of left, top, right, bottom in working pixels.

Anything of the wrong shape or out of range raises ValueError. No object is safe to share between
threads.
"""

from collections.abc import Sequence
from enum import Enum

from camera_daemon.arrays import Array, Boxes, Pixels, Planes
from camera_daemon.types import Box

def kernel_sets() -> list[str]:
    """Those that this processor can run, fastest first."""

def measure_difference(image: Planes, background: Planes) -> Pixels: ...
def box_flow(before: Picture, after: Picture, boxes: Boxes, guesses: Array) -> Array:
    """Per box: the shift across and down, and the share of its points that agree with it."""

def hidden_shares(boxes: Boxes, others: Boxes, /) -> Array:
    """How much of each box is behind others. Whoever's feet are lower in the frame is nearer."""

def motion_fits(predictions: Array, boxes: Boxes, /) -> Array:
    """Per prediction and box, a log likelihood, scaled so that 0 is as good as no match.

    A prediction is a centre's x and y, a height, and the variances of these three.
    """

class HeightPlane:
    """Here boxes are in fractions of the frame."""
    def __init__(
        self, factors: Sequence[float], covariance: Sequence[Sequence[float]], spread: float, /
    ) -> None: ...
    def surprise(self, boxes: Boxes, /) -> Array:
        """By how many standard deviations each is taller than expected where it stands."""
    def rescore(self, boxes: Boxes, scores: Array, /) -> Array:
        """Lower where a height does not fit, or where too little is known to tell."""

class Scheduler:
    def __init__(self, places: Array, /) -> None:
        """A place is the boxes of a body and of its surround, a look, and its patch's number."""
    def weigh(self, weights: Array, /) -> None:
        """Per place: how well its height fits, from 0 to 1, and what else speaks for it."""
    def plan(
        self, time: float, tracks: Array, background: Background, explained: Boxes, sweep: int, /
    ) -> Array:
        """Looks, the most urgent first. `tracks` are looks with an urgency.

        `sweep` places without foreground are added, for people who have not moved since the start.
        """
    def record(self, taken: int, /) -> Array:
        """Notes that the first looks were taken. Returns, per track, whether its own was."""

class Suppression:
    def __init__(self, overlap: float, containment: float, vote: float, /) -> None: ...

class Picture:
    def __init__(self, width: int, height: int, kernel_set: str, /) -> None: ...
    @property
    def width(self) -> int: ...
    @property
    def height(self) -> int: ...
    def load(self, planes: Planes, full_range: bool = False) -> None: ...
    def luma(self, octave: int, /) -> Pixels:
        """A copy, at the working size halved `octave` times."""

class Background:
    def __init__(self, width: int, height: int, /) -> None: ...
    def compare(self, picture: Picture, threshold: int, /) -> None: ...
    def learned(self, plane: int, /) -> Pixels:
        """At half size. What has not yet been seen free of people is grey."""
    def learn(self, picture: Picture, rate: float, occupied: Boxes, /) -> None: ...
    def foreground_share(self, boxes: Boxes, /) -> Array: ...

class Boundaries:
    def __init__(self, lines: Sequence[Array], zones: Sequence[Array], width: float, /) -> None:
        """Each is rows of x and y, in frame heights."""
    def advance(self, steps: Array, states: Array, /) -> Array:
        """A step is a row of `states`, x, y and a margin. Returns rows of step, shape and change.

        Shapes count through the lines and then the zones. A state is a point for each shape, NaN
        at first, and is changed in place.
        """
    def in_any_zone(self, points: Array, /) -> Array: ...

class DctDescriptor:
    LENGTH: int
    def transform(self, picture: Picture, boxes: Boxes, /) -> Array:
        """Per box: 3 planes by 4 blocks by 6 coefficients."""
    def describe(self, picture: Picture, boxes: Boxes, /) -> Array:
        """The same, relative to brightness and weighted."""
    @staticmethod
    def distances(first: Array, second: Array, /) -> Array: ...

class ColourHistogram:
    def describe(self, picture: Picture, boxes: Boxes, /) -> Array:
        """Per box: the shares of 8 levels of Y by 8 of U by 8 of V."""

class LbpHistogram:
    def describe(self, picture: Picture, boxes: Boxes, /) -> Array:
        """Per box: the shares of 4 bands by 59 patterns."""

class BinaryDescriptor:
    def __init__(self, fields: Array, pairs: Array, compass: Array, /) -> None: ...
    def describe(self, picture: Picture, boxes: Boxes, /) -> Array:
        """Per box: the number of keypoints, then their bits, then zeros."""
    def keypoints(self, picture: Picture, box: Box, /) -> list[list[int]]:
        """Each is x, y and contrast, in the box scaled to 40x96."""
    def distances(self, first: Array, second: Array, ratio: float, /) -> Array: ...

class Scale(Enum):
    fixed = 0
    adaptive = 1
    printed = 2

class MeanShift:
    def start(self, picture: Picture, box: Box, /) -> None: ...
    def find(self, picture: Picture, guess: Box, scale: Scale, /) -> tuple[Box, float]:
        """With the likeness to the start, from 0 to 1."""
    def learn(self) -> None: ...
    def flow(self, before: Picture, after: Picture, boxes: Boxes, guesses: Array, /) -> Array: ...

class HogStage:
    def __init__(
        self,
        blocks: Array,
        weights: Array,
        linear: Array,
        quadratic: Array,
        carry: float,
        bias: float,
        threshold: float,
        /,
    ) -> None: ...

class HogCascade:
    def __init__(
        self,
        cells_across: int,
        cells_down: int,
        object_width: float,
        object_height: float,
        stages: Sequence[HogStage],
        /,
    ) -> None: ...
    def detect(
        self,
        picture: Picture,
        background: Background | None,
        tracked: Boxes,
        smallest_height: float,
        scale_step: float,
        least_foreground: float,
        suppression: Suppression | None,
        /,
    ) -> Array:
        """Rows of box and score."""
    def describe(self, picture: Picture, boxes: Boxes, /) -> Pixels: ...

class ChannelDetector:
    def __init__(
        self,
        channel_set: Sequence[int],
        across: int,
        down: int,
        object_width: float,
        object_height: float,
        classifiers: Sequence[Array],
        gain: float,
        bias: float,
        /,
    ) -> None: ...
    def detect(
        self,
        picture: Picture,
        background: Background | None,
        tracked: Boxes,
        levels: Array,
        levels_a_group: int,
        rejection: int,
        least_score: int,
        least_foreground: float,
        overlap: float,
        vote: float,
        /,
    ) -> Array:
        """Rows of box and score. An overlap of 1 suppresses nothing."""
    def describe(self, picture: Picture, boxes: Boxes, /) -> Pixels: ...

class WindowStack:
    def __init__(self, detector: ChannelDetector, cells: Pixels, /) -> None: ...
    def values(self, features: Array, /) -> Array:
        """By feature and window."""
    def bins(self, features: Array, /) -> Pixels:
        """The values, with each feature's range spread over a byte."""

def best_stump(
    bins: Pixels, features: Array, samples: Array, signed_weights: Array, /
) -> tuple[int, int, int, int]:
    """The feature, the bin, the verdict above that bin, and the weight that it gets wrong."""

class LayerWeights:
    def __init__(
        self, weights: Array, biases: Array, multipliers: Array, down: int, across: int, /
    ) -> None: ...

class NetworkDetector:
    def __init__(
        self,
        layers: Sequence[LayerWeights],
        output_units: Sequence[float],
        object_height: float,
        width: int,
        height: int,
        heights: Sequence[float],
        /,
    ) -> None: ...
    @property
    def work(self) -> int: ...
    def choose(self, looks: Array, budget: int, /) -> int:
        """A look is a box of centres and a height. Returns how many fit the budget."""
    def detect(
        self,
        picture: Picture,
        background: Background | None,
        least_score: float,
        suppression: Suppression | None,
        /,
    ) -> Array:
        """Rows of box and score, for the chosen looks."""
