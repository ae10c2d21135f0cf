import csv
import json

import numpy as np
import pytest
from scipy.stats import norm

from camera_daemon.evaluation.descriptors import PARTNERS, sample_partners, separation
from camera_daemon.vision.appearance import DESCRIPTORS


@pytest.fixture
def truth(two_walkers, tmp_path):
    (path := tmp_path / "gt.txt").write_text(
        "".join(
            f"{frame + 1},{person},{left},{top},{right - left},{bottom - top},1,1,1\n"
            for frame in range(40)
            for person, (left, top, right, bottom) in two_walkers.truth(frame / 15).items()
        )
    )
    return path


@pytest.mark.parametrize("gap", [0.5, 2, 4])
def test_two_gaussians_give_the_known_intersection_and_threshold(gap):
    within, between = np.random.default_rng(0).normal([[10], [10 + gap]], 1, (2, 50_000))
    found = separation(within, between)
    assert found.intersection == pytest.approx(2 * norm.cdf(-gap / 2), abs=0.01)
    assert found.threshold == pytest.approx(10 + gap / 2, abs=0.2)
    assert [sum(found.within), sum(found.between)] == pytest.approx([1, 1])


def test_distances_that_are_all_equal_separate_nobody():
    assert separation(np.full(9, 0.5), np.full(20, 0.5)).intersection == 1


def test_partners_are_few_and_of_the_right_people():
    ids = np.append(np.random.default_rng(0).integers(5, size=500), 99)
    for index, (same, others) in enumerate(sample_partners(ids)):
        assert (len(same), len(others)) == (PARTNERS * (ids[index] != 99), PARTNERS)
        assert index not in same
        assert (ids[same] == ids[index]).all()
        assert (ids[others] != ids[index]).all()


def test_the_study_covers_all_descriptors(command, clip, truth):
    results = json.loads(command("evaluate", "descriptors", clip, truth, "--json", "--samples=50"))
    assert results.keys() == DESCRIPTORS.keys()
    assert {own["samples"] for own in results.values()} == {50}
    dct = results["dct"]
    assert dct["intersection"] < 0.05
    assert dct["median_within"] < dct["threshold"] < dct["median_between"]


def test_the_matrix_holds_every_pair(command, clip, truth, tmp_path):
    options = "--descriptor=colour", "--samples=20", "--matrix", tmp_path / "all.csv"
    assert "within  |" in command("evaluate", "descriptors", clip, truth, *options)
    heads, *rows = csv.reader((tmp_path / "all.csv").read_text().splitlines())
    assert heads[1:] == [row[0] for row in rows]
    matrix = np.array([row[1:] for row in rows], float)
    people = np.array([head.split()[1] for head in heads[1:]])
    same = people == people[:, None]
    assert matrix.shape == (20, 20)
    assert (matrix == matrix.T).all()
    assert 2 * matrix[same].mean() < matrix[~same].mean()


@pytest.mark.parametrize(
    ("rows", "option", "cause"),
    [
        ("1,1,9,9,20,50\n2,1,9,9,20,50\n", "--json", "two people"),
        ("1,1,9,9,20,50\n2,1,9,9,20,50\n2,2,9000,9,20,50\n3,2,9,9,0,0\n", "--json", "two people"),
        ("1,1,9,9,20,50\n2,1,9,9,20,50\n500,2,9,9,20,50\n", "--json", "ends at frame 69"),
        ("", "--samples=10001", "limit"),
        ("", "--matrix=all.csv", "one descriptor"),
    ],
)
def test_bad_input_is_refused(refusal, clip, tmp_path, rows, option, cause):
    (tmp_path / "gt.txt").write_text(rows)
    assert cause in refusal("evaluate", "descriptors", clip, tmp_path / "gt.txt", option)
