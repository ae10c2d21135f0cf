import numpy as np
import pytest
from helpers import boxes, picture_of, texture

from camera_daemon._core import Scheduler
from camera_daemon.boxes import NO_BOXES
from camera_daemon.vision.picture import Background, measure_difference

PERSON, ELSEWHERE, EVERYWHERE = (40, 24, 64, 88), (100, 24, 124, 88), (0, 0, 160, 120)


def with_patches(image, *places, value=255):
    image = image.copy()
    for left, top, right, bottom in places:
        image[top:bottom, left:right] = value
    return image


def show(background, image, frames, rate=0.0, occupied=NO_BOXES):
    picture = picture_of(image)
    for _ in range(frames):
        background.compare(picture, 20)
        background.learn(picture, rate, occupied)


def settled(image):
    background = Background(160, 120)
    show(background, image, 20)
    return background


@pytest.mark.parametrize("rate", [0.02, 0.1, 0.3])
def test_a_change_fades_as_the_running_average_says(rate):
    floor = np.full((120, 160), 100, np.uint8)
    background, frames = settled(floor), 0
    while frames == 0 or background.foreground_share(boxes(PERSON)) == 1:
        show(background, with_patches(floor, PERSON, value=200), 1, rate)
        frames += 1
    assert frames - 1 == np.ceil(np.log(20.5 / 100) / np.log(1 - rate))


def test_a_tracked_person_is_not_swallowed_and_leaves_no_ghost():
    floor = texture(0)
    background = settled(floor)
    show(background, with_patches(floor, PERSON, ELSEWHERE), 300, 0.1, boxes(PERSON))
    assert background.foreground_share(boxes(PERSON, ELSEWHERE)) == pytest.approx([1, 0], abs=0.02)
    show(background, floor, 1)
    assert background.foreground_share(boxes(PERSON)) == 0


def test_someone_in_the_first_frame_is_forgotten_once_they_go():
    floor, background = texture(0), Background(160, 120)
    show(background, with_patches(floor, PERSON), 50, 0.01, boxes(PERSON))
    show(background, floor, 2, 0.01)
    assert background.foreground_share(boxes(PERSON)) == 0


@pytest.mark.parametrize("gain", [0.5, 0.8, 1.3])
def test_a_change_of_exposure_is_not_foreground(gain):
    floor = texture(0) // 2 + 50
    background = settled(floor)
    show(background, with_patches((floor * gain).astype(np.uint8), PERSON), 1)
    assert background.foreground_share(boxes(PERSON, ELSEWHERE)) == pytest.approx([1, 0], abs=0.02)


def test_explained_foreground_is_left_out_of_that_answer_only():
    background = settled(texture(0))
    show(background, with_patches(texture(0), PERSON), 1)
    scheduler = Scheduler(np.array([(*PERSON, *EVERYWHERE, *PERSON, 64, 0)]))
    scheduler.weigh(np.ones((1, 2)))
    assert len(scheduler.plan(0, np.zeros((0, 6)), background, NO_BOXES, 0)) == 1
    assert len(scheduler.plan(0, np.zeros((0, 6)), background, boxes(PERSON), 0)) == 0
    assert background.foreground_share(boxes(PERSON)) == pytest.approx(1, abs=0.02)


def test_the_difference_is_four_times_the_summed_distances():
    image, background = np.random.default_rng(0).integers(100, 150, (2, 3, 11, 37), np.uint8)
    expected = np.minimum(4 * abs(image.astype(int) - background).sum(0), 255)
    assert (measure_difference(tuple(image), tuple(background)) == expected).all()
