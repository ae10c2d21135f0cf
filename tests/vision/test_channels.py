import cv2
import numpy as np
import pytest
from helpers import boxes, picture_of, texture

from camera_daemon.settings import IcfSettings
from camera_daemon.vision import still
from camera_daemon.vision.channels import ChannelSet, Window, reflected
from camera_daemon.vision.icf import Icf, IcfModel

WHOLE = boxes((16, 16, 80, 80))  # one pixel of the picture is one of the model


def describer(**choices):
    channels = ChannelSet(**{"normalisation": "none", "soft": False} | choices)
    side = 64 // channels.shrink
    return Icf(IcfModel("thing", channels, Window(side, side, 64, 64)), IcfSettings())


def cells_of(icf, picture):
    return icf.describe(picture, WHOLE).reshape(-1, *icf.model.window[:2]).astype(int)


@pytest.mark.parametrize(
    "choices",
    [
        {},
        {"layout": 2, "orientations": 9},
        {"sensitive": True, "smoothing": 1},
        {"sensitive": True, "layout": 2, "orientations": 8},
        {"shrink": 2, "smoothing": 5, "orientations": 12},
    ],
)
def test_gradient_channels_are_those_of_the_thesis(choices):
    icf, luma = describer(**choices), texture(1, 96, 96)
    channels = icf.model.channels
    smooth = luma
    for _ in range(channels.smoothing // 2):
        smooth = cv2.GaussianBlur(smooth, (3, 3), 0)  # the binomial filter, at this size
    down, across = (2 * side[16:80, 16:80] for side in np.gradient(smooth.astype(float)))
    count, magnitude = channels.orientations, np.hypot(across, down)
    turns = np.arctan2(down, across) / np.pi * count + (0.5 if channels.layout == 1 else 0)
    bins = np.floor(turns).astype(int)
    planes = [magnitude] + [magnitude * (bins % count == n) for n in range(count)]
    planes += [magnitude * (bins % (2 * count) == n) for n in range(2 * count * channels.sensitive)]
    expected = 3 * np.array(
        [cv2.resize(p, icf.model.window[:2], None, 0, 0, cv2.INTER_AREA) for p in planes]
    )
    found = cells_of(icf, picture_of(luma))[:-3]
    assert abs(found[0] - expected[0]).max() <= 1 + 0.04 * expected[0].max()
    assert abs(found - expected).mean() < 0.06 * expected.mean()  # a bin's very edge may differ


def test_colour_channels_are_cieluv():
    icf = describer()
    for colour in np.random.default_rng(0).integers(30, 226, (40, 1, 1, 3), np.uint8):
        luv = cv2.cvtColor(colour.astype(np.float32) / 255, cv2.COLOR_BGR2Luv).ravel()
        found = cells_of(icf, still.picture_of(np.tile(colour, (96, 96, 1))))[-3:, 5, 5]
        assert found == pytest.approx((luv * (2.55, 1.5, 1.5) + (0, 128, 128)).clip(0, 255), abs=5)


def test_local_normalisation_evens_out_contrast():
    def gain(normalisation):
        icf, luma = describer(normalisation=normalisation), texture(2, 96, 96)
        return np.divide(*(cells_of(icf, picture_of(x))[0].mean() for x in (luma, luma // 2)))

    assert gain("none") == pytest.approx(2, abs=0.1)
    assert gain("local") < 1.35


@pytest.mark.parametrize("normalisation", ["none", "magnitude", "squared"])
def test_features_are_sums_over_rectangles(normalisation):
    icf, random = describer(normalisation=normalisation), np.random.default_rng(3)
    cells = random.integers(200, 256, (11, 10, 16, 16), np.uint8)  # so that the integrals wrap
    corners = random.integers(0, 6, (60, 2))
    features = np.column_stack(
        [random.integers(0, 10, 60), corners, corners + random.integers(1, 12, (60, 2))]
    )
    found = icf.stack(cells.reshape(11, -1)).values(features)
    for (channel, left, top, right, bottom), values in zip(features, found, strict=True):
        sums = cells[:, :, top:bottom, left:right].sum((2, 3), float)
        expected = sums[:, channel]
        if 0 < channel < 7 and normalisation != "none":
            expected = 16384 * expected / sums[:, 0]
            if normalisation == "squared":
                expected *= 8 * (right - left) * (bottom - top) / sums[:, 0]
        assert values == pytest.approx(expected, abs=1.1 if normalisation != "none" else 0)


@pytest.mark.parametrize("layout", [1, 2])
def test_reflected_features_measure_the_mirror_image(layout):
    icf, luma = describer(layout=layout, sensitive=True, soft=True), texture(4, 96, 96)
    features = np.array([(channel, 1, 2, 6, 9) for channel in range(icf.model.channels.count)])
    twins = reflected(features, icf.model.channels, icf.model.window)
    plain, mirrored = (
        icf.stack(icf.describe(picture_of(side), WHOLE)) for side in (luma, cv2.flip(luma, 1))
    )
    assert mirrored.values(twins) == pytest.approx(plain.values(features), abs=3)
    assert mirrored.values(features) != pytest.approx(plain.values(features), abs=30)
