"""Examples and counter-examples, described by the detector's own feature code."""

from collections.abc import Callable

import cv2
import numpy as np

from camera_daemon.arrays import Array, Pixels
from camera_daemon.training.dataset import Dataset, LabelledImage
from camera_daemon.training.windows import clear_boxes, extra_copies, is_wrong, require_enough
from camera_daemon.vision.cascade import Cascade, Search
from camera_daemon.vision.picture import SHORTEST_SIDE, Picture, new_picture

MOST_EXAMPLES_A_DATASET = 1500
MOST_MINED_AN_IMAGE = 40
MISSED_OVERLAP = 0.3


def _grey(image: LabelledImage) -> Array:
    return cv2.cvtColor(image.load(), cv2.COLOR_BGR2GRAY)


def _picture(grey: Array) -> Picture:
    height, width = grey.shape
    picture = new_picture(max(width, SHORTEST_SIDE), max(height, SHORTEST_SIDE))
    no_colour = np.full((1, 1), 128, np.uint8)
    picture.load((grey, no_colour, no_colour))
    return picture


def examples(datasets: list[Dataset], cascade: Cascade, random: np.random.Generator) -> Pixels:
    """Each usable box as it is, and again mirrored, blurred and a little off the scan's grid."""
    found, usable = [], 0
    box_count = sum(len(image.boxes) for dataset in datasets for image in dataset.images)
    aspect = cascade.window.object_width / cascade.window.object_height
    least_height = 0.8 * cascade.window.object_height
    for dataset in datasets:
        share = MOST_EXAMPLES_A_DATASET / max(sum(len(image.boxes) for image in dataset.images), 1)
        for image in dataset.images:
            if not len(image.boxes):
                continue
            grey = _grey(image)
            boxes = clear_boxes(image.boxes, len(grey), aspect, least_height)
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
            for copy in range(extra_copies(box_count)):
                picture, places = (
                    (_picture(mirrored), boxes) if copy % 2 else (_picture(grey), unmirrored)
                )
                found.append(
                    cascade.describe(
                        picture, places + heights * random.uniform(-0.07, 0.07, places.shape)
                    )
                )
    require_enough(usable, cascade.label, least_height)
    return np.concatenate(found)


def mine(
    images: list[LabelledImage],
    cascade: Cascade,
    wanted: int,
    hardest: bool,
    random: np.random.Generator,
    progress: Callable[[float], None],
) -> Pixels:
    """Windows that the cascade lets through and should not: the highest scoring, or any."""
    features = [np.zeros((0, cascade.window.feature_count), np.uint8)]
    scores = [np.zeros(0)]
    count = 0
    an_image = max(MOST_MINED_AN_IMAGE if hardest else 8, wanted // len(images))
    for done, index in enumerate(random.permutation(len(images))):
        image = images[index]
        search = Search(cascade.window.object_height * random.uniform(0.9, 1.3), 1.25)
        picture = _picture(_grey(image))
        found = cascade.detect(picture, search, suppress=False)
        order = (
            np.argsort(-found[:, 4], kind="stable") if hardest else random.permutation(len(found))
        )
        found = found[order[: 20 * an_image]]
        found = found[is_wrong(found, image, MISSED_OVERLAP)][:an_image]
        features.append(cascade.describe(picture, found[:, :4]))
        scores.append(found[:, 4])
        count += len(found)
        progress(done / len(images))
        if count >= wanted and not hardest:
            break
    return np.concatenate(features)[np.argsort(-np.concatenate(scores), kind="stable")[:wanted]]
