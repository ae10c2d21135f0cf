import json

import cv2
import numpy as np
import pytest
from helpers import boxes

from camera_daemon.boxes import from_corner_and_size, overlaps
from camera_daemon.vision.still import image_of


@pytest.mark.parametrize("preset", ["default", "slr", "icf"])
def test_every_preset_finds_a_walker_in_the_images_own_pixels(
    preset, two_walkers, tmp_path, command
):
    frame = two_walkers.frame(1.0)
    cv2.imwrite(str(tmp_path / "Walkers.PNG"), cv2.resize(image_of(frame), None, fx=2, fy=2))
    cv2.imwrite(str(tmp_path / "dot.png"), np.zeros((1, 1), np.uint8))
    (tmp_path / "notes.txt").write_text("not an image")
    command("detect", tmp_path, "--preset", preset, "--out", tmp_path / "found.json")
    best = max(json.loads((tmp_path / "found.json").read_text()), key=lambda each: each["score"])
    assert (best["file_name"], best["image_id"], best["category_id"]) == ("Walkers.PNG", 1, 1)
    walkers = 2 * boxes(*two_walkers.truth(1.0).values())
    assert overlaps(from_corner_and_size(boxes(best["bbox"])), walkers).max() > 0.5


def test_bad_input_is_refused_and_the_old_output_stays(tmp_path, refusal):
    (out := tmp_path / "found.json").write_text("old")
    assert "holds no images" in refusal("detect", tmp_path, "--out", out)
    assert "No such file" in refusal("detect", tmp_path / "gone.png", "--out", out)
    (image := tmp_path / "broken.jpg").write_text("not an image")
    assert "broken.jpg: not a readable image" in refusal("detect", tmp_path, "--out", out)
    assert "already uses that file" in refusal("detect", image, "--out", image)
    assert out.read_text() == "old"


def test_the_shipped_icf_model_keeps_its_miss_rate_on_inria(shared, tmp_path, command):
    inria, found = shared / "data/score/inria-test", tmp_path / "found.json"
    command("detect", inria / "images", "--preset", "icf", "--out", found)
    scores = json.loads(command("evaluate", "detections", inria, found, "--json"))
    assert scores["objects"] == 589
    assert scores["log_average_miss_rate"] < 17
