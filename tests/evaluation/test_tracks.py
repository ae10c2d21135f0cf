import importlib.util

import numpy as np
import pytest

from camera_daemon.evaluation.tracks import score_tracks
from camera_daemon.evaluation.truth import read_result, read_truth


@pytest.fixture(scope="module")
def trackeval_scorer(shared):
    pytest.importorskip("trackeval", reason="needs TrackEval: see .ci/run")
    spec = importlib.util.spec_from_file_location("score", shared / "bench/score.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return lambda truth, result: module.score(module.load(truth), module.load(result))


def scored(folder, truth, result):
    for name, rows in (("gt.txt", truth), ("result.txt", result)):
        (folder / name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return score_tracks(read_truth(folder / "gt.txt"), read_result(folder / "result.txt"))


@pytest.mark.parametrize("seed", range(15))
def test_scores_match_trackeval(seed, tmp_path, trackeval_scorer):
    random = np.random.default_rng(seed)
    truth, result = [], []
    for person in range(1, 9):
        start, velocity, track = random.uniform(0, 90, 2), random.normal(0, 1.5, 2), 100 * person
        kind = random.choice([1, 1, 1, 1, 7, 3]) if person > 1 else 1
        for frame in range(random.integers(1, 20), random.integers(25, 50)):
            box = np.array([*(start + frame * velocity), 30, 70])
            truth.append((frame, person, *box, int(kind == 1), kind, 1))
            track += random.random() < 0.05
            if random.random() < 0.85 and frame % 17:
                result.append(
                    (frame + (person == 8), track, *(box + random.normal(0, 4, 4)), 1, -1)
                )
    ours, theirs = (
        scored(tmp_path, truth, result),
        trackeval_scorer(tmp_path / "gt.txt", tmp_path / "result.txt"),
    )
    assert {name: ours[name] for name in theirs} == theirs


def test_a_case_worked_out_by_hand(tmp_path):
    truth = [(frame, 1, 0, 0, 10, 20) for frame in range(1, 11)]
    result = [(frame, 1 + (frame > 6), 0, 0, 10, 20) for frame in range(1, 9)] + [
        (3, 9, 50, 0, 10, 20)
    ]
    scores = scored(tmp_path, truth, result)
    assert (scores["misses"], scores["false_positives"], scores["switches"]) == (2, 1, 1)
    assert scores["MOTA"] == 60
    assert scores["IDF1"] == round(100 * 12 / 19, 1)
    assert scores["HOTA"] == round(100 * (8 / 11 * (6 * 0.6 + 2 * 0.2) / 8) ** 0.5, 1)


def test_an_empty_result_scores_zero(tmp_path):
    scores = scored(tmp_path, [(1, 1, 0, 0, 10, 20)], [])
    assert (scores["HOTA"], scores["MOTA"], scores["IDF1"], scores["misses"]) == (0, 0, 0, 1)
