import numpy as np
import pytest
from helpers import picture_of, texture

from camera_daemon.boxes import NO_BOXES
from camera_daemon.places import Places, level_heights
from camera_daemon.scene.model import SceneModel
from camera_daemon.vision.picture import Background

SIZE = 320, 240
NO_TRACKS = np.zeros((0, 6))


def scheduler_and_background(*people):
    places = Places(*SIZE, level_heights(34, SIZE[1]), 0.4)
    places.weigh(SceneModel())
    background, image = Background(*SIZE), texture(0, *SIZE) // 2
    background.compare(picture_of(image), 20)
    for left, top, right, bottom in people:
        image[top:bottom, left:right] = 255
    background.compare(picture_of(image), 20)
    return places.scheduler, background


def tracks_with(*urgencies):
    return np.array([(x, 9, x + 1, 10, 50, urgency) for x, urgency in enumerate(urgencies)], float)


@pytest.mark.parametrize("seed", range(5))
def test_the_first_look_is_at_whatever_has_appeared(seed):
    left, top = np.random.default_rng(seed).integers(20, 140, 2)
    scheduler, background = scheduler_and_background((left, top, left + 32, top + 80))
    first = scheduler.plan(0, NO_TRACKS, background, NO_BOXES, 0)[0]
    assert (first[:2] + first[2:4]) / 2 == pytest.approx((left + 16, top + 40), abs=40)


def test_a_place_that_was_searched_rests_and_then_is_due_again():
    scheduler, background = scheduler_and_background((100, 60, 132, 140))

    def take_all(time):
        count = len(scheduler.plan(time, NO_TRACKS, background, NO_BOXES, 0))
        scheduler.record(count)
        return count

    assert take_all(0) > 0
    later = [take_all(0) for _ in range(30)]
    assert not any(later[-10:])
    assert take_all(3) > 0


def test_tracks_go_by_urgency_and_only_those_within_the_budget_count_as_looked_at():
    scheduler, background = scheduler_and_background()
    looks = scheduler.plan(0, tracks_with(0.5, 3, 0.1, 2, 2), background, NO_BOXES, 0)
    assert looks[:, 0].tolist() == [1, 3, 4, 0]
    assert scheduler.record(2).tolist() == [False, True, False, True, False]


def test_however_much_stirs_an_overdue_track_goes_first():
    crowd = [(x, y, x + 24, y + 60) for x in range(0, 300, 60) for y in (20, 140)]
    scheduler, background = scheduler_and_background(*crowd)
    looks = scheduler.plan(0, tracks_with(1.5), background, NO_BOXES, 0)
    assert len(looks) > 10
    assert looks[0].tolist() == [0, 9, 1, 10, 50]


def test_the_sweep_comes_to_every_likely_place_before_it_repeats_one():
    scheduler, background = scheduler_and_background()
    likely = scheduler.plan(0, NO_TRACKS, background, NO_BOXES, 10**6)
    swept = []
    for time in range(len(likely) // 8 + 1):
        swept += scheduler.plan(time, NO_TRACKS, background, NO_BOXES, 8).tolist()
        scheduler.record(8)
    assert len(likely) > 100
    assert sorted(swept[: len(likely)]) == sorted(likely.tolist())
