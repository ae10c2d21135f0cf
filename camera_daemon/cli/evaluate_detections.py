"""`camera-daemon evaluate detections`."""

import argparse
import json

from camera_daemon.evaluation.coco import Coco, Result, decode, read_labels
from camera_daemon.evaluation.detections import PEOPLE, Protocol, miss_curve, plot_curves
from camera_daemon.files import replacing


def run(arguments: argparse.Namespace) -> None:
    path = arguments.truth / "annotations.json" if arguments.truth.is_dir() else arguments.truth
    label, truth = read_labels(path, arguments.label)
    label = (label or "").casefold()
    others = {each.id for each in decode(path, Coco).categories if each.name.casefold() != label}
    results = decode(arguments.result, list[Result], "a file of COCO results")
    if len({result.category_id for result in results}) > 1:  # one class alone may have any number
        results = [result for result in results if result.category_id not in others]
    people = label in ("person", "pedestrian") and not arguments.as_labelled
    curve = miss_curve(truth, results, PEOPLE if people else Protocol())
    if arguments.plot:
        with replacing(arguments.plot) as draft:
            plot_curves({arguments.result.stem: curve}, draft)
    rates = {"log_average_miss_rate": curve.log_average} | {
        f"miss_rate_at_{rate}_fppi": float(curve.miss_rate_at(rate)) for rate in (0.01, 0.1, 1)
    }
    percents = {name: round(100 * rate, 1) for name, rate in rates.items()}
    if arguments.json:
        print(json.dumps(percents | {"images": len(truth), "objects": curve.objects}))
        return
    print(f"{curve.objects} objects in {len(truth)} images")
    for name, percent in percents.items():
        print(f"{name.replace('_', ' '):<24}{percent:>6} %")
