"""Reads a COCO annotation file."""

from collections import defaultdict
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from camera_daemon.arrays import Boxes
from camera_daemon.boxes import from_corner_and_size
from camera_daemon.files import read_text
from camera_daemon.training.dataset import Dataset, LabelledImage, read_image
from camera_daemon.types import LONGEST_SIDE, InputError

MOST_BYTES = 1 << 30


class _Image(msgspec.Struct):
    id: int | str
    file_name: str
    width: float = LONGEST_SIDE
    height: float = LONGEST_SIDE
    mask_file: str | None = None
    background_file: str | None = None


class _Annotation(msgspec.Struct):
    image_id: int | str
    category_id: int
    bbox: tuple[float, float, float, float]
    iscrowd: int | bool = 0
    mask_value: int = 0


class _Category(msgspec.Struct):
    id: int
    name: str


class _Coco(msgspec.Struct):
    images: list[_Image]
    annotations: list[_Annotation] = []
    categories: list[_Category] = []


def _corners(annotations: list[_Annotation]) -> Boxes:
    return from_corner_and_size(
        np.array([annotation.bbox for annotation in annotations]).reshape(-1, 4)
    )


def _locate(path: Path, name: str) -> Path:
    for folder in (path.parent / "images", path.parent):
        if (folder / name).is_file():
            return folder / name
    raise InputError(f"{path}: the image {name!r} is neither beside it nor in images/")


def _labelled(path: Path, image: _Image, annotations: list[_Annotation]) -> LabelledImage:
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
        partial(read_image, _locate(path, image.file_name)),
        _corners(boxes),
        _corners([annotation for annotation in annotations if annotation.iscrowd]),
        _locate(path, image.mask_file) if image.mask_file else None,
        [annotation.mask_value for annotation in boxes],
        _locate(path, image.background_file) if image.background_file else None,
    )


def read_coco(path: Path, label: str | None) -> Dataset:
    """Without a label, the file's boxes must all have the same one."""
    try:
        coco = msgspec.json.decode(read_text(path, MOST_BYTES), type=_Coco, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: not a COCO file: {error}") from None
    names = {category.id: category.name for category in coco.categories}
    image_ids = {str(image.id) for image in coco.images}
    for annotation in coco.annotations:
        if annotation.category_id not in names or str(annotation.image_id) not in image_ids:
            raise InputError(
                f"{path}: category {annotation.category_id} or "
                f"image {annotation.image_id!r} is not listed"
            )
    used = sorted({names[annotation.category_id] for annotation in coco.annotations})
    if label is None and len(used) > 1:
        raise InputError(f"{path}: has the labels {', '.join(used)}; choose one with --label")
    label = label or next(iter(used), None)
    found = defaultdict(list)
    for annotation in coco.annotations:
        if label and names[annotation.category_id].casefold() == label.casefold():
            found[str(annotation.image_id)].append(annotation)
    return Dataset(label, [_labelled(path, image, found[str(image.id)]) for image in coco.images])
