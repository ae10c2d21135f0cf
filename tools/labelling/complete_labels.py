"""Complete the boxes of the training images with teacher detectors, and write COCO folders.

    BENCH_ENV/bin/python -m tools.labelling.complete_labels SHARED OUT

BENCH_ENV is made by SHARED/bench/setup. Boxes added here are model-labelled. Where the teachers are
unsure, or a marked head has no box, an `iscrowd` region tells the trainers to look away.
"""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Record = dict[str, Any]

SURE, UNSURE = 0.55, 0.15
COMPLETE = ("voc2007", "coco", "inria-empty", "rooms-empty", "camvid-empty")
INCOMPLETE = ("inria", "pennfudan", "hazy", "tud-motion-pairs")
UNBOXED = ("shanghaitech-b", "assorted-scenes")
VIDEOS = {"MOT16-11": 5, "MOT20-01": 6}  # every Nth frame
MOVING_CAMERAS = ("MOT16-11", "otb", "uav123", "ucy", "vifb", "pavis", "llvip-site3")
FEWEST_FRAMES_FOR_BACKGROUND = 10
# These show the street of TUD-Stadtmitte, which is scored on, from other viewpoints.
LEFT_OUT = {
    "tud-motion-pairs": {f"{number:06}.jpg" for number in (*range(400, 490), *range(560, 567))}
}


def overlaps(box: Array, others: Array) -> Array:
    """IoU of one box with many, all as left, top, right, bottom."""
    shared = (np.minimum(box[2:4], others[:, 2:4]) - np.maximum(box[:2], others[:, :2])).clip(0)
    areas = (others[:, 2:4] - others[:, :2]).prod(1) + (box[2:4] - box[:2]).prod()
    return np.asarray(shared.prod(1) / (areas - shared.prod(1)))


class Teachers:
    """Two detectors, one of them also mirrored; a box's score is their mean."""

    def __init__(self, load: Callable[[str], Callable[[Array], Any]]) -> None:
        square, wide = load("person-detection-0202"), load("person-detection-retail-0013")
        self.passes = [(square, False), (square, True), (wide, False)]

    def __call__(self, image: Array) -> Array:
        found = []
        for number, (detect, mirrored) in enumerate(self.passes):
            result = detect(cv2.flip(image, 1) if mirrored else image)
            boxes = result.xyxy
            if mirrored:
                boxes[:, [0, 2]] = image.shape[1] - boxes[:, [2, 0]]
            found.append(np.column_stack([boxes, result.confidence, np.full(len(boxes), number)]))
        rest = np.concatenate(found)
        rest = rest[np.argsort(-rest[:, 4])]
        merged = []
        while len(rest):
            near = overlaps(rest[0], rest) > 0.55
            group, rest = rest[near], rest[~near]
            group = group[np.unique(group[:, 5], return_index=True)[1]]
            box = np.average(group[:, :4], 0, group[:, 4])
            merged.append([*box, group[:, 4].sum() / len(self.passes)])
        return np.array(merged).reshape(-1, 5)


def annotation(corners: Array, ignored: bool) -> Record:
    left, top, right, bottom = (round(float(value), 1) for value in corners[:4])
    return {"bbox": [left, top, right - left, bottom - top], "iscrowd": int(ignored)}


def missing_boxes(known: list[Record], found: Array) -> list[Record]:
    corners = np.array([box["bbox"] for box in known]).reshape(-1, 4)
    corners[:, 2:] += corners[:, :2]
    return [
        annotation(box, ignored=box[4] < SURE)
        for box in found
        if box[4] >= UNSURE and overlaps(box, corners).max(initial=0) < 0.35
    ]


def around_unboxed_heads(heads: list[list[int]], found: Array) -> list[Record]:
    sure = found[found[:, 4] >= SURE]
    heights = sure[:, 3] - sure[:, 1]
    regions = []
    for x, y in heads:
        on_top = (sure[:, 0] < x) & (x < sure[:, 2]) & (abs(y - sure[:, 1]) < 0.22 * heights)
        if not on_top.any():
            height = np.median(heights[np.argsort(abs(sure[:, 1] - y))[:5]]) if len(sure) else 90
            corners = np.array([x, y, x, y]) + height * np.array([-0.17, 0.1, 0.17, 0.7])
            regions.append(annotation(corners, ignored=True))
    return regions


