import json

import numpy as np
import pytest

from camera_daemon.evaluation.coco import Annotation, Image, Result
from camera_daemon.evaluation.detections import PEOPLE, Protocol, miss_curve

HERE, THERE, NOWHERE = (0, 0, 41, 100), (200, 0, 41, 100), (400, 0, 41, 100)


def curve(labelled, found, images=1, protocol=PEOPLE, crowds=()):
    """Everything is in the first image. Boxes are found in falling order of score."""
    annotations = [Annotation(0, 1, box) for box in labelled]
    annotations += [Annotation(0, 1, box, iscrowd=1) for box in crowds]
    truth = [(Image(n, f"{n}.png"), [] if n else annotations) for n in range(images)]
    results = [Result(image_id=0, bbox=box, score=-rank) for rank, box in enumerate(found)]
    return miss_curve(truth, results[::-1], protocol)


def ends(result):
    return result.false_per_image[-1], result.miss_rates[-1]


def test_the_log_average_of_a_case_worked_by_hand():
    # Of four people, one is found before a false positive (0.1 an image) and two after it.
    people = [(100 * n, 200, 41, 100) for n in range(4)]
    result = curve(people, [people[0], NOWHERE, people[1], people[2]], images=10)
    assert result.log_average == pytest.approx((0.75**4 * 0.25**5) ** (1 / 9))


def test_nothing_found_misses_all_and_everything_found_misses_none():
    assert curve([HERE], []).log_average == 1
    assert curve([HERE], [HERE, NOWHERE]).log_average < 1e-9


@pytest.mark.parametrize(
    ("labelled", "found", "crowds", "expected"),
    [
        ([HERE], [HERE, HERE], [], (1, 0)),
        ([HERE], [(0, 33, 41, 100)], [], (0, 0)),
        ([HERE], [(0, 34, 41, 100)], [], (1, 1)),
        ([HERE], [(15.5, 0, 10, 100)], [], (0, 0)),
        ([HERE], [THERE, NOWHERE], [(150, 0, 400, 300)], (0, 1)),
        ([HERE], [HERE], [(0, 0, 400, 300)], (0, 0)),
        ([HERE, (200, 0, 20, 49)], [(200, 0, 20, 49)], [], (0, 1)),
        ([HERE], [(200, 0, 16, 39)], [], (0, 1)),
        ([HERE, (10, 0, 41, 100)], [(9, 0, 41, 100), (-8, 0, 41, 100)], [], (0, 0)),
    ],
    ids=[
        "a double is false",
        "half overlap hits",
        "less does not",
        "width is standardised",
        "a crowd excuses many",
        "a person goes before a crowd",
        "a small person is ignored",
        "a small result is ignored",
        "the best fit is taken",
    ],
)
def test_matching(labelled, found, crowds, expected):
    assert ends(curve(labelled, found, crowds=crowds)) == expected


def test_other_objects_keep_their_width():
    assert ends(curve([HERE], [(15.5, 0, 10, 100)], protocol=Protocol())) == (1, 1)


def test_equal_scores_count_together():
    results = [Result(image_id=0, bbox=box, score=1) for box in (HERE, NOWHERE)]
    result = miss_curve([(Image(0, "a"), [Annotation(0, 1, HERE)])], results, PEOPLE)
    assert result.miss_rate_at(np.array([0.5, 1])).tolist() == [1, 0]


@pytest.fixture
def files(tmp_path):
    def write(*results):
        truth = {
            "images": [{"id": 7, "file_name": "set/a.png"}, {"id": 8, "file_name": "set/b.png"}],
            "categories": [{"id": 1, "name": "Person"}, {"id": 2, "name": "dog"}],
            "annotations": [{"image_id": 8, "category_id": 1, "bbox": b} for b in (HERE, THERE)],
        }
        (tmp_path / "annotations.json").write_text(json.dumps(truth))
        (tmp_path / "found.json").write_text("\ufeff" + json.dumps(results))
        return "evaluate", "detections", tmp_path, tmp_path / "found.json"

    return write


def test_the_command_goes_by_file_name_and_label_and_plots(files, command, tmp_path):
    person = {"image_id": 7, "file_name": "b.png", "bbox": HERE, "score": 0.5}
    dog = {"image_id": 8, "category_id": 2, "bbox": THERE, "score": 0.9}
    scores = json.loads(command(*files(person, dog), "--json", "--plot", tmp_path / "curve.svg"))
    assert (scores["log_average_miss_rate"], scores["objects"], scores["images"]) == (50, 2, 2)
    assert "50.0% found" in (tmp_path / "curve.svg").read_text()


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ({"image_id": 9, "bbox": HERE, "score": 1}, "9, is not in the truth"),
        ({"image_id": 8, "bbox": HERE}, "not a file of COCO results"),
        ({"image_id": 8, "bbox": (0, 0, 0, 9), "score": 1}, "no area"),
        ({"image_id": 8, "bbox": HERE, "score": "nan"}, "no finite score"),
    ],
)
def test_bad_results_are_refused(result, cause, files, refusal):
    assert cause in refusal(*files(result))
