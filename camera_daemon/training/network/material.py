"""The training images, prepared so that views at any scale are quick to cut."""

from dataclasses import dataclass

import cv2
import numpy as np

from camera_daemon.arrays import Array, Boxes, Pixels
from camera_daemon.training.dataset import (
    Dataset,
    LabelledImage,
    is_whole,
    read_image,
    typical_aspect,
)

OUTSIDE = (128, 128, 128, 0)
SMALLEST_EXAMPLE = 30
SMALLEST_CUTOUT = 60


def _octaves(image: Array) -> list[Array]:
    octaves = [image]
    while min(octaves[-1].shape[:2]) >= 32:
        last = octaves[-1]
        even = last[: last.shape[0] // 2 * 2, : last.shape[1] // 2 * 2]
        octaves.append(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return octaves


def warp(
    octaves: list[Array], transform: Array, size: int, outside: tuple[int, ...] = OUTSIDE
) -> Array:
    """Sample as the detector does: bilinearly, from the octave that shrinks by less than two."""
    octave = min(max(int(-np.log2(abs(transform[1, 1]))), 0), len(octaves) - 1)
    linear = transform[:, :2] * 2**octave
    between_centres = np.column_stack([linear, transform[:, 2] + linear.sum(1) / 2 - 0.5])
    return cv2.warpAffine(octaves[octave], between_centres, (size, size), borderValue=outside)


def _yuv(image: Pixels) -> Array:
    return cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb)[..., [0, 2, 1]]


def _draw_oval(mask: Array, box: Array) -> None:
    centre, size = (box[:2] + box[2:]) / 2, box[2:] - box[:2]
    cv2.ellipse(mask, (tuple(centre), (0.8 * size[0], size[1]), 0), 255, -1)


@dataclass(frozen=True, eq=False)
class Photo:
    octaves: list[Array]
    """Y, U, V and the silhouettes of everything labelled."""
    background: list[Array] | None
    boxes: Boxes
    whole: Array
    ignored: Boxes


@dataclass(frozen=True, eq=False)
class Cutout:
    octaves: list[Array]
    box: Array


def _cutouts(pixels: Array, owners: Array, image: LabelledImage, whole: Array) -> list[Cutout]:
    everyone = np.concatenate([image.boxes, image.ignored])
    cutouts = []
    for box, value, usable in zip(image.boxes, image.mask_values, whole, strict=True):
        shared = (
            (np.minimum(box[2:], everyone[:, 2:]) - np.maximum(box[:2], everyone[:, :2]))
            .clip(0)
            .prod(1)
        )
        in_front = everyone[:, 3] > box[3] - 0.05 * (box[3] - box[1])
        clear = shared[in_front].sum() < 1.08 * (box[2:] - box[:2]).prod()
        left, top, right, bottom = np.rint(box + np.array([-3, -3, 3, 3])).astype(int)
        inside = left >= 0 and top >= 0 and right <= owners.shape[1] and bottom <= owners.shape[0]
        if usable and clear and inside and bottom - top >= SMALLEST_CUTOUT:
            mask = owners[top:bottom, left:right] == value
            if mask.any(1).mean() > 0.85:
                patch = np.dstack([pixels[top:bottom, left:right], mask * np.uint8(255)])
                cutouts.append(Cutout(_octaves(patch), box - [left, top, left, top]))
    return cutouts


class Material:
    """Photos, and the examples and cut-outs of each data set."""

    def __init__(self, datasets: list[Dataset]) -> None:
        self.aspect = typical_aspect(datasets)
        self.photos: list[Photo] = []
        self.examples: list[list[tuple[int, Array]]] = []
        self.cutouts: list[list[Cutout]] = []
        for dataset in datasets:
            self.examples.append([])
            self.cutouts.append([])
            for image in dataset.images:
                self._add(image)
        self.empty = [photo for photo in self.photos if not len(photo.boxes) + len(photo.ignored)]

    def _add(self, image: LabelledImage) -> None:
        pixels = _yuv(image.load())
        whole = is_whole(image.boxes, len(pixels), self.aspect)
        silhouettes = np.zeros(pixels.shape[:2], np.uint8)
        for box in image.ignored if image.mask_file else (*image.ignored, *image.boxes):
            _draw_oval(silhouettes, box)
        if image.mask_file:
            owners = read_image(image.mask_file, cv2.IMREAD_GRAYSCALE)
            silhouettes[owners > 0] = 255
            self.cutouts[-1] += _cutouts(pixels, owners, image, whole)
        background = None
        if image.background_file:
            background = _octaves(np.ascontiguousarray(_yuv(read_image(image.background_file))))
        large = image.boxes[:, 3] - image.boxes[:, 1] >= SMALLEST_EXAMPLE
        self.examples[-1] += [(len(self.photos), box) for box in image.boxes[whole & large]]
        octaves = _octaves(np.ascontiguousarray(np.dstack([pixels, silhouettes])))
        self.photos.append(Photo(octaves, background, image.boxes, whole, image.ignored))
