"""`camera-daemon detect`."""

import argparse
from pathlib import Path

import msgspec

from camera_daemon.cli.parsing import config_from, progress_bar
from camera_daemon.evaluation.coco import Coco, Result, decode, locate
from camera_daemon.files import refuse_overwriting, replacing
from camera_daemon.stills import StillDetector
from camera_daemon.training.dataset import read_image
from camera_daemon.types import InputError
from camera_daemon.vision.still import frame_of

ENDINGS = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm")


def _stills(path: Path, label: str) -> tuple[list[tuple[int | str, str, Path]], int]:
    """The id, name and file of each image, and the label's category."""
    if (labels := path / "annotations.json").is_file():
        coco = decode(labels, Coco)
        ids = (each.id for each in coco.categories if each.name.casefold() == label.casefold())
        listed = [(each.id, each.file_name, locate(labels, each.file_name)) for each in coco.images]
        return listed, next(ids, 1)
    path.stat()  # names the cause if it is missing
    files = [path]
    if path.is_dir():
        visible = (file for file in path.iterdir() if not file.name.startswith("."))
        files = sorted(file for file in visible if file.suffix.lower() in ENDINGS)
    return [
        (number, file.name.encode(errors="replace").decode(), file)
        for number, file in enumerate(files, 1)
    ], 1


def run(arguments: argparse.Namespace) -> None:
    config = config_from(arguments)
    detector = StillDetector(config)
    stills, category = _stills(arguments.images, detector.label)
    if not stills:
        raise InputError(f"{arguments.images}: holds no images")
    inputs = [arguments.config, config.detector.model, arguments.images / "annotations.json"]
    refuse_overwriting(arguments.out, [*inputs, *(file for *_, file in stills)])
    with replacing(arguments.out) as draft, progress_bar() as bar:
        results = []
        for image_id, name, file in bar.track(stills, description="detecting"):
            found = detector.detect(frame_of(read_image(file)))
            found[:, 2:4] -= found[:, :2]
            results += [
                Result(
                    image_id=image_id, file_name=name, category_id=category, bbox=box, score=score
                )
                for box, score in zip(
                    found[:, :4].round(2).tolist(), found[:, 4].tolist(), strict=True
                )
            ]
        draft.write_bytes(msgspec.json.encode(results) + b"\n")
