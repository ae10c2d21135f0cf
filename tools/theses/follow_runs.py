"""Dulai's table 5.1: the share of frames that `follow` misses, from true first boxes."""

import csv
import itertools
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median

import numpy as np

from camera_daemon.arrays import Boxes, Frame
from camera_daemon.boxes import overlaps
from camera_daemon.evaluation.truth import read_truth
from camera_daemon.sources.opening import open_source
from camera_daemon.vision.follower import Follower
from tools.tables import table

SCALES = ("adaptive", "fixed", "printed")


def follow(frames: list[Frame], truth: Boxes, scale: str) -> dict[str, float]:
    """Every frame after a loss is a miss."""
    size = np.tile(frames[0].size, 2)
    follower = Follower(frames[0], tuple((truth[0] / size).tolist()), scale)
    start = time.thread_time()
    steps = map(follower.step, frames[1:])
    boxes = np.array([truth[0] / size, *itertools.takewhile(bool, steps)]) * size
    seconds = time.thread_time() - start
    overlap = np.append(overlaps(boxes, truth).diagonal(), np.zeros(len(truth) - len(boxes)))
    heights = [box[3] - box[1] for box in (boxes[-1], truth[len(boxes) - 1])]
    return {
        "missed": 100 * float((overlap < 0.5).mean()),
        "overlap": float(overlap.mean()),
        "height": heights[0] / heights[1],
        "ms": 1000 * seconds / len(boxes),
    }


def follow_table(runs: Path, footage: Path) -> None:
    results = defaultdict(list)
    missed: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    rows = csv.DictReader(runs.read_text().splitlines())
    for sequence, own in itertools.groupby(rows, lambda row: row["sequence"]):
        truth = read_truth(footage / sequence / "gt.txt")
        frames = list(open_source(str(footage / sequence / "video.mp4")).frames())
        for run, scale in itertools.product(own, SCALES):
            first, last = int(run["first_frame"]), int(run["last_frame"])
            wanted = (
                (truth.ids == int(run["id"])) & (truth.frames >= first) & (truth.frames <= last)
            )
            boxes = truth.boxes[wanted] - 1  # its pixels count from 1
            results[scale].append(follow(frames[first - 1 : last], boxes, scale))
            missed[sequence][scale].append(results[scale][-1]["missed"])
    lines = [
        [
            scale,
            fmean(run["missed"] for run in own),
            *(fmean(shares[scale]) for shares in missed.values()),
            f"{fmean(run['overlap'] for run in own):.2f}",
            f"{median(run['height'] for run in own):.2f}",
            f"{fmean(run['ms'] for run in own):.3f}",
        ]
        for scale, own in results.items()
    ]
    heads = [
        "Scale",
        "Missed, %",
        *missed,
        "Mean IoU",
        "Last height over true, median",
        "ms a frame",
    ]
    table(f"`follow` on {len(results['fixed'])} runs (Dulai's table 5.1)", heads, lines)
