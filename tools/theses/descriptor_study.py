"""Loibner's table 4.1, and our binary descriptors beside OpenCV contrib's on the same samples."""

import subprocess
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np

from camera_daemon.arrays import Array, Boxes
from camera_daemon.evaluation import descriptors as study
from camera_daemon.evaluation.truth import read_truth
from camera_daemon.sources.opening import open_source
from camera_daemon.vision.appearance import DESCRIPTORS
from camera_daemon.vision.descriptors.descriptor import Descriptor
from camera_daemon.vision.picture import Picture
from tools.tables import table

SAMPLES, MARGIN = 1000, 48
BODIES = (40, 96), (64, 154)  # OpenCV's patterns have sizes of their own, so it gets two tries


def _cut(body: Array, picture: Picture, boxes: Boxes) -> Array:
    patches = []
    for box in boxes:
        octave = max(int(np.log2((box[2] - box[0]) / body[0])), 0)
        corner, step = box[:2] / 2**octave, (box[2:] - box[:2]) / body / 2**octave
        patches.append(
            cv2.warpAffine(
                picture.luma(octave),
                np.column_stack([np.diag(step), corner + (0.5 - MARGIN) * step - 0.5]),
                (body + 2 * MARGIN).tolist(),
                flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                borderMode=cv2.BORDER_REPLICATE,
            )
        )
    return np.array(patches)


def _by_opencv(environment: Path, patches: Array) -> dict[str, Array]:
    script = Path(__file__).with_name("opencv_descriptors.py")
    with tempfile.TemporaryDirectory() as folder:
        given, made = Path(folder) / "patches.npy", Path(folder) / "rows.npz"
        np.save(given, patches)
        subprocess.run([environment / "bin/python", script, given, str(MARGIN), made], check=True)
        return dict(np.load(made))


def descriptor_tables(sequences: list[Path], contrib: Path | None) -> None:
    ours: dict[str, Descriptor] = {name: kind.make() for name, kind in DESCRIPTORS.items()}
    cutters = [partial(_cut, np.array(body)) for body in BODIES if contrib]
    found: defaultdict[str, list[study.Separation]] = defaultdict(list)
    micros: defaultdict[str, list[float]] = defaultdict(list)
    for folder in sequences:
        size = next(open_source(str(folder / "video.mp4")).frames()).size
        samples = study.sample_rows(read_truth(folder / "gt.txt"), size, SAMPLES)
        views = study.pictures(open_source(str(folder / "video.mp4")).frames(), samples)
        described = study.describe_all([*(one.describe for one in ours.values()), *cutters], views)
        entries = []
        for name, (rows, seconds) in zip(ours, described, strict=False):
            entries.append((name, name, rows))
            micros[name].append(1e6 * seconds / len(rows))
        for body, (patches, _) in zip(BODIES, described[len(ours) :], strict=False):
            assert contrib
            theirs = _by_opencv(contrib, patches)
            entries += [
                (f"OpenCV {name}, {body[0]}x{body[1]}", name, theirs[name]) for name in theirs
            ]
        partners = study.sample_partners(samples.ids)
        for label, name, rows in entries:
            found[label].append(study.separation(*study.pair_distances(ours[name], rows, partners)))
    heads = ["", *(folder.name for folder in sequences), "Mean", "Threshold", "Gap", "µs a sample"]
    lines = [
        [
            label,
            *(f"{one.intersection:.2f}" for one in own),
            f"{fmean(one.intersection for one in own):.3f}",
            f"{fmean(one.threshold for one in own):.3f}",
            f"{fmean(one.median_between - one.median_within for one in own):.3f}",
            round(fmean(micros[label])) if label in micros else "",
        ]
        for label, own in found.items()
    ]
    table("Histogram intersection (Loibner's table 4.1)", heads, lines)
