"""Trains the stages in turn, each on the mistakes of those before it."""

import math
from collections.abc import Callable

import numpy as np

from camera_daemon.training.cascade.samples import examples, mine
from camera_daemon.training.cascade.stages import (
    Samples,
    choose_blocks,
    fit_linear,
    fit_polynomial,
    tightened,
)
from camera_daemon.training.dataset import Dataset, typical_aspect
from camera_daemon.training.windows import FEWEST_EXAMPLES
from camera_daemon.types import InputError
from camera_daemon.vision.cascade import CELL_SIZE, Cascade, Stage, Window

BLOCKS_A_STAGE = (1, 2, 6, 4, 15, 26, 15, 17)  # Loibner's table 2.1
FIRST_STAGE_WITH_ROUNDS = 5
OBJECT_AREA = 860  # pixels: enough detail for a 40 px person, without scaling frames up much
CONTEXT = 15
Progress = Callable[[str, float], None]


def window_for(aspect: float) -> Window:
    height = round(math.sqrt(OBJECT_AREA / min(max(aspect, 0.1), 10)))
    width = OBJECT_AREA / height
    return Window(
        round((width + CONTEXT) / CELL_SIZE), round((height + CONTEXT) / CELL_SIZE), width, height
    )


def train_cascade(
    datasets: list[Dataset], label: str, rounds: int, seed: int, progress: Progress
) -> Cascade:
    """`progress` is told what is being done and the share that is finished."""
    random = np.random.default_rng(seed)
    images = [image for dataset in datasets for image in dataset.images]
    window = window_for(typical_aspect(datasets))
    progress("reading examples", 0)
    positive_features = examples(datasets, Cascade(label, window, []), random)
    wanted = min(max(len(positive_features), 2000), 16_000)
    plan = [
        (number, round_)
        for number in range(len(BLOCKS_A_STAGE))
        for round_ in range(1 + (rounds if number >= FIRST_STAGE_WITH_ROUNDS else 0))
    ]
    stages: list[Stage] = []
    pool = positive_features[:0]
    for done, (number, round_) in enumerate(plan):
        doing = f"stage {number + 1}" + (f", hard negatives {round_}" if round_ else "")
        mined = mine(
            images,
            Cascade(label, window, stages),
            wanted // 2 if round_ else wanted,
            bool(round_),
            random,
            lambda share: progress(doing, (done + share) / len(plan)),  # noqa: B023
        )
        earlier, pool = stages[:number], np.concatenate([pool, mined])
        positives = Samples.passing(positive_features, earlier)
        negatives = Samples.passing(pool, earlier)
        if len(negatives.scores) >= FEWEST_EXAMPLES:
            pool = negatives.features
        elif earlier:  # easy data: nothing gets this far, so learn from what got furthest
            scores = np.zeros(len(pool))
            for stage in earlier:
                scores = Samples(pool, scores).scored_by(stage)
            negatives = Samples(pool, scores)
        else:
            raise InputError("the data has no background to take counter-examples from")
        blocks = choose_blocks(positives, negatives, BLOCKS_A_STAGE[number], random)
        fit = fit_polynomial if number == len(BLOCKS_A_STAGE) - 1 else fit_linear
        stages = [*earlier, fit(positives, negatives, blocks, random)]
    return Cascade(label, window, tightened(stages, positive_features))
