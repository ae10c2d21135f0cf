from typing import get_args

import cv2
import numpy as np
import pytest
from helpers import boxes, picture_of, texture, track, trajectories
from scipy.ndimage import map_coordinates

from camera_daemon import _core
from camera_daemon.settings import DescriptorName, TrackerSettings
from camera_daemon.sources.video import Video
from camera_daemon.vision.appearance import DESCRIPTORS, Appearance
from camera_daemon.vision.descriptors import binary

NAMES = get_args(DescriptorName)
BODY = (60, 32, 100, 128)  # of the size that the binary descriptors work at, so nothing is scaled


def described(name, luma):
    descriptor = DESCRIPTORS[name].make()
    return descriptor, descriptor.describe(picture_of(luma), boxes(BODY))


@pytest.mark.parametrize("name", NAMES)
def test_a_person_is_nearer_to_themselves_than_to_another(name, two_walkers):
    descriptor = DESCRIPTORS[name].make()
    first, second = (
        descriptor.describe(
            picture_of(*two_walkers.frame(time).planes), boxes(*two_walkers.truth(time).values())
        )
        for time in (0.6, 0.64)
    )
    distance = descriptor.distances(first, second)
    assert distance.diagonal().max() < min(distance[0, 1], distance[1, 0])
    assert descriptor.distances(first, first).diagonal() == pytest.approx(0)
    nobody = descriptor.describe(picture_of(texture(0)), boxes())
    assert descriptor.distances(first, nobody).shape == (2, 0)


@pytest.mark.parametrize("name", NAMES)
def test_each_can_verify_tracks(name, clip):
    frames = Video(clip).frames()
    assert len(trajectories(track(frames, f"tracker.descriptor={name}"))) == 2


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("bad", [[[0, 0, 5]], [[0, 0, 0, 5]], [[np.nan, 0, 5, 5]], [0, 0, 5, 5]])
def test_malformed_boxes_are_refused(name, bad):
    with pytest.raises(ValueError, match=r"box|columns|mismatch"):
        DESCRIPTORS[name].make().describe(picture_of(texture(0)), np.array(bad))


