"""COCO files: labelled images, and a detector's results."""

from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from camera_daemon.arrays import Boxes
from camera_daemon.boxes import from_corner_and_size
from camera_daemon.files import read_text
from camera_daemon.types import LONGEST_SIDE, InputError

MOST_BYTES = 1 << 30
Content = TypeVar("Content")


class Image(msgspec.Struct):
    id: int | str
    file_name: str
    width: float = LONGEST_SIDE
    height: float = LONGEST_SIDE
    mask_file: str | None = None
    background_file: str | None = None


class Annotation(msgspec.Struct):
    image_id: int | str
    category_id: int
    bbox: tuple[float, float, float, float]
    iscrowd: int | bool = 0
    mask_value: int = 0


class Category(msgspec.Struct):
    id: int
    name: str


class Coco(msgspec.Struct):
    images: list[Image]
    annotations: list[Annotation] = []
    categories: list[Category] = []


class Result(msgspec.Struct, kw_only=True):
    image_id: int | str | None = None
    file_name: str | None = None
    category_id: int = 1
    bbox: tuple[float, float, float, float]
    score: float


def corners(items: list[Annotation] | list[Result]) -> Boxes:
    return from_corner_and_size(np.array([item.bbox for item in items]).reshape(-1, 4))


def decode(path: Path, kind: type[Content], name: str = "a COCO file") -> Content:
    try:
        return msgspec.json.decode(read_text(path, MOST_BYTES), type=kind, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: not {name}: {error}") from None


def locate(path: Path, name: str) -> Path:
    for folder in (path.parent / "images", path.parent):
        if (folder / name).is_file():
            return folder / name
    raise InputError(f"{path}: the image {name!r} is neither beside it nor in images/")


def read_labels(
    path: Path, label: str | None
) -> tuple[str | None, list[tuple[Image, list[Annotation]]]]:
    """The label, and each image with its boxes of it. Without one, all boxes must have the same."""
    coco = decode(path, Coco)
    names = {category.id: category.name.strip() for category in coco.categories}
    found: dict[str, list[Annotation]] = {str(image.id): [] for image in coco.images}
    for annotation in coco.annotations:
        if annotation.category_id not in names or str(annotation.image_id) not in found:
            raise InputError(
                f"{path}: category {annotation.category_id} or "
                f"image {annotation.image_id!r} is not listed"
            )
    used = sorted({names[annotation.category_id] for annotation in coco.annotations})
    if label is None and len(used) > 1:
        raise InputError(f"{path}: has the labels {', '.join(used)}; choose one with --label")
    label = label or next(iter(used), None)
    for annotation in coco.annotations:
        if label and names[annotation.category_id].casefold() == label.casefold():
            found[str(annotation.image_id)].append(annotation)
    return label, [(image, found[str(image.id)]) for image in coco.images]
