"""From a user's labelled images to tracks with their label, on a simulated second class."""

import json

import cv2
import numpy as np
import pytest
from carts import draw_cart, write_coco
from helpers import boxes, texture, track, trajectories

from camera_daemon.boxes import overlaps
from camera_daemon.cli.daemon import main
from camera_daemon.config import load_config
from camera_daemon.pipeline import Pipeline
from camera_daemon.training.icf import trainer
from camera_daemon.vision.icf import IcfModel
from camera_daemon.vision.still import frame_of

QUICK = ("object_area=900", "features=1500", "trees=100", "negatives=600", "rounds=2", "copies=4")


def training(folder, out, *choices):
    options = [word for choice in (*QUICK, *choices) for word in ("--set", choice)]
    return ["train", str(folder), "--method", "icf", "--out", str(out), *options]


@pytest.fixture(scope="module")
def carts(tmp_path_factory):
    folder = write_coco(tmp_path_factory.mktemp("carts"), 50)
    assert main(training(folder, folder / "cart.npz")) == 0
    return folder


def miss_rate(command, model, folder):
    (unseen := folder / "unseen").mkdir()
    write_coco(unseen, 30, first=100)
    found = folder / "found.json"
    command("detect", unseen, "--preset", "icf", "--set", f"detector.model={model}", "--out", found)
    scores = json.loads(command("evaluate", "detections", unseen, found, "--json"))
    return scores["log_average_miss_rate"]


def test_it_finds_carts_that_it_has_not_seen(carts, command, tmp_path):
    assert miss_rate(command, carts / "cart.npz", tmp_path) < 10


def test_a_moving_cart_is_tracked_under_its_label(carts):
    settings = ["preset=icf", f"detector.model={carts / 'cart.npz'}", "detector.smallest_height=24"]
    frames = []
    for step in range(30):
        image = draw_cart(texture(7, 320, 140) // 2 + 70, 20 + 6 * step, 50, 36)
        frame = frame_of(cv2.cvtColor(image, cv2.COLOR_GRAY2BGR))
        frames.append(type(frame)(frame.planes, step / 10))
    (cart,) = trajectories(track(frames, *settings))
    assert overlaps(boxes(cart.boxes[-1]) * (320, 140, 320, 140), boxes((194, 50, 266, 86))) > 0.6
    assert Pipeline(load_config(None, settings)).label == "cart"


def test_clusters_get_a_classifier_each_and_a_picture(carts, command, tmp_path):
    model, plot = tmp_path / "carts.npz", tmp_path / "plot.svg"
    command(*training(carts, model, "clusters=2", "distance=hamming", "rounds=1"), "--plot", plot)
    assert len(IcfModel.load(model).classifiers) == 3
    assert plot.read_text().count("mean of") == 2
    assert miss_rate(command, model, tmp_path) < 10


def test_an_interrupted_training_goes_on_to_the_same_model(carts, tmp_path, monkeypatch):
    real, calls = trainer.boost, []

    def boost(*arguments):
        calls.append(1)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(trainer, "boost", boost)
    assert [main(training(carts, tmp_path / "cart.npz")) for _ in range(2)] == [130, 0]
    assert len(calls) == 4
    assert [file.name for file in tmp_path.iterdir()] == ["cart.npz"]
    resumed, whole = (np.load(folder / "cart.npz")["trees"] for folder in (tmp_path, carts))
    assert np.array_equal(resumed, whole)


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ("tree=5", "unknown field `tree`"),
        ("depth=3", "depth: "),
        ("kinds=directed", "needs sensitive=true"),
        ("clusters=16", "too few boxes for 16 clusters"),
        ("object_area=16000", "training needs 20"),
    ],
)
def test_an_impossible_recipe_is_refused(choice, cause, carts, tmp_path, refusal):
    assert cause in refusal(*training(carts, tmp_path / "cart.npz", choice))


def test_too_little_memory_is_refused(carts, tmp_path, refusal, monkeypatch):
    monkeypatch.setattr(trainer, "available_bytes", lambda: 10**6)
    assert "GB of memory" in refusal(*training(carts, tmp_path / "cart.npz"))


@pytest.mark.parametrize(
    "damage",
    [
        {"tree_counts": np.array([3])},
        {"channels": np.array('{"shrink": 3}')},
        {"window": np.array([3, 3, 8, 8])},
        {"trees": np.full((100, 22), 99), "tree_counts": np.array([100])},
    ],
)
def test_a_damaged_model_is_refused(damage, carts, tmp_path, refusal):
    np.savez(model := tmp_path / "bad.npz", **dict(np.load(carts / "cart.npz")) | damage)
    options = "--preset", "icf", "--set", f"detector.model={model}", "--out", tmp_path / "out"
    assert "damaged model" in refusal("detect", carts, *options)
