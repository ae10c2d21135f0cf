import cv2
import numpy as np
import pytest
from helpers import boxes, picture_of, texture
from scipy.fft import dctn
from scipy.spatial.distance import cdist

from camera_daemon import _core
from camera_daemon.vision.flow import new_flow

BOX = boxes((130, 70, 166, 160))
NO_GUESS = np.zeros((1, 2))
box_flow = new_flow("klt")


def shifted(image, shift):
    return cv2.warpAffine(
        image, np.column_stack([np.eye(2), shift]), image.shape[::-1], flags=cv2.INTER_CUBIC
    )


@pytest.mark.parametrize("seed", range(12))
def test_klt_agrees_with_the_true_shift_and_with_opencv(seed):
    before, shift = texture(seed, 320, 240, 3), np.random.default_rng(seed).uniform(-7, 7, 2)
    after = shifted(before, shift)
    [[*found, agreement]] = box_flow(picture_of(before), picture_of(after), BOX, NO_GUESS)
    middle = np.float32([[148, 102]])
    theirs, _, _ = cv2.calcOpticalFlowPyrLK(before, after, middle, None)
    assert found == pytest.approx(shift, abs=0.12)
    assert found == pytest.approx((theirs - middle)[0], abs=0.15)
    assert agreement > 0.7


def test_a_guess_carries_klt_beyond_its_reach():
    before = texture(0, 320, 240)
    flow = box_flow(
        picture_of(before), picture_of(shifted(before, (45, 0))), BOX, np.array([[43.0, 1]])
    )
    assert flow[0] == pytest.approx([45, 0, 1], abs=0.1)


def test_the_backward_check_distrusts_unrelated_and_blank_frames():
    pictures = [picture_of(texture(seed, 320, 240)) for seed in range(11)]
    assert (
        np.mean([box_flow(pictures[0], other, BOX, NO_GUESS)[0, 2] for other in pictures[1:]])
        < 0.15
    )
    blank = picture_of(np.full((240, 320), 90, np.uint8))
    assert box_flow(blank, blank, BOX, NO_GUESS)[0, 2] == 0


def test_the_dct_matches_scipy():
    luma, blue, red = texture(0, 64, 96, 1), texture(1, 32, 48, 1), texture(2, 32, 48, 1)
    found = _core.DctDescriptor().transform(picture_of(luma, blue, red), boxes((16, 8, 32, 72)))
    halved = cv2.resize(luma, (32, 48), interpolation=cv2.INTER_AREA)
    blocks = np.array([halved, blue, red], float)[:, 4:36, 8:16].reshape(3, 4, 8, 8)
    zigzag = dctn(blocks, axes=(2, 3), norm="ortho")[..., [0, 0, 1, 2, 1, 0], [0, 1, 0, 0, 1, 2]]
    assert found[0] == pytest.approx(zigzag.ravel(), abs=0.1)


def test_dct_distances_match_scipy():
    looks = np.random.default_rng(0).normal(size=(12, 72)).astype(np.float32)
    distances = _core.DctDescriptor.distances
    assert distances(looks[:5], looks[5:]) == pytest.approx(cdist(looks[:5], looks[5:]))
    with pytest.raises(ValueError, match="columns"):
        distances(looks, looks[:, 1:])


def test_dimmer_light_changes_only_the_brightness_of_a_dct_look():
    luma, body = texture(0, 64, 96, 3), boxes((16, 8, 32, 72))
    dimmed = ((luma + 16.0) * 0.6 - 16).clip(0).round().astype(np.uint8)
    light, dim = (
        _core.DctDescriptor().describe(picture_of(image), body).reshape(3, 4, 6)[0]
        for image in (luma, dimmed)
    )
    assert abs(light[:, 1:]).max() > 0.05
    assert dim[:, 1:] == pytest.approx(light[:, 1:], abs=0.005)
    assert (dim[:, 0] < light[:, 0] - 0.2).all()
