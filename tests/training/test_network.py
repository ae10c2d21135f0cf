import itertools
import json

import cv2
import numpy as np
import pytest
from helpers import picture_of

from camera_daemon import _core
from camera_daemon.boxes import overlaps
from camera_daemon.sources.simulated import SimulatedScene
from camera_daemon.sources.walker import Walker
from camera_daemon.training.coco import read_coco
from camera_daemon.vision.network import NetworkModel
from camera_daemon.vision.still import image_of

torch = pytest.importorskip("torch", reason="needs the extra `train`")

from camera_daemon.training.network import trainer  # noqa: E402
from camera_daemon.training.network.batches import Batch  # noqa: E402
from camera_daemon.training.network.targets import CELL_X  # noqa: E402
from camera_daemon.vision.model_file import save_model  # noqa: E402

SCENE = SimulatedScene([Walker(((0, -2, 8), (4, 2, 11)))], 4)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("walkers")
    coco = {"categories": [{"id": 1, "name": "walker"}], "images": [], "annotations": []}
    empty = SCENE.frame(99)
    for number, time in enumerate(np.linspace(0, 4, 12)):
        frame, (left, top, right, bottom) = SCENE.frame(time), SCENE.truth(time)[1]
        cv2.imwrite(str(folder / f"{number}.png"), image_of(frame))
        cv2.imwrite(
            str(folder / f"m{number}.png"),
            np.uint8(cv2.absdiff(frame.planes[0], empty.planes[0]) > 15),
        )
        coco["images"].append(
            {"id": number, "file_name": f"{number}.png", "mask_file": f"m{number}.png"}
        )
        box = [left, top, right - left, bottom - top]
        coco["annotations"].append(
            {"image_id": number, "category_id": 1, "bbox": box, "mask_value": 1}
        )
    (folder / "annotations.json").write_text(json.dumps(coco))
    return folder


def new_trainer(data, steps):
    return trainer.NetworkTrainer([read_coco(data / "annotations.json", None)], steps, seed=0)


def test_what_is_trained_is_what_the_core_runs_and_it_finds_the_walker(data, tmp_path):
    training = new_trainer(data, 250)
    losses = list(training.train(tmp_path / "checkpoint"))
    assert np.mean(losses[-20:]) < 0.5 * np.mean(losses[:20])
    save_model(tmp_path / "walker.npz", "network", "walker", training.export())
    model = NetworkModel.load(tmp_path / "walker.npz")

    luma, blue, red = SCENE.frame(3.3).planes
    network = _core.NetworkDetector(model.layers, model.output_units, model.height, 640, 480, [96])
    network.choose(np.array([[100, 100, 540, 380, 96.0]]), 10**12)
    found = network.detect(picture_of(luma, blue, red), None, 0.01, None)
    best = found[found[:, 4].argmax()]
    assert overlaps(best[None], np.array([SCENE.truth(3.3)[1]])) > 0.5

    pixels = np.dstack(
        [cv2.resize(luma, (320, 240), interpolation=cv2.INTER_AREA), blue, red, 0 * red]
    )
    pixels = np.roll(pixels, (1, 1), (0, 1))  # the trainer's cells are centred one pixel further on
    logits = training.network(torch.from_numpy(pixels)[None], quantised=True)[0, 6:-6, 12:-12, 0]
    assert best[4] == pytest.approx(logits.max().sigmoid().item(), abs=0.02)


def test_a_seeded_run_repeats_and_goes_on_from_its_checkpoint(data, tmp_path, monkeypatch, command):
    monkeypatch.setattr(trainer, "CHECKPOINT_STEPS", 3)
    checkpoint = tmp_path / "walker.npz.checkpoint"
    first = list(itertools.islice(new_trainer(data, 5).train(checkpoint), 4))
    assert first == list(new_trainer(data, 5).train(tmp_path / "other"))[:4]
    assert len(list(new_trainer(data, 5).train(checkpoint))) == 2
    command("train", data, "--method", "network", "--steps", 5, "--out", tmp_path / "walker.npz")
    assert NetworkModel.load(tmp_path / "walker.npz").label == "walker"
    assert not checkpoint.exists()


def test_a_mirrored_batch_keeps_its_boxes_on_its_people():
    pixels, wanted = np.zeros((8, 96, 4), np.uint8), np.zeros((1, 24, 7), np.float32)
    pixels[:, 30:34] = 255
    wanted[0, 7, [0, 3]] = 1, (32 - CELL_X[7]) / 48
    mirrored = Batch(pixels, wanted, np.zeros((1, 24), bool), []).mirrored()
    cell = mirrored.wanted[0, :, 0].argmax()
    centre = np.flatnonzero(mirrored.pixels[0, :, 0]).mean() + 0.5
    assert CELL_X[cell] + 48 * mirrored.wanted[0, cell, 3] == pytest.approx(centre)
