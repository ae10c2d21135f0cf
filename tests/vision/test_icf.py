import numpy as np
import pytest

from camera_daemon.boxes import NO_BOXES, overlaps
from camera_daemon.settings import IcfSettings
from camera_daemon.vision.icf import Icf, IcfModel
from camera_daemon.vision.model_file import SHIPPED
from camera_daemon.vision.picture import Background, new_picture


@pytest.fixture
def scene(two_walkers):
    """The picture, a background that was learned when nobody was there, and the walkers."""
    frame = two_walkers.frame(1.0)
    picture, background = new_picture(*frame.size), Background(*frame.size)
    picture.load(two_walkers.frame(99).planes)
    for _ in range(20):
        background.compare(picture, 26)
        background.learn(picture, 0.5, NO_BOXES)
    picture.load(frame.planes)
    background.compare(picture, 26)
    return picture, background, np.array(list(two_walkers.truth(1.0).values()))


def detector(**settings):
    return Icf(IcfModel.load(SHIPPED / "person-icf.npz"), IcfSettings(**settings))


def found_each(found, walkers):
    return (overlaps(found[found[:, 4] > 0.5], walkers).max(0, initial=0) > 0.5).tolist()


@pytest.mark.parametrize("approximated", [0, 2, 7])
def test_the_mask_and_approximated_scales_lose_no_walker(approximated, scene):
    (picture, background, walkers), icf = scene, detector(approximated=approximated)
    found = icf.detect(picture, icf.levels(picture, 48), background)
    assert found_each(found, walkers) == [True, True]


def test_without_foreground_it_looks_only_near_tracks(scene):
    (picture, background, walkers), icf = scene, detector()
    background.learn(picture, 1, NO_BOXES)
    background.compare(picture, 255)
    found = icf.detect(picture, icf.levels(picture, 48), background, walkers[:1])
    assert found_each(found, walkers) == [True, False]


def test_it_looks_only_at_the_rows_that_the_ground_allows(scene):
    (picture, _, walkers), icf = scene, detector(approximated=0)
    levels = icf.levels(picture, 48)
    levels[:, 1:] = walkers[0, 3] - 6, walkers[0, 3] + 6
    found = icf.detect(picture, levels, suppress=False)
    assert found_each(found, walkers)[0]
    assert abs(found[:, 3] - walkers[0, 3]).max() <= 6
