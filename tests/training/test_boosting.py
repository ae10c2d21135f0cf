import numpy as np
import pytest

from camera_daemon.settings import IcfSettings
from camera_daemon.training.icf.boosting import boost
from camera_daemon.training.icf.clusters import calibrated, k_means
from camera_daemon.training.icf.recipe import Recipe
from camera_daemon.vision.channels import ChannelSet, Window, best_stump
from camera_daemon.vision.icf import SCORE_UNIT, Icf, IcfModel, Trees


@pytest.mark.parametrize("seed", range(12))
def test_algorithm_3_picks_the_stump_of_an_exhaustive_search(seed):
    random = np.random.default_rng(seed)
    bins = random.integers(0, (4, 256)[seed % 2], (30, 90), np.uint8)
    features = np.sort(random.choice(30, 1 + 2 * seed, replace=False))
    samples = random.choice(90, 70, replace=False)
    weights = random.integers(-(10**7), 10**7, 70)

    def error(feature, threshold, sign):
        verdicts = np.where(bins[feature, samples] > threshold, sign, -sign)
        return abs(weights[verdicts * weights < 0]).sum()

    stumps = [
        (f, threshold, sign) for f in features for sign in (1, -1) for threshold in range(256)
    ]
    best = min(stumps, key=lambda stump: error(*stump))
    assert best_stump(bins, features, samples, weights) == (*best, error(*best))


@pytest.mark.parametrize(("depth", "solved"), [(1, False), (2, True)])
def test_only_trees_learn_an_exclusive_or_and_the_loss_is_that_of_their_scores(depth, solved):
    random = np.random.default_rng(0)
    cells = random.integers(0, 256, (600, 40), np.uint8)
    is_example = (cells[:, 0] > 60) ^ (cells[:, 1] > 100)
    icf = Icf(IcfModel("thing", ChannelSet(), Window(2, 2, 8, 8)), IcfSettings())
    stack, features = icf.stack(cells), np.array([(0, 0, 0, 1, 1), (0, 1, 0, 2, 1)])
    trees, losses = boost(stack, is_example, features, 20, Recipe(depth=depth), random, lambda _: 0)
    scores = trees.responses(stack).sum(0) / SCORE_UNIT
    assert (((scores > 0) == is_example).mean() > 0.98) == solved
    balanced = (np.exp(-scores[is_example]).mean() + np.exp(scores[~is_example]).mean()) / 2
    assert losses[-1] == pytest.approx(balanced, rel=1e-6, abs=0)


def test_euclidean_distance_heeds_the_weights_and_hamming_distance_does_not():
    random = np.random.default_rng(0)
    heavy, common = random.choice((-1, 1), (2, 80))
    responses = np.column_stack([50 * heavy, *[common] * 9])
    for distance, groups in (("euclidean", heavy), ("hamming", common)):
        clusters = k_means(responses, 2, distance, random)
        assert abs(np.corrcoef(clusters, groups)[0, 1]) == pytest.approx(1)


def test_calibration_gives_every_classifier_the_largest_sum_of_weights():
    weak, strong = (Trees(None, None, np.outer(a, (1, -1, -1, 1))) for a in ((1, -2), (10, 10, 10)))
    first, second = calibrated([weak, strong])
    assert first.leaves[:, 0].tolist() == [10, -20]
    assert (second.leaves == strong.leaves).all()


def test_features_are_different_small_enough_and_of_the_kind_asked_for():
    recipe = Recipe(kinds="colours", features=500, largest_feature=6)
    features = recipe.draw_features(Window(8, 12, 9, 9), np.random.default_rng(0))
    sizes = features[:, 3:] - features[:, 1:3]
    assert len(np.unique(features, axis=0)) == 500
    assert (set(features[:, 0]), set(sizes.prod(1))) == ({7, 8, 9}, {1, 2, 3, 4, 5, 6})
    assert features[:, 3:].max(0).tolist() == [8, 12]
