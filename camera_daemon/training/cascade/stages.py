"""Fits one stage: which blocks it reads, its SVM, and its threshold."""

from typing import NamedTuple, Self

import numpy as np
from sklearn.svm import SVC, LinearSVC

from camera_daemon.arrays import Array, Pixels
from camera_daemon.vision.cascade import BLOCK_FEATURES, Stage

FEATURE_UNIT = 1 / 424
"""Brings a block's features to unit length."""
KEPT_EXAMPLES = 0.988
MOST_KERNEL_SAMPLES = 14_000
EIGENVECTORS = 47
KEPT_DETECTIONS = 0.985
LOWEST_MARGIN, BEST_MARGIN = -1.0, 1.85


class Samples(NamedTuple):
    features: Pixels
    scores: Array
    """What the stages so far make of them."""

    @classmethod
    def passing(cls, features: Pixels, stages: list[Stage]) -> Self:
        samples = cls(features, np.zeros(len(features)))
        for stage in stages:
            scores = samples.scored_by(stage)
            samples = cls(
                samples.features[scores > stage.threshold], scores[scores > stage.threshold]
            )
        return samples

    def of_blocks(self, blocks: Array) -> Array:
        columns = (blocks[:, None] * BLOCK_FEATURES + np.arange(BLOCK_FEATURES)).ravel()
        return np.asarray(self.features.take(columns, 1), np.float32)

    def scored_by(self, stage: Stage) -> Array:
        sums = (self.of_blocks(stage.blocks) @ stage.weights.T.astype(np.float32)).astype(float)
        return np.asarray(
            stage.carry * self.scores + stage.bias + sums @ stage.linear + sums**2 @ stage.quadratic
        )


