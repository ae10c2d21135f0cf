"""The Caltech protocol: miss rate against false positives per image (Dollár et al., 2012)."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from camera_daemon.arrays import Array, Boxes
from camera_daemon.boxes import areas, overlaps, shared_areas
from camera_daemon.evaluation.coco import Annotation, Image, Result, corners
from camera_daemon.types import InputError

MATCH = 0.5
HEIGHT_SLACK = 1.25  # a detection may be this much smaller than the smallest object that counts
REFERENCE_RATES = np.logspace(-2, 0, 9)
Truth = Sequence[tuple[Image, list[Annotation]]]


class Protocol(NamedTuple):
    least_height: float = 0
    aspect: float = 0
    """If given, every box is made this wide for its height: a stride says little of a match."""


PEOPLE = Protocol(50, 0.41)


class Curve(NamedTuple):
    """A point for each score, from the highest down, after one for no detection at all."""

    false_per_image: Array
    miss_rates: Array
    objects: int

    def miss_rate_at(self, rates: Array | float) -> Array:
        last = self.false_per_image.searchsorted(np.multiply(rates, 1 + 1e-9), "right") - 1
        return np.asarray(self.miss_rates[last])

    @property
    def log_average(self) -> float:
        return float(np.exp(np.log(np.maximum(self.miss_rate_at(REFERENCE_RATES), 1e-10)).mean()))


def _heights(boxes: Boxes) -> Array:
    return boxes[:, 3] - boxes[:, 1]


def _standardised(boxes: Boxes, aspect: float) -> Boxes:
    if not aspect:
        return boxes
    middles, reaches = (boxes[:, 0] + boxes[:, 2]) / 2, aspect * _heights(boxes) / 2
    return np.column_stack([middles - reaches, boxes[:, 1], middles + reaches, boxes[:, 3]])


def _judge(
    annotations: list[Annotation], results: list[Result], protocol: Protocol
) -> tuple[list[tuple[float, bool]], int]:
    """The score of each result that counts and whether it hit; and how many objects count."""
    labelled = corners(annotations)
    counts = np.array([not annotation.iscrowd for annotation in annotations], bool)
    counts &= _heights(labelled) >= protocol.least_height
    least = protocol.least_height / HEIGHT_SLACK
    results = sorted((r for r in results if r.bbox[3] >= least), key=lambda r: -r.score)
    found = _standardised(corners(results), protocol.aspect)
    fits = overlaps(found, _standardised(labelled[counts], protocol.aspect))
    excused = shared_areas(found, labelled[~counts]).max(1, initial=0) >= MATCH * areas(found)
    verdicts = []
    for result, fit, is_excused in zip(results, fits, excused, strict=True):
        hit = bool(fit.max(initial=0) >= MATCH - 1e-9)
        if hit:
            fits[:, fit.argmax()] = 0
        if hit or not is_excused:
            verdicts.append((result.score, hit))
    return verdicts, int(counts.sum())


def _by_image(truth: Truth, results: list[Result]) -> list[list[Result]]:
    """A result's file name decides, with or without its folders; failing that, its image id."""
    by_id = {str(image.id): index for index, (image, _) in enumerate(truth)}
    by_name: dict[str, int | None] = {}
    for index, (image, _) in enumerate(truth):
        short = Path(image.file_name).name
        by_name[short] = None if short in by_name else index
    by_name |= {image.file_name: index for index, (image, _) in enumerate(truth)}
    grouped: list[list[Result]] = [[] for _ in truth]
    for result in results:
        name = result.file_name
        place = (
            by_name.get(name, by_name.get(Path(name).name))
            if name
            else by_id.get(str(result.image_id))
        )
        if place is None:
            raise InputError(f"a result's image, {name or result.image_id!r}, is not in the truth")
        if not (np.isfinite([*result.bbox, result.score]).all() and min(result.bbox[2:]) > 0):
            raise InputError(f"the result {list(result.bbox)} has no area, or no finite score")
        grouped[place].append(result)
    return grouped


def miss_curve(truth: Truth, results: list[Result], protocol: Protocol) -> Curve:
    verdicts, objects = [(np.inf, False)], 0
    for (_, annotations), own in zip(truth, _by_image(truth, results), strict=True):
        judged, count = _judge(annotations, own, protocol)
        verdicts += judged
        objects += count
    if not objects:
        raise InputError(
            f"the truth has no box of that label, {protocol.least_height:g} px or taller"
        )
    scores, hits = np.array(sorted(verdicts, reverse=True)).T
    ends = np.append(scores[1:] != scores[:-1], True)  # no threshold parts equal scores
    false = (1 - hits).cumsum()[ends] - 1
    return Curve(false / len(truth), 1 - hits.cumsum()[ends] / objects, objects)


def plot_curves(curves: dict[str, Curve], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((6.5, 4.5), layout="constrained")
    axes, rates = figure.subplots(), np.logspace(-3, 1, 400)
    for name, curve in curves.items():
        text = f"{curve.log_average:.1%} {name}".replace("$", r"\$")
        axes.loglog(rates, np.maximum(curve.miss_rate_at(rates), 1e-3), label=text)
    ticks = [0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8, 1]
    axes.set(xlabel="false positives per image", ylabel="miss rate", ylim=(0.02, 1.05))
    axes.set_yticks(ticks, [f"{tick:.0%}" for tick in ticks])
    axes.grid(alpha=0.3)
    axes.legend(title="log-average miss rate")
    figure.savefig(path)
