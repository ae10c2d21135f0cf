"""Labelled images, and what can be told from their boxes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from camera_daemon.arrays import Array, Boxes, Pixels
from camera_daemon.types import LONGEST_SIDE, InputError


@dataclass(frozen=True, eq=False)
class LabelledImage:
    load: Callable[[], Pixels]
    """Returns the image in BGR."""
    boxes: Boxes
    ignored: Boxes
    """Regions that are neither example nor counter-example."""
    mask_file: Path | None = None
    mask_values: list[int] = field(default_factory=list)
    background_file: Path | None = None


@dataclass(frozen=True)
class Dataset:
    label: str | None
    """None if it shows only background."""
    images: list[LabelledImage]


def read_image(path: Path, flags: int = cv2.IMREAD_COLOR) -> Pixels:
    image = cv2.imread(str(path), flags)
    if image is None:
        raise InputError(f"{path}: not a readable image")
    if max(image.shape[:2]) > LONGEST_SIDE:
        raise InputError(f"{path}: over {LONGEST_SIDE} px a side")
    return np.asarray(image, np.uint8)


def common_label(datasets: list[Dataset]) -> str:
    labels = sorted({dataset.label for dataset in datasets if dataset.label})
    if not any(len(image.boxes) for dataset in datasets for image in dataset.images):
        raise InputError("the data has no boxes to learn from")
    if len(labels) > 1:
        raise InputError(f"the data has the labels {', '.join(labels)}; choose one with --label")
    return labels[0]


def typical_aspect(datasets: list[Dataset]) -> float:
    """Median width over height of the labelled boxes."""
    boxes = np.concatenate([image.boxes for dataset in datasets for image in dataset.images])
    return float(np.median((boxes[:, 2] - boxes[:, 0]) / (boxes[:, 3] - boxes[:, 1])))


def is_whole(boxes: Boxes, image_height: int, aspect: float) -> Array:
    """False for what is likely cut off, seated or hidden: its box says little of its size."""
    ratio = (boxes[:, 2] - boxes[:, 0]) / (boxes[:, 3] - boxes[:, 1]) / aspect
    ends_at_edge = abs(boxes[:, 3] - image_height) < 2
    return np.asarray((ratio > 0.5) & (ratio < np.where(ends_at_edge, 1.0, 1.55)))