def _joined(
    positives: Samples, negatives: Samples, most: int, random: np.random.Generator
) -> tuple[Samples, Array]:
    """Up to `most` samples, no more than half of them positive, with labels of 1 and -1."""
    first = random.permutation(len(positives.scores))[: most // 2]
    second = random.permutation(len(negatives.scores))[: most - len(first)]
    features = np.concatenate([positives.features[first], negatives.features[second]])
    scores = np.concatenate([positives.scores[first], negatives.scores[second]])
    return Samples(features, scores), np.repeat([1.0, -1.0], [len(first), len(second)])


def choose_blocks(
    positives: Samples, negatives: Samples, count: int, random: np.random.Generator
) -> Array:
    """Greedily, the block that explains most of what the score so far leaves unexplained."""
    samples, labels = _joined(positives, negatives, 16_000, random)
    blocks = (
        samples.features.reshape(len(labels), -1, BLOCK_FEATURES)
        .transpose(1, 0, 2)
        .astype(np.float32, order="C")
    )
    blocks -= blocks.mean(1, keepdims=True)
    inverses = np.linalg.inv(
        blocks.transpose(0, 2, 1) @ blocks + 50 * len(labels) * np.eye(BLOCK_FEATURES)
    )
    known = np.column_stack([samples.scores, np.ones(len(labels))])
    residual = (labels - known @ np.linalg.lstsq(known, labels)[0]).astype(np.float32)
    chosen: list[int] = []
    for _ in range(min(count, len(blocks))):
        correlations = residual @ blocks
        fits = np.einsum("bij,bj->bi", inverses, correlations)
        gains = (fits * correlations).sum(1)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        residual -= blocks[chosen[-1]] @ fits[chosen[-1]].astype(np.float32)
    return np.sort(chosen)


def _penalty(labels: Array) -> float:
    """An SVM's C is per sample, so a small data set needs more to reach its margin."""
    return max(0.03, 300 / len(labels))


def _keeping(share: float, stage: Stage, scores: Array) -> Stage:
    """Never above the SVM's own boundary: a few easy examples say little of the next."""
    return stage._replace(threshold=min(float(np.quantile(scores, 1 - share)) - 1e-6, 0))


def _quantised(
    blocks: Array, directions: Array, linear: Array, quadratic: Array, carry: float, bias: float
) -> Stage:
    steps = np.maximum(abs(directions).max(1), 1e-9) / 127
    weights, units = np.rint(directions / steps[:, None]).astype(np.int8), steps * FEATURE_UNIT
    return Stage(blocks, weights, linear * units, quadratic * units**2, carry, bias, LOWEST_MARGIN)


def fit_linear(
    positives: Samples, negatives: Samples, blocks: Array, random: np.random.Generator
) -> Stage:
    samples, labels = _joined(positives, negatives, 50_000, random)
    inputs = np.column_stack([samples.of_blocks(blocks) * FEATURE_UNIT, samples.scores])
    centre = inputs.mean(0)
    svm = LinearSVC(C=_penalty(labels), dual=False, tol=1e-3, class_weight="balanced").fit(
        inputs - centre, labels
    )
    weights = svm.coef_[0]
    bias = float(svm.intercept_[0] - weights @ centre)
    stage = _quantised(
        blocks, weights[None, :-1], np.ones(1), np.zeros(1), float(weights[-1]), bias
    )
    return _keeping(KEPT_EXAMPLES, stage, positives.scored_by(stage))


def fit_polynomial(
    positives: Samples, negatives: Samples, blocks: Array, random: np.random.Generator
) -> Stage:
    """A kernel of degree two is a quadratic form, whose leading eigenvectors stand in for the
    support vectors. Their weights are fitted again, on all samples, to make up for the rest."""
    samples, labels = _joined(positives, negatives, MOST_KERNEL_SAMPLES, random)
    inputs = samples.of_blocks(blocks) * FEATURE_UNIT
    centre = inputs.mean(0)
    inputs -= centre
    kernel = (inputs @ inputs.T / (inputs**2).sum(1).mean() + 0.5) ** 2
    kernel += np.outer(samples.scores.astype(np.float32), samples.scores.astype(np.float32))
    svm = SVC(C=0.5, kernel="precomputed", tol=1e-2).fit(kernel, labels)
    support = inputs[svm.support_]
    values, vectors = np.linalg.eigh(support.T * svm.dual_coef_[0] @ support)
    axes = vectors[:, np.argsort(-abs(values))[:EIGENVECTORS]].T
    axes = (
        np.rint(axes / abs(axes).max(1, keepdims=True) * 127)
        * abs(axes).max(1, keepdims=True)
        / 127
    )

    samples, labels = _joined(positives, negatives, 50_000, random)
    inputs = samples.of_blocks(blocks) * FEATURE_UNIT - centre
    terms = np.column_stack([inputs, (inputs @ axes.T) ** 2, samples.scores])
    refit = LinearSVC(C=_penalty(labels), dual=False, tol=1e-3).fit(terms, labels)
    plain, squared, (carry,) = np.split(refit.coef_[0], [len(centre), -1])
    offsets = axes @ centre
    return _quantised(
        blocks,
        np.vstack([plain, axes]),
        np.append(1, -2 * squared * offsets),
        np.append(0, squared),
        float(carry),
        float(refit.intercept_[0] - plain @ centre + squared @ offsets**2),
    )


def tightened(stages: list[Stage], examples: Pixels) -> list[Stage]:
    """Examples that the last stage turns down may as well go early, along with background."""
    survivors = Samples.passing(examples, stages)
    samples = Samples.passing(survivors.features[survivors.scores > 0], [])
    if not len(samples.scores):
        return stages
    tight = []
    for stage in stages[:-1]:
        samples = Samples(samples.features, samples.scored_by(stage))
        tight.append(_keeping(KEPT_DETECTIONS, stage, samples.scores))
    # Easy examples all sit at the margin. Lift them to the scores that the tracker expects.
    lift = max(BEST_MARGIN - float(np.quantile(survivors.scores, 0.99)), 0)
    return [*tight, stages[-1]._replace(bias=stages[-1].bias + lift)]