@pytest.mark.parametrize("name", ["dct", "colour"])
def test_the_threshold_is_where_the_trackers_are_undecided(name):
    descriptor, one = described(name, texture(0, 160, 160))
    _, other = described(name, texture(1, 160, 160) // 2)
    apart = descriptor.distances(one, other).item()
    looks = Appearance(TrackerSettings(descriptor=name, descriptor_threshold=apart))
    assert looks.distances(one, other).item() == pytest.approx(0.8)


@pytest.mark.parametrize("seed", range(4))
def test_keypoints_are_the_strongest_of_opencv_fast(seed):
    luma = texture(seed, 160, 160, 1.5)
    ours = _core.BinaryDescriptor(*binary.brief()).keypoints(picture_of(luma), BODY)
    theirs = [
        [int(corner.pt[0]) - 60, int(corner.pt[1]) - 32, int(corner.response) + 1]
        for corner in cv2.FastFeatureDetector_create(5).detect(luma)
        if 65 <= corner.pt[0] < 95 and 32 <= corner.pt[1] < 128
    ]
    assert len(ours) > 20
    assert ours == sorted(theirs, key=lambda row: (-row[2], row[1], row[0]))[:32]


def test_brief_bits_compare_blurred_pixels():
    luma, pattern = texture(0, 160, 160, 1.5), binary.brief()
    core = _core.BinaryDescriptor(*pattern)
    x, y, _ = core.keypoints(picture_of(luma), BODY)[0]
    across, down = (pattern.fields[:, :2].round().astype(int) + np.array([60 + x, 32 + y])).T
    sums = cv2.boxFilter(luma, cv2.CV_32S, (5, 5), normalize=False)[down, across]
    words = core.describe(picture_of(luma), boxes(BODY))[0, 1:5].astype(">u8")
    assert (np.unpackbits(words.view(np.uint8)) == (sums[0::2] < sums[1::2])).all()


@pytest.mark.parametrize("name", ["brief", "freak"])
def test_the_ratio_test_matches_opencv_matching(name):
    luma = texture(0, 160, 160, 1.5)
    (descriptor, first), (_, second) = (
        described(name, image) for image in (luma, luma // 2 + texture(1, 160, 160, 1.5) // 2)
    )
    bits = [row[0, 1:].view(np.uint8).reshape(32, -1)[: row[0, 0]] for row in (first, second)]
    matches = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(*bits, 2)
    reliable = [one.distance for one, two in matches if one.distance < binary.RATIO * two.distance]
    assert 0 < len(reliable) < len(matches)
    expected = np.mean(reliable) / (8 * bits[0].shape[1])
    assert descriptor.distances(first, second).item() == pytest.approx(expected)
    assert descriptor.distances(first, described(name, 0 * luma)[1]).item() == 0.5


@pytest.mark.parametrize(
    ("name", "turns"), [("brief", False), ("orb", True), ("brisk", True), ("freak", True)]
)
def test_all_but_brief_know_a_picture_upside_down(name, turns):
    luma = texture(0, 160, 160, 1.5)
    (descriptor, upright), (_, turned) = (
        described(name, luma),
        described(name, np.rot90(luma, 2).copy()),
    )
    assert (descriptor.distances(upright, turned).item() < 0.1) == turns


def test_lbp_matches_interpolation_by_scipy():
    luma = texture(0, 64, 96, 1)
    found = _core.LbpHistogram().describe(picture_of(luma), boxes((20, 20, 36, 68)))
    down, across = np.mgrid[20:68, 20:36]
    codes = sum(
        (
            map_coordinates(luma / 1, (down - np.sin(angle), across + np.cos(angle)), order=1)
            > luma[20:68, 20:36] - 1e-6
        )
        << bit
        for bit, angle in enumerate(np.arange(8) * np.pi / 4)
    )
    circles = [f"{code:08b}{code >> 7}" for code in range(256)]
    uniform = [code for code, circle in enumerate(circles) if circle.count("01") <= 1]
    bins = np.full(256, 58)
    bins[uniform] = range(58)
    counts = [np.bincount(bins[band], minlength=59) for band in codes.reshape(4, -1)]
    assert np.abs(768 * found[0] - np.ravel(counts)).sum() <= 4  # the weights are rounded


def test_the_colour_histogram_and_its_intersection_match_opencv():
    ours, theirs = [], []
    for seed in (0, 3):
        planes = [texture(seed + plane, 32, 64) // 2 + 64 for plane in range(3)]
        picture = picture_of(planes[0].repeat(2, 0).repeat(2, 1), *planes[1:])
        ours.append(_core.ColourHistogram().describe(picture, boxes((16, 16, 48, 112))))
        inside = np.dstack(planes)[8:56, 8:24].clip((0, 100, 100), (255, 163, 163)).astype(np.uint8)
        ranges = [0, 256, 100, 164, 100, 164]
        theirs.append(cv2.calcHist([inside], [0, 1, 2], None, [8] * 3, ranges).ravel() / 768)
        assert ours[-1][0] == pytest.approx(theirs[-1])
    shared = cv2.compareHist(*theirs, cv2.HISTCMP_INTERSECT)
    assert DESCRIPTORS["colour"].make().distances(*ours).item() == pytest.approx(1 - shared)


def test_only_the_cumulative_histogram_knows_near_colours_from_far_ones():
    for name, expected in ("colour", [1, 1]), ("colour_cumulative", [25 / 128, 100 / 128]):
        descriptor, dark = described(name, np.full((160, 160), 40, np.uint8))
        others = [described(name, np.full((160, 160), level, np.uint8))[1] for level in (70, 170)]
        assert descriptor.distances(dark, np.vstack(others))[0] == pytest.approx(expected)
