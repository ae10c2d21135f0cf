"""Bootstraps one classifier on all examples, and then one on each cluster of them."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from camera_daemon.arrays import Array, Pixels
from camera_daemon.settings import IcfSettings
from camera_daemon.training.dataset import Dataset, typical_aspect
from camera_daemon.training.icf.boosting import boost
from camera_daemon.training.icf.checkpoint import Checkpoint
from camera_daemon.training.icf.clusters import calibrated, k_means
from camera_daemon.training.icf.recipe import Recipe
from camera_daemon.training.icf.samples import examples, mine
from camera_daemon.training.windows import FEWEST_EXAMPLES, extra_copies
from camera_daemon.types import InputError
from camera_daemon.vision.icf import SCORE_UNIT, Icf, IcfModel, Trees

MINING = IcfSettings(rejection=-2.0, reflect=False)
LOGIT_AT_ZERO, LOGIT_OF_TYPICAL = -1.0, 3.0  # a typical example is the median one
Progress = Callable[[str, float], None]


def available_bytes() -> int:
    return 1024 * int(re.findall(r"MemAvailable: *(\d+)", Path("/proc/meminfo").read_text())[0])


class IcfTrainer:
    def __init__(
        self,
        datasets: list[Dataset],
        background: list[Dataset],
        label: str,
        recipe: Recipe,
        seed: int,
    ) -> None:
        """Does all that can refuse the data. The boxes of `background` are only kept clear of."""
        self._recipe, self._seed = recipe, seed
        images = [image for dataset in datasets for image in dataset.images]
        self._images = images + [image for dataset in background for image in dataset.images]
        self._blank = IcfModel(label, recipe.channels, recipe.window(typical_aspect(datasets)))
        self._icf = Icf(self._blank, MINING)
        random = np.random.default_rng(seed)
        self._features = recipe.draw_features(self._blank.window, random)
        box_count = sum(len(image.boxes) for image in images)
        copies = extra_copies(box_count) if recipe.copies is None else recipe.copies
        self._check_memory(box_count * (2 + copies) + recipe.negatives * (recipe.rounds + 1))
        self.examples = examples(images, self._icf, copies, random)
        if len(self.examples.cells) < FEWEST_EXAMPLES * recipe.clusters:
            raise InputError(f"the data has too few boxes for {recipe.clusters} clusters")
        self._background = mine(self._images, self._icf, recipe.negatives, random, lambda _: None)
        if len(self._background) < FEWEST_EXAMPLES:
            raise InputError("the data has no background to take counter-examples from")
        self.clusters = np.zeros(len(self.examples.cells), int)
        self.losses: dict[str, Array] = {}
        """Of each round of each classifier, after each tree."""

    def _check_memory(self, windows: int) -> None:
        """A window has a bin for each feature, its cells twice, and their integrals."""
        across, down = self._blank.window[:2]
        cells = self._recipe.count * (across + 1) * (down + 1)
        needed, free = windows * (len(self._features) + 4 * cells), available_bytes()
        if needed > free or windows * cells >= 2**31:
            raise InputError(
                f"training would need {needed / 1e9:.1f} GB of memory, which is too much "
                f"({free / 1e9:.1f} GB are free); lower --set features= or negatives="
            )

    def _fit(
        self, positives: Pixels, negatives: Pixels, round_: int, progress: Callable[[float], None]
    ) -> tuple[Trees, Array]:
        stack = self._icf.stack(np.concatenate([positives, negatives]))
        is_example = np.arange(len(positives) + len(negatives)) < len(positives)
        count = self._recipe.trees_in(round_)
        random = np.random.default_rng([self._seed, 1, round_])
        return boost(stack, is_example, self._features, count, self._recipe, random, progress)

    def _bootstrap(
        self, name: str, positives: Pixels, checkpoint: Checkpoint, progress: Progress
    ) -> Trees:
        recipe, negatives = self._recipe, self._background
        # All that a round's trees depend on, so that other data or choices never get old ones.
        alone = msgspec.structs.replace(
            recipe, clusters=1, distance="euclidean", keep_default=True, calibrate=True
        )
        digest = hashlib.sha256(msgspec.json.encode((alone, self._seed)) + positives.tobytes())
        ends = np.cumsum([0] + [recipe.trees_in(r) + 300 for r in range(recipe.rounds + 1)])

        def report(doing: str, round_: int, start: float, share: float) -> None:
            done = np.interp(round_ + start + share / 2, range(len(ends)), ends) / ends[-1]
            progress(f"{name}, round {round_}: {doing}", float(done))

        for round_ in range(recipe.rounds + 1):
            digest.update(negatives.tobytes())
            fit = partial(
                self._fit, positives, negatives, round_, partial(report, "trees", round_, 0)
            )
            trees, losses = checkpoint.recall(digest.hexdigest()[:24], fit)
            self.losses[f"{name}, round {round_}"] = losses
            if round_ < recipe.rounds:
                mistakes = mine(
                    self._images,
                    Icf(replace(self._blank, classifiers=[trees]), MINING),
                    recipe.negatives,
                    np.random.default_rng([self._seed, 2, round_]),
                    partial(report, "hard negatives", round_, 0.5),
                )
                negatives = np.concatenate([negatives, mistakes])
        return trees

    def train(self, checkpoint_file: Path, progress: Progress) -> IcfModel:
        """`progress` is told what is being done and the share that is finished."""
        recipe, cells, checkpoint = self._recipe, self.examples.cells, Checkpoint(checkpoint_file)
        total = 1 + (recipe.clusters if recipe.clusters > 1 else 0)

        def bootstrap(number: int, positives: Pixels) -> Trees:
            return self._bootstrap(
                f"cluster {number}" if number else "all examples",
                positives,
                checkpoint,
                lambda doing, share: progress(doing, (number + share) / total),
            )

        classifiers = [bootstrap(0, cells)]
        if recipe.clusters > 1:
            responses = classifiers[0].responses(self._icf.stack(cells)).T
            random = np.random.default_rng([self._seed, 3])
            self.clusters = k_means(responses, recipe.clusters, recipe.distance, random)
            classifiers = classifiers[: recipe.keep_default] + [
                bootstrap(number, cells[self.clusters == cluster])
                for number, cluster in enumerate(np.unique(self.clusters), 1)
            ]
        classifiers = calibrated(classifiers) if recipe.calibrate else classifiers
        stack = self._icf.stack(cells)
        scores = np.max([trees.responses(stack).sum(0) for trees in classifiers], 0) / SCORE_UNIT
        gain = (LOGIT_OF_TYPICAL - LOGIT_AT_ZERO) / max(float(np.median(scores)), 1)
        return replace(self._blank, classifiers=classifiers, gain=gain, bias=LOGIT_AT_ZERO)
