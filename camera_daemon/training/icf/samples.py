"""Examples and counter-examples, described by the detector's own channel code."""

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from camera_daemon.arrays import Array, Pixels
from camera_daemon.training.dataset import LabelledImage
from camera_daemon.training.windows import clear_boxes, is_wrong, require_enough
from camera_daemon.vision.icf import Icf
from camera_daemon.vision.still import picture_of

LEAST_HEIGHT = 0.6  # of the model's: a box that is enlarged more is mostly blur
JITTER = 0.025  # of the height: about half a step of the scan, in place and in scale
STRIDE = 1.2  # boxes are more often wider than usual than narrower
MISSED_OVERLAP = 0.4
MOST_AN_IMAGE = 10


class Examples(NamedTuple):
    cells: Pixels
    thumbnails: Pixels
    """One pixel a cell, in BGR."""


def _relit(bgr: Pixels, scale: float, random: np.random.Generator) -> Pixels:
    """Darker or lighter, with a tint, and perhaps blurred. `scale`: its size over the model's."""
    gammas = np.exp(random.uniform(-0.4, 0.5) + random.normal(0, 0.06, 3))
    table = np.rint(255 * np.linspace(0, 1, 256)[:, None, None] ** gammas).astype(np.uint8)
    relit, blur = cv2.LUT(bgr, table), scale * random.uniform(-0.9, 0.9)
    return np.asarray(cv2.GaussianBlur(relit, (0, 0), blur) if blur > 0.3 else relit, np.uint8)


def _thumbnail(bgr: Pixels, box: Array, icf: Icf) -> Array:
    (left, top, right, bottom), window = box, icf.model.window
    cell = icf.model.channels.shrink * (bottom - top) / window.object_height
    size = [math.ceil(cell * cells) for cells in window[:2]]
    cut = cv2.getRectSubPix(bgr, size, ((left + right - 1) / 2, (top + bottom - 1) / 2))
    return cv2.resize(cut, window[:2])


def examples(
    images: list[LabelledImage], icf: Icf, copies: int, random: np.random.Generator
) -> Examples:
    """Each usable box and its mirror image, and `copies` more: a little off, in other light."""
    window, cells, thumbnails, usable = icf.model.window, [], [], 0
    least_height = LEAST_HEIGHT * window.object_height
    aspect = STRIDE * window.object_width / window.object_height
    for image in (image for image in images if len(image.boxes)):
        bgr = image.load()
        boxes = clear_boxes(image.boxes, len(bgr), aspect, least_height)
        usable += len(boxes)
        heights = boxes[:, 3:] - boxes[:, 1:2]
        for copy in range(2 + copies if len(boxes) else 0):
            pixels, places = bgr, boxes.copy()
            if copy >= 2:
                pixels = _relit(bgr, heights.min() / window.object_height, random)
                places += heights * random.uniform(-JITTER, JITTER, places.shape)
            cells.append(icf.describe(picture_of(pixels), places))
            thumbnails += [_thumbnail(pixels, box, icf) for box in places]
            bgr = np.asarray(cv2.flip(bgr, 1), np.uint8)
            boxes[:, [0, 2]] = bgr.shape[1] - boxes[:, [2, 0]]
    require_enough(usable, icf.model.label, least_height)
    return Examples(np.concatenate(cells), np.array(thumbnails))


def _smallest(image: LabelledImage, model_height: float) -> float:
    """Small enough to meet the parts of an object, which are easily taken for a whole one."""
    if not len(image.boxes):
        return 0.8 * model_height
    part = 0.4 * (image.boxes[:, 3] - image.boxes[:, 1]).max()
    return float(np.clip(part, 0.5 * model_height, 0.8 * model_height))


def _spread_out(boxes: Array) -> Array:
    """The first of each group of neighbours, which would all teach the same."""
    sizes = np.rint(2 * np.log2(boxes[:, 3:] - boxes[:, 1:2]))
    places = np.rint((boxes[:, :2] + boxes[:, 2:]) * (4, 2) / 2 ** (sizes / 2))
    return boxes[np.sort(np.unique(np.hstack([sizes, places]), True, axis=0)[1])]


def _anywhere(
    icf: Icf, levels: Array, width: int, height: int, random: np.random.Generator
) -> Array:
    """Boxes as a scan would meet them: mostly small."""
    heights, window = levels[:, 0], icf.model.window
    if not len(heights):
        return np.zeros((0, 4))
    heights = random.choice(heights, 500, p=heights**-2 / (heights**-2).sum())
    sizes = heights[:, None] * (window.object_width / window.object_height, 1)
    corners = random.random(sizes.shape) * ((width, height) - sizes)
    return np.hstack([corners, corners + sizes])


def mine(
    images: list[LabelledImage],
    icf: Icf,
    wanted: int,
    random: np.random.Generator,
    progress: Callable[[float], None],
) -> Pixels:
    """Windows that the detector accepts and should not; any background if it has no classifier."""
    found, count = [], 0
    an_image = max(MOST_AN_IMAGE if icf.model.classifiers else 5, -(-wanted // len(images)))
    for done, index in enumerate(random.permutation(len(images)), 1):
        image, model_height = images[index], icf.model.window.object_height
        picture = picture_of(image.load())
        levels = icf.levels(picture, _smallest(image, model_height) * random.uniform(1, 1.1))
        if icf.model.classifiers:
            boxes = icf.detect(picture, levels, suppress=False)[:, :4]
            boxes = boxes[random.permutation(len(boxes))[: 100 * an_image]]
        else:
            boxes = _anywhere(icf, levels, picture.width, picture.height, random)
        boxes = _spread_out(boxes[is_wrong(boxes, image, MISSED_OVERLAP)])
        boxes = boxes[: min(an_image, wanted - count)]
        found.append(icf.describe(picture, boxes))
        count += len(boxes)
        progress(max(done / len(images), count / wanted))
        if count == wanted:
            break
    return np.concatenate(found)
