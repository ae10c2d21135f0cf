"""Reads a MOTChallenge sequence: `gt/gt.txt` with `img1/`, or `gt.txt` with one video."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from camera_daemon.arrays import Array, Pixels
from camera_daemon.boxes import areas
from camera_daemon.evaluation.truth import read_truth
from camera_daemon.sources.video import Video
from camera_daemon.training.dataset import Dataset, LabelledImage, read_image
from camera_daemon.types import InputError
from camera_daemon.vision.still import image_of

FRAME_STEP = 5  # neighbouring frames teach the same
LEAST_VISIBLE = 0.25
VIDEO_ENDINGS = (".mp4", ".mkv", ".avi", ".mov", ".webm")


def _unpack(packed: Array) -> Pixels:
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR), np.uint8)


def _frames(folder: Path) -> Iterator[tuple[int, Callable[[], Pixels]]]:
    stills = sorted(
        (int(path.stem), path) for path in folder.glob("img1/*") if path.stem.isdecimal()
    )
    videos = [path for path in folder.iterdir() if path.suffix.lower() in VIDEO_ENDINGS]
    if stills:
        yield from ((number, partial(read_image, path)) for number, path in stills[::FRAME_STEP])
    elif len(videos) == 1:
        for index, frame in enumerate(Video(videos[0]).frames()):
            if index % FRAME_STEP == 0:
                yield (
                    index + 1,
                    partial(_unpack, cv2.imencode(".jpg", image_of(frame))[1]),
                )
    else:
        raise InputError(f"{folder}: needs numbered frames in img1/, or exactly one video")


def read_motchallenge(folder: Path, truth_file: Path, label: str | None) -> Dataset:
    truth, images = read_truth(truth_file), []
    for number, load in _frames(folder):
        if number <= truth.frames[-1]:
            rows = truth.at(number)
            boxes, visible = truth.boxes[rows] - 1, truth.visible[rows]
            usable = (
                truth.considered[rows]
                & ((visible >= LEAST_VISIBLE) | (visible < 0))
                & (areas(boxes) > 0)
            )
            images.append(LabelledImage(load, boxes[usable], boxes[~usable]))
    return Dataset(label or "person", images)
