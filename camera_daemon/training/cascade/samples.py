"""Examples and counter-examples, described by the detector's own feature code."""

from collections.abc import Callable

import cv2
import numpy as np

from camera_daemon.arrays import Array, Boxes, Pixels
from camera_daemon.boxes import areas, overlaps, shared_areas
from camera_daemon.training.dataset import Dataset, LabelledImage, is_whole
from camera_daemon.types import InputError
from camera_daemon.vision.cascade import Cascade, Search
from camera_daemon.vision.picture import SHORTEST_SIDE, Picture, new_picture

MOST_EXAMPLES_A_DATASET = 1500
FEWEST_EXAMPLES = 20
FEW_BOXES = 3000  # with fewer, shifted copies have to stand in for variety
MOST_MINED_AN_IMAGE = 40
MISSED_OVERLAP = 0.3
"""A window that overlaps every labelled box less than this is a counter-example."""


def _grey(image: LabelledImage) -> Array:
    return cv2.cvtColor(image.load(), cv2.COLOR_BGR2GRAY)


def _picture(grey: Array) -> Picture:
    height, width = grey.shape
    picture = new_picture(max(width, SHORTEST_SIDE), max(height, SHORTEST_SIDE))
    no_colour = np.full((1, 1), 128, np.uint8)
    picture.load((grey, no_colour, no_colour))
    return picture


def _clear_boxes(image: LabelledImage, image_height: int, cascade: Cascade) -> Boxes:
    """Whole, large enough, and not hidden by a nearer one."""
    boxes, window = image.boxes, cascade.window
    nearer = boxes[:, 3] > boxes[:, 3, None]
    hidden = (shared_areas(boxes, boxes) * nearer).sum(1) / areas(boxes)
    large = boxes[:, 3] - boxes[:, 1] >= 0.8 * window.object_height
    whole = is_whole(boxes, image_height, window.object_width / window.object_height)
    return np.asarray(boxes[whole & large & (hidden < 0.3)])


def examples(datasets: list[Dataset], cascade: Cascade, random: np.random.Generator) -> Pixels:
    """Each usable box as it is, and again mirrored, blurred and a little off the scan's grid."""
    found, usable = [], 0
    box_count = sum(len(image.boxes) for dataset in datasets for image in dataset.images)
    extra_copies = min(FEW_BOXES // box_count, 16)
    for dataset in datasets:
        share = MOST_EXAMPLES_A_DATASET / max(sum(len(image.boxes) for image in dataset.images), 1)
        for image in dataset.images:
            if not len(image.boxes):
                continue
            grey = _grey(image)
            boxes = _clear_boxes(image, len(grey), cascade)
            boxes = boxes[random.random(len(boxes)) < share]
            if not len(boxes):
                continue
            usable += len(boxes)
            found.append(cascade.describe(_picture(grey), boxes))
            heights = boxes[:, 3:] - boxes[:, 1:2]
            blur = random.uniform(0.1, 0.9) * np.median(heights) / cascade.window.object_height
            mirrored = cv2.GaussianBlur(cv2.flip(grey, 1), (0, 0), blur)
            unmirrored = boxes.copy()
            boxes[:, [0, 2]] = grey.shape[1] - boxes[:, [2, 0]]
            shifts = heights * np.tile(random.uniform(-0.025, 0.025, (len(boxes), 2)), 2)
            found.append(cascade.describe(_picture(mirrored), boxes + shifts))
            for copy in range(extra_copies):
                picture, places = (
                    (_picture(mirrored), boxes) if copy % 2 else (_picture(grey), unmirrored)
                )
                found.append(
                    cascade.describe(
                        picture, places + heights * random.uniform(-0.07, 0.07, places.shape)
                    )
                )
    if usable < FEWEST_EXAMPLES:
        raise InputError(
            f"the data has {usable} whole, unhidden {cascade.label!r} boxes of at least "
            f"{0.8 * cascade.window.object_height:.0f} px; training needs {FEWEST_EXAMPLES}"
        )
    return np.concatenate(found)


def _is_wrong(boxes: Boxes, image: LabelledImage) -> Array:
    centres, ignored = (boxes[:, None, :2] + boxes[:, None, 2:4]) / 2, image.ignored
    in_ignored = np.any(((centres > ignored[:, :2]) & (centres < ignored[:, 2:])).all(2), 1)
    nearest = overlaps(boxes, np.concatenate([image.boxes, ignored])).max(1, initial=0)
    return np.asarray(~in_ignored & (nearest < MISSED_OVERLAP))


def mine(
    images: list[LabelledImage],
    cascade: Cascade,
    wanted: int,
    hardest: bool,
    random: np.random.Generator,
    progress: Callable[[float], None],
) -> Pixels:
    """Windows that the cascade lets through and should not: the highest scoring, or any."""
    features, scores, count = (
        [np.zeros((0, cascade.window.feature_count), np.uint8)],
        [np.zeros(0)],
        0,
    )
    an_image = max(MOST_MINED_AN_IMAGE if hardest else 8, wanted // len(images))
    for done, index in enumerate(random.permutation(len(images))):
        image, search = (
            images[index],
            Search(cascade.window.object_height * random.uniform(0.9, 1.3), 1.25),
        )
        picture = _picture(_grey(image))
        found = cascade.detect(picture, search, suppress=False)
        order = (
            np.argsort(-found[:, 4], kind="stable") if hardest else random.permutation(len(found))
        )
        found = found[order[: 20 * an_image]]
        found = found[_is_wrong(found, image)][:an_image]
        features.append(cascade.describe(picture, found[:, :4]))
        scores.append(found[:, 4])
        count += len(found)
        progress(done / len(images))
        if count >= wanted and not hardest:
            break
    return np.concatenate(features)[np.argsort(-np.concatenate(scores), kind="stable")[:wanted]]
