import csv
import itertools

import cv2
import numpy as np
import pytest
from helpers import boxes, picture_of, texture, track, trajectories

from camera_daemon.arrays import Frame
from camera_daemon.boxes import overlaps
from camera_daemon.evaluation.truth import read_truth
from camera_daemon.sources.video import Video
from camera_daemon.vision.flow import new_flow
from camera_daemon.vision.follower import Follower

SIZE = np.array([320, 240] * 2)
FLOOR = cv2.cvtColor(texture(0, 320, 240), cv2.COLOR_GRAY2BGR)


def figure(x, y=120, height=60):
    return np.array([x - height / 5, y - height / 2, x + height / 5, y + height / 2])


def frame_of(box, step=0):
    """An oval in a red coat and blue trousers, or nobody."""
    image = FLOOR.copy()
    if box is not None:
        centre, axes = (np.int32(8 * (box[2:] + sign * box[:2])).tolist() for sign in (1, -1))
        for start, colour in (180, (40, 40, 200)), (0, (160, 60, 30)):
            cv2.ellipse(image, centre, axes, 0, start, start + 180, colour, -1, cv2.LINE_AA, 4)
    planes = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
    return Frame((planes[:240], *planes[240:].reshape(2, 120, 160)), step / 25)


def followed(path, scale="adaptive"):
    follower, found = Follower(frame_of(path[0]), tuple(path[0] / SIZE), scale), [path[0]]
    for step, box in enumerate(path[1:], 1):
        if (here := follower.step(frame_of(box, step))) is None:
            break
        found.append(here * SIZE)
    return np.array(found)


@pytest.mark.parametrize("growth", [1.006, 0.994])
def test_the_box_keeps_up_with_a_change_of_size(growth):
    path = [figure(60 + 2 * step, 120, 80 * growth**step) for step in range(100)]
    adaptive, fixed = (
        overlaps(followed(path, scale)[-1:], boxes(path[-1])).item()
        for scale in ("adaptive", "fixed")
    )
    assert fixed < 0.35 < 0.5 < adaptive


def test_the_printed_formula_grows_on_a_still_target_and_the_corrected_one_does_not():
    printed, adaptive = (followed([figure(160)] * 50, scale) for scale in ("printed", "adaptive"))
    assert (printed[1, 3] - printed[1, 1]) / 60 == pytest.approx(1 + 1 / 6, abs=0.02)
    assert adaptive[-1] == pytest.approx(figure(160), abs=2)


@pytest.mark.parametrize(("across", "down"), [(4, 0), (-4, 0), (0, 3), (0, -3), (1, 0)])
def test_a_target_that_leaves_is_lost_at_the_edge(across, down):
    path = [figure(160 + across * step, 120 + down * step) for step in range(200)]
    found = followed(path)
    left, top, right, bottom = path[len(found)]
    assert left < 0 or top < 0 or right > 320 or bottom > 240
    assert overlaps(found[-1:], boxes(path[len(found) - 1])).item() > 0.3


def test_a_target_may_be_hidden_for_a_moment_but_not_for_long():
    path = [figure(40 + 2 * step) for step in range(100)]
    assert followed([*path[:30], *[None] * 12, *path[42:]])[-1] == pytest.approx(path[-1], abs=6)
    assert len(followed([*path[:30], *[None] * 70])) == pytest.approx(30 + 25, abs=1)


@pytest.mark.parametrize("seed", range(6))
def test_as_a_motion_source_it_finds_the_shift_of_a_loose_box(seed):
    shift = np.random.default_rng(seed).uniform(-5, 5, 2)
    before, after, empty = (
        picture_of(*frame_of(box).planes)
        for box in (figure(160), figure(160 + shift[0], 120 + shift[1]), None)
    )
    flow, box = new_flow("mean_shift"), boxes(figure(163, 118))
    [[*found, trust]] = flow(before, after, box, np.zeros((1, 2)))
    assert found == pytest.approx(shift, abs=1.5)
    assert flow(before, empty, box, np.zeros((1, 2)))[0, 2] < trust / 3


@pytest.mark.parametrize(
    "setting", ["flow_method=mean_shift", "method=nearest", "method=nearest filter=particle"]
)
def test_the_pipeline_tracks_with_dulais_parts_and_replays_exactly(setting, clip):
    settings = [f"tracker.{one}" for one in setting.split()]
    first, second = (trajectories(track(Video(clip).frames(), *settings)) for _ in range(2))
    assert len(first) == 2
    assert first == second != trajectories(track(Video(clip).frames()))


def test_on_real_footage_few_frames_are_missed_and_more_at_a_fixed_scale(shared):
    runs = csv.reader((shared / "bench/follow.csv").read_text().splitlines()[1:])
    missed = {"adaptive": [], "fixed": []}
    for sequence, own in itertools.groupby(runs, lambda run: run[0]):
        truth = read_truth(shared / "data/score" / sequence / "gt.txt")
        frames = list(Video(shared / "data/score" / sequence / "video.mp4").frames())
        for run, scale in itertools.product(own, missed):
            person, first, last = map(int, run[1:])
            rows = (truth.ids == person) & (truth.frames >= first) & (truth.frames <= last)
            wanted = (truth.boxes[rows] - 1) / np.tile(frames[0].size, 2)
            follower = Follower(frames[first - 1], tuple(wanted[0]), scale)
            found = itertools.takewhile(bool, map(follower.step, frames[first:last]))
            hits = overlaps(boxes(wanted[0], *found), wanted).diagonal() >= 0.5
            missed[scale].append(1 - hits.sum() / len(wanted))
    assert np.mean(missed["adaptive"]) < min(np.mean(missed["fixed"]), 0.28)
