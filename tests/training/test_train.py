import itertools

import cv2
import numpy as np
import pytest
from carts import cart_scene, write_coco
from helpers import boxes, picture_of, write_video

from camera_daemon.boxes import overlaps
from camera_daemon.training.motchallenge import read_motchallenge
from camera_daemon.vision.cascade import Cascade, Search


def test_a_cascade_learns_its_label_and_shape_from_the_data(tmp_path, command):
    command("train", write_coco(tmp_path, 60), "--out", tmp_path / "cart.npz")
    cascade = Cascade.load(tmp_path / "cart.npz")
    assert (cascade.label, len(cascade.stages)) == ("cart", 8)
    assert cascade.window.object_width / cascade.window.object_height == pytest.approx(2, abs=0.1)
    hits = 0
    for image, (left, top, width, height) in map(cart_scene, range(100, 120)):
        best = cascade.detect(picture_of(image), Search(22, 1.1))[:1]
        hits += overlaps(best, boxes((left, top, left + width, top + height))).sum() > 0.5
    assert hits >= 18


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda coco: coco["annotations"].clear(), "no boxes"),
        (
            lambda coco: coco["annotations"][0].update(category_id=6),
            "cart, dog; choose one with --label",
        ),
        (lambda coco: coco["annotations"][0].update(bbox=[500, 0, 9, 9]), "no area in '0.png'"),
        (lambda coco: coco["annotations"][0].update(bbox=[1, 2]), "not a COCO file"),
        (lambda coco: coco["annotations"][0].update(image_id=77), "image 77 is not listed"),
        (lambda coco: coco["images"][0].update(file_name="gone.png"), "'gone.png'"),
    ],
)
def test_bad_data_is_refused_before_the_work(change, cause, tmp_path, refusal):
    assert cause in refusal(
        "train", write_coco(tmp_path, 3, change), "--out", tmp_path / "cart.npz"
    )
    assert not (tmp_path / "cart.npz").exists()


def test_both_motchallenge_layouts_give_the_same_examples(two_walkers, tmp_path):
    frames = list(itertools.islice(two_walkers.frames(), 7))
    (truth := tmp_path / "gt.txt").write_text(
        "1,1,11,21,30,60,1,1,1\n6,1,13,21,30,60,1,1,1\n6,2,1,1,9,9,1,1,0.1\n"
    )
    write_video(tmp_path / "video.mp4", frames, 15)
    from_video = read_motchallenge(tmp_path, truth, "guard")
    (tmp_path / "img1").mkdir()
    for number, frame in enumerate(frames, 1):
        cv2.imwrite(str(tmp_path / f"img1/{number:06}.png"), frame.planes[0])
    for dataset in (from_video, read_motchallenge(tmp_path, truth, "guard")):
        first, sixth = dataset.images
        assert (dataset.label, first.boxes.tolist()) == ("guard", [[10, 20, 40, 80]])
        assert (sixth.boxes.tolist(), sixth.ignored.tolist()) == (
            [[12, 20, 42, 80]],
            [[0, 0, 9, 9]],
        )
        grey = cv2.cvtColor(sixth.load(), cv2.COLOR_BGR2GRAY)
        assert np.corrcoef(grey.ravel(), frames[5].planes[0].ravel())[0, 1] > 0.95
