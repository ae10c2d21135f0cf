"""Discrete AdaBoost over stumps or trees of depth two."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.training.icf.recipe import Recipe
from camera_daemon.vision.channels import WindowStack, best_stump
from camera_daemon.vision.icf import SCORE_UNIT, Trees

TRIMMED = 0.01  # the lightest samples, with this share of the weight, are left out of a search
FEWEST_CANDIDATES = 64
LARGEST_ALPHA = 2.0  # a tree that makes no mistake would get an infinite one
LEAST_LOSS = 1e-40  # beyond this, scores would outgrow the detector's 16 bits


class Split(NamedTuple):
    feature: int
    bin: int
    sign: int


def _heavy(weights: Array) -> Array:
    ascending = np.sort(weights)
    return np.flatnonzero(weights >= ascending[ascending.cumsum().searchsorted(TRIMMED)])


def _grow(
    bins: Array, signed_weights: Array, recipe: Recipe, random: np.random.Generator
) -> list[Split]:
    """The root, and the splits of its lower and its upper side."""
    count = max(round(recipe.feature_share * len(bins)), min(FEWEST_CANDIDATES, len(bins)))
    whole_weights = np.rint(signed_weights * 2**30).astype(np.int32)

    def split(samples: Array) -> Split:
        candidates = np.sort(random.choice(len(bins), count, replace=False, shuffle=False))
        return Split(*best_stump(bins, candidates, samples, whole_weights[samples])[:3])

    samples = _heavy(abs(signed_weights))
    root = split(samples)
    above = bins[root.feature, samples] > root.bin
    return [root] + [
        split(side) if recipe.depth == 2 and len(side) else root
        for side in (samples[~above], samples[above])
    ]


def _threshold(stack: WindowStack, feature: Array, below: Array) -> int:
    """Halfway between the values on either side."""
    values = stack.values(feature[None])[0]
    return (int(values[below].max()) + int(values[~below].min(initial=2**15 - 1))) // 2


def boost(
    stack: WindowStack,
    is_example: Array,
    features: Array,
    count: int,
    recipe: Recipe,
    random: np.random.Generator,
    progress: Callable[[float], None],
) -> tuple[Trees, Array]:
    """Up to `count` trees, and the exponential loss after each. Both classes weigh the same."""
    bins, labels = stack.bins(features), np.where(is_example, 1.0, -1.0)
    weights = 0.5 / np.where(is_example, is_example.sum(), (~is_example).sum())
    leaves: list[Array] = []
    chosen, thresholds, losses = [], [], [1.0]
    while len(leaves) < count and losses[-1] > LEAST_LOSS:
        splits = _grow(bins, weights * labels, recipe, random)
        above = [bins[split.feature] > split.bin for split in splits]
        signs = np.outer([split.sign for split in splits[1:]], (-1, 1)).ravel()
        agreement = labels * signs[np.where(above[0], 2 + above[2], above[1])]
        error = min(max(weights[agreement < 0].sum(), 1e-9), 0.5)
        alpha = round(SCORE_UNIT * min(math.log(1 / error - 1) / 2, LARGEST_ALPHA))
        leaves.append(alpha * signs)
        weights *= np.exp(-alpha / SCORE_UNIT * agreement)
        losses.append(losses[-1] * weights.sum())
        weights /= weights.sum()
        chosen.append([features[split.feature] for split in splits])
        thresholds.append(
            [_threshold(stack, f, ~side) for f, side in zip(chosen[-1], above, strict=True)]
        )
        progress(len(leaves) / count)
    return Trees(np.array(chosen), np.array(thresholds), np.array(leaves)), np.array(losses[1:])