def from_coco(source: Path, teachers: Teachers | None) -> Iterator[tuple[Record, list[Record]]]:
    coco = json.loads((source / "annotations.json").read_text())
    known = defaultdict(list)
    for box in coco["annotations"]:
        known[box["image_id"]].append({"bbox": box["bbox"], "iscrowd": box["iscrowd"]})
    for image in coco["images"]:
        if image["file_name"] in LEFT_OUT.get(source.name, ()):
            continue
        path, boxes = source / "images" / image["file_name"], known[image["id"]]
        if teachers:
            boxes += missing_boxes(boxes, teachers(np.asarray(cv2.imread(str(path)))))
        yield {"file_name": str(path)}, boxes


def from_heads(source: Path, teachers: Teachers) -> Iterator[tuple[Record, list[Record]]]:
    for name, heads in sorted(json.loads((source / "heads.json").read_text()).items()):
        path = source / "images" / name
        found = teachers(np.asarray(cv2.imread(str(path))))
        yield (
            {"file_name": str(path)},
            missing_boxes([], found) + around_unboxed_heads(heads, found),
        )


def from_video(source: Path, out: Path, step: int) -> Iterator[tuple[Record, list[Record]]]:
    truth = np.loadtxt(source / "gt.txt", delimiter=",")
    truth = truth[np.isin(truth[:, 7], (1, 2, 7, 8, 12, 13))]
    truth[:, 2:4] -= 1
    truth[:, 4:6] += truth[:, 2:4]
    with av.open(source / "video.mp4") as video:
        for index, frame in enumerate(video.decode(video=0)):
            if index % step == 0:
                path = out / f"{source.name}-{index:06}.png"
                cv2.imwrite(str(path), frame.to_ndarray(format="bgr24"))
                rows = truth[truth[:, 0] == index + 1]
                boxes = [annotation(row[2:6], ignored=not row[6] or row[8] < 0.25) for row in rows]
                yield {"file_name": str(path)}, boxes


def add_backgrounds(images: list[Record], out: Path) -> None:
    """The median of a fixed camera's frames is its empty scene."""
    scenes = defaultdict(list)
    for image in images:
        scenes[Path(image["file_name"]).name.rpartition("-")[0]].append(image)
    for scene, frames in scenes.items():
        if (
            scene
            and len(frames) >= FEWEST_FRAMES_FOR_BACKGROUND
            and not scene.startswith(MOVING_CAMERAS)
        ):
            path = out / f"{scene}-background.png"
            median = np.median(np.array([cv2.imread(frame["file_name"]) for frame in frames]), 0)
            cv2.imwrite(str(path), median.astype(np.uint8))
            for frame in frames:
                frame["background_file"] = str(path)


def write(items: list[tuple[Record, list[Record]]], out: Path) -> None:
    images = [image | {"id": number} for number, (image, _) in enumerate(items)]
    boxes = [
        box | {"image_id": number, "category_id": 1}
        for number, (_, found) in enumerate(items)
        for box in found
    ]
    if out.name == "assorted-scenes" or out.name in VIDEOS:
        add_backgrounds(images, out)
    coco = {"categories": [{"id": 1, "name": "person"}], "images": images, "annotations": boxes}
    (out / "annotations.json").write_text(json.dumps(coco))
    ignored = sum(box["iscrowd"] for box in boxes)
    print(f"{out.name}: {len(images)} images, {len(boxes) - ignored} boxes, {ignored} ignored")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    sys.path.insert(0, str(arguments.shared / "bench"))
    from peer import load_detector

    teachers = Teachers(load_detector)
    for name in (*COMPLETE, *VIDEOS, *INCOMPLETE, *UNBOXED):
        source = (arguments.shared / "data/train" / name).resolve()
        out = (arguments.out / name).resolve()
        if (out / "annotations.json").exists():
            continue
        out.mkdir(parents=True, exist_ok=True)
        if name in VIDEOS:
            items = from_video(source, out, VIDEOS[name])
        elif name in UNBOXED:
            items = from_heads(source, teachers)
        else:
            items = from_coco(source, teachers if name in INCOMPLETE else None)
        write(list(items), out)


if __name__ == "__main__":
    main()
