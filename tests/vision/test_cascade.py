import cv2
import numpy as np
import pytest
from helpers import boxes, picture_of, texture

from camera_daemon.boxes import overlaps
from camera_daemon.training.cascade.stages import Samples
from camera_daemon.vision.cascade import Cascade, Search
from camera_daemon.vision.model_file import SHIPPED
from camera_daemon.vision.picture import Background

SEARCH = Search(40, 1.13, 0.35)


@pytest.fixture(scope="module")
def cascade():
    return Cascade.load(SHIPPED / "person-cascade.npz")


def hog_in_floating_point(window):
    """`window` has a margin of one pixel."""
    across, down = window[1:-1, 2:] - window[1:-1, :-2], window[2:, 1:-1] - window[:-2, 1:-1]
    angles = np.radians(20 * np.arange(9))
    projections = abs(across[..., None] * np.cos(angles) + down[..., None] * np.sin(angles))
    votes = 64 * (projections - np.cos(angles[1]) * projections.max(2, keepdims=True)).clip(0)
    cells = votes.reshape(16, 4, 8, 4, 9).sum((1, 3))
    blocks = np.dstack([cells[:-1, :-1], cells[:-1, 1:], cells[1:, :-1], cells[1:, 1:]])
    return np.minimum(424 * blocks / np.sqrt((blocks**2).sum(2, keepdims=True) + 215**2), 127)


def test_the_shipped_model_has_the_stages_of_table_2_1(cascade):
    assert [stage.weights.shape[1] for stage in cascade.stages] == [
        36,
        72,
        216,
        144,
        540,
        936,
        540,
        612,
    ]
    assert [bool(stage.quadratic.any()) for stage in cascade.stages] == [False] * 7 + [True]


@pytest.mark.parametrize("blur", [0.3, 1.5])
def test_features_match_floating_point(cascade, blur):
    image = texture(0, blur=blur)
    found = cascade.describe(picture_of(image), boxes((47, 28, 65, 76)))[0]
    assert found == pytest.approx(
        hog_in_floating_point(image[19:85, 39:73].astype(float)).ravel(), abs=3
    )


def test_the_scan_scores_windows_as_the_trainer_does(cascade, two_walkers):
    picture = picture_of(two_walkers.frame(1).planes[0])
    found = cascade.detect(picture, Search(96, 1.25), suppress=False)
    samples = Samples.passing(cascade.describe(picture, found[:, :4]), cascade.stages)
    assert len(found) > 5
    assert 1 / (1 + np.exp(-samples.scores)) == pytest.approx(found[:, 4], abs=1e-6)


@pytest.mark.parametrize("height", [40, 57, 100, 170, 240])
def test_people_are_found_from_40_px_to_the_full_frame(cascade, two_walkers, height):
    def is_found(time):
        person = np.array(two_walkers.truth(time)[1]).reshape(2, 2)
        scale = height / (person[1, 1] - person[0, 1])
        offset = (160, 120) - scale * person.mean(0)
        image = cv2.GaussianBlur(two_walkers.frame(time).planes[0], (0, 0), 0.4 / scale)
        transform = np.column_stack([scale * np.eye(2), offset])
        image = cv2.warpAffine(image, transform, (320, 240), borderMode=cv2.BORDER_REPLICATE)
        found = cascade.detect(picture_of(image), SEARCH)
        sure = found[found[:, 4] > 0.5]
        return overlaps(boxes(scale * person + offset), sure).max(initial=0) > 0.5

    assert sum(is_found(time) for time in (0.6, 0.8, 1, 1.2)) >= 3  # poses of one stride


def test_it_looks_only_where_the_mask_or_a_track_says(cascade, two_walkers):
    picture, people = (
        picture_of(*two_walkers.frame(1).planes),
        boxes(*two_walkers.truth(1).values()),
    )

    def people_found(background, tracked):
        found = cascade.detect(picture, SEARCH, background, tracked)
        return (overlaps(people, found).max(1, initial=0) > 0.5).tolist()

    still, moving = Background(640, 480), Background(640, 480)
    moving.compare(picture_of(*two_walkers.frame(99).planes), 26)
    for background in (still, moving):
        background.compare(picture, 26)
    assert people_found(still, people[:0]) == [False, False]
    assert people_found(still, people[:1]) == [True, False]
    assert people_found(moving, people[:0]) == [True, True]
