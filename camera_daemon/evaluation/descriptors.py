"""Loibner's study of §4.2: how well a descriptor's distances tell people apart."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from camera_daemon.arrays import Array, Boxes, Frame
from camera_daemon.boxes import share_in_view
from camera_daemon.evaluation.truth import TrackRows
from camera_daemon.settings import PictureSettings
from camera_daemon.types import InputError
from camera_daemon.vision.descriptors.descriptor import Descriptor
from camera_daemon.vision.picture import Picture, new_picture, working_size

LEAST_VISIBLE = 0.5
PARTNERS = 12  # of each kind, for each sample
BINS = 40


class Separation(NamedTuple):
    intersection: float
    """Of the two histograms (eq. 4.1): 0 if they are apart, 1 if they are the same."""
    threshold: float
    """The distance at which the two shares of errors have the least sum."""
    median_within: float
    median_between: float
    edges: list[float]
    within: list[float]
    """The share of the distances within one person that falls in each bin."""
    between: list[float]


def sample_rows(truth: TrackRows, size: tuple[int, int], most: int) -> TrackRows:
    """Some of the boxes that are at least half visible and half in the frame."""
    usable = truth.considered & (truth.visible >= LEAST_VISIBLE)
    usable &= (truth.boxes[:, 2:] - truth.boxes[:, :2] >= 1).all(1)
    chosen: list[int] = []
    for row in np.random.RandomState(0).permutation(np.flatnonzero(usable)):
        if share_in_view(tuple(truth.boxes[row]), *size) >= LEAST_VISIBLE:
            chosen.append(row)
        if len(chosen) == most:
            break
    rows = sorted(chosen)
    ids = truth.ids[rows]
    if not 1 < len(set(ids)) < len(ids):
        raise InputError("the truth must show two people in the frame, and one of them twice")
    return TrackRows(
        truth.frames[rows], ids, truth.boxes[rows], truth.considered[rows], truth.visible[rows]
    )


def pictures(frames: Iterable[Frame], samples: TrackRows) -> Iterator[tuple[Picture, Boxes]]:
    """Each frame that has samples, at the pipeline's working size, with their boxes in it."""
    picture, number = None, 0
    for number, frame in enumerate(frames, 1):
        picture = picture or new_picture(*working_size(frame, PictureSettings().most_pixels))
        if len(boxes := samples.boxes[samples.at(number)]):
            picture.load(frame.planes, frame.full_range)
            yield (
                picture,
                boxes * np.tile(np.divide((picture.width, picture.height), frame.size), 2),
            )
        if number == samples.frames[-1]:
            return
    raise InputError(f"the video ends at frame {number}, but the truth goes on")


def describe_all(
    describers: list[Callable[[Picture, Boxes], Array]], views: Iterable[tuple[Picture, Boxes]]
) -> list[tuple[Array, float]]:
    """For each describer: one row a sample, and the CPU seconds that they took."""
    rows: list[list[Array]] = [[] for _ in describers]
    seconds = [0.0] * len(describers)
    for picture, boxes in views:
        for index, describe in enumerate(describers):
            start = time.thread_time()
            rows[index].append(describe(picture, boxes))
            seconds[index] += time.thread_time() - start
    return [(np.concatenate(own), spent) for own, spent in zip(rows, seconds, strict=True)]


def sample_partners(ids: Array) -> list[tuple[Array, Array]]:
    """For each sample, some others of the same person, and some of other people."""
    random, partners = np.random.RandomState(0), []
    for index, person in enumerate(ids):
        same, others = np.flatnonzero(ids == person), np.flatnonzero(ids != person)
        same = same[same != index]
        same = random.choice(same, min(PARTNERS, len(same)), replace=False).copy()
        partners.append((same, random.choice(others, PARTNERS)))
    return partners


def pair_distances(
    descriptor: Descriptor, rows: Array, partners: list[tuple[Array, Array]]
) -> tuple[Array, Array]:
    """Within people, and between them."""
    within, between = [], []
    for row, (same, others) in zip(rows, partners, strict=True):
        [distances] = descriptor.distances(row[None], rows[np.append(same, others)])
        within.append(distances[: len(same)])
        between.append(distances[len(same) :])
    return np.concatenate(within), np.concatenate(between)


def separation(within: Array, between: Array) -> Separation:
    """The largest hundredth of the distances goes into the last bin, so it does not widen all."""
    both = np.sort(np.concatenate([within, between]).astype(float))
    edges = np.histogram_bin_edges(both[: round(0.99 * len(both))], BINS)
    same, other = (
        np.histogram(np.minimum(own, edges[-1], dtype=float), edges)[0] / len(own)
        for own in (within, between)
    )
    accepted = [np.sort(own).searchsorted(both) / len(own) for own in (within, between)]
    return Separation(
        float(np.minimum(same, other).sum()),
        float(both[np.argmax(accepted[0] - accepted[1])]),
        float(np.median(within)),
        float(np.median(between)),
        edges.tolist(),
        same.tolist(),
        other.tolist(),
    )
