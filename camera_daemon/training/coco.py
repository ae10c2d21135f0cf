"""Reads a COCO annotation file for training."""

from functools import partial
from pathlib import Path

from camera_daemon.evaluation.coco import Annotation, Image, corners, locate, read_labels
from camera_daemon.training.dataset import Dataset, LabelledImage, read_image
from camera_daemon.types import LONGEST_SIDE, InputError


def _labelled(path: Path, image: Image, annotations: list[Annotation]) -> LabelledImage:
    for annotation in annotations:
        left, top, width, height = annotation.bbox
        in_image = -width < left < image.width and -height < top < image.height
        placed = in_image or annotation.iscrowd  # a region to ignore does no harm outside
        if not (placed and 0 < min(width, height) <= max(width, height) < 2 * LONGEST_SIDE):
            raise InputError(
                f"{path}: the box {list(annotation.bbox)} has no area in {image.file_name!r}"
            )
    boxes = [annotation for annotation in annotations if not annotation.iscrowd]
    return LabelledImage(
        partial(read_image, locate(path, image.file_name)),
        corners(boxes),
        corners([annotation for annotation in annotations if annotation.iscrowd]),
        locate(path, image.mask_file) if image.mask_file else None,
        [annotation.mask_value for annotation in boxes],
        locate(path, image.background_file) if image.background_file else None,
    )


def read_coco(path: Path, label: str | None) -> Dataset:
    """Without a label, the file's boxes must all have the same one."""
    label, images = read_labels(path, label)
    return Dataset(label, [_labelled(path, *image) for image in images])
