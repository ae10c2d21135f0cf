"""Trains the variants of Dulai's thesis and scores them on INRIA. Prints the table of docs/icf.md.

python -m tools.theses.icf_variants BENCH_ENV LABELLED WORK [--set KEY=VALUE]... [--only TEXT]
Trained rounds are kept in WORK, so a second run only measures.
"""

import argparse
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from camera_daemon.config import load_config
from camera_daemon.evaluation.coco import Result, locate, read_labels
from camera_daemon.evaluation.detections import PEOPLE, miss_curve
from camera_daemon.stills import StillDetector
from camera_daemon.training.coco import read_coco
from camera_daemon.training.dataset import read_image
from camera_daemon.training.icf.recipe import read_recipe
from camera_daemon.training.icf.trainer import IcfTrainer
from camera_daemon.vision.model_file import save_model
from camera_daemon.vision.still import frame_of
from tools.shared import SHARED

TEST = SHARED / "data/score/inria-test/annotations.json"
TIMED_SIZE, HOG_IMAGES = (640, 480), 20
THESIS_RECIPE = "soft=false normalisation=none largest_feature=128 copies=0 rounds=2"
THESIS_SEARCH = (
    "preset=icf icf.approximated=0 icf.rejection=-5 icf.reflect=false icf.overlap=0.65 "
    "icf.vote=false"
)


class Variant(NamedTuple):
    name: str
    recipe: str | None
    """Changes to the thesis's; None for a shipped model."""
    settings: str = ""
    thesis_miss_rate: str = ""
    thesis_ms: str = ""


def _clusters(count: int, miss_rate: str, ms: str) -> list[Variant]:
    return [
        Variant(f"{count} clusters", f"clusters={count} keep_default=false", "", miss_rate, ms),
        Variant(f"{count} clusters and the default", f"clusters={count}"),
    ]


VARIANTS = [
    Variant("**Shipped `icf`**", None, "preset=icf"),
    Variant("Shipped, rejection at -2", None, "preset=icf icf.rejection=-2"),
    Variant("Shipped, not reflected", None, "preset=icf icf.reflect=false"),
    Variant("Shipped, no scale approximated", None, "preset=icf icf.approximated=0"),
    Variant("The network of `default`", None),
    Variant("The cascade of `slr`", None, "preset=slr"),
    Variant("Baseline at full size", "trees=2000 growth=1", "", "23%", "324"),
    Variant(
        "2 clusters at full size",
        "trees=2000 growth=1 clusters=2 keep_default=false",
        "",
        "19%",
        "404",
    ),
    Variant("Baseline, rejection at -5", ""),
    Variant("Rejection at -1", "", "icf.rejection=-1"),
    Variant("Rejection at -10", "", "icf.rejection=-10", "", "378"),
    Variant("No rejection", "", "icf.rejection=-256", "", "4056"),
    Variant("Reflected", "", "icf.reflect=true", "better", "373"),
    Variant("8 bins", "orientations=8", "", "a little better", "392"),
    Variant("12 bins", "orientations=12", "", "19%", "413"),
    Variant("Bin layout 2", "layout=2", "", "a little worse"),
    Variant("Divided by the magnitude", "normalisation=magnitude", "", "23%", "350"),
    Variant("Divided by its square", "normalisation=squared", "", "a little worse"),
    Variant("Sensitive bins and LUV", "sensitive=true kinds=directed", "", "worse"),
    Variant("Both kinds of bin, no LUV", "sensitive=true kinds=gradients", "", "24%", "398"),
    Variant("Both kinds of bin and LUV", "sensitive=true", "", "worse", "348"),
    *_clusters(2, "", ""),
    *_clusters(3, "", "432"),
    *_clusters(5, "26%", "413"),
]


def train(choices: list[str], labelled: Path, work: Path) -> Path:
    recipe, name = read_recipe(choices), ",".join(choices[len(THESIS_RECIPE.split()) :])
    if not (path := work / f"model,{name}.npz").exists():
        people, empty = (
            read_coco(labelled / part / "annotations.json", None)
            for part in ("inria", "inria-empty")
        )
        trainer = IcfTrainer([people], [empty], "person", recipe, seed=0)
        model = trainer.train(work / "rounds.checkpoint", lambda *_: None)
        save_model(path, "icf", "person", model.arrays())
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for folder in ("bench_env", "labelled", "work"):
        parser.add_argument(folder, type=Path)
    parser.add_argument("--set", action="append", default=[], help="change every recipe")
    parser.add_argument("--only", default="", help="the variants with this in their name")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    truth = read_labels(TEST, None)[1]
    files = [locate(TEST, image.file_name) for image, _ in truth]
    frames = [frame_of(read_image(file)) for file in files]
    timed = [file for file, frame in zip(files, frames, strict=True) if frame.size == TIMED_SIZE]

    print("| Detector | Miss rate | ms | Thesis: miss rate | Thesis: ms |\n|---|---|---|---|---|")
    hog = [arguments.bench_env / "bin/python", Path(__file__).with_name("time_opencv_hog.py")]
    hog_ms = float(subprocess.check_output([*hog, *timed[:HOG_IMAGES]]))
    print(f"| OpenCV's HOG | | {hog_ms:.1f} | | |", flush=True)
    for name, recipe, settings, *thesis in (v for v in VARIANTS if arguments.only in v.name):
        if recipe is not None:
            choices = [*THESIS_RECIPE.split(), *arguments.set, *recipe.split()]
            model = train(choices, arguments.labelled, arguments.work)
            settings = f"{THESIS_SEARCH} detector.model={model} {settings}"
        detector = StillDetector(load_config(None, ["picture.kernels=sse42", *settings.split()]))
        results, seconds = [], 0.0
        for (image, _), frame in zip(truth, frames, strict=True):
            start = time.thread_time()
            found = detector.detect(frame)
            seconds += (time.thread_time() - start) * (frame.size == TIMED_SIZE)
            found[:, 2:4] -= found[:, :2]
            results += [Result(image_id=image.id, bbox=r[:4], score=r[4]) for r in found.tolist()]
        rate, ms = miss_curve(truth, results, PEOPLE).log_average, 1000 * seconds / len(timed)
        print(f"| {name} | {rate:.1%} | {ms:.1f} | {' | '.join(thesis)} |", flush=True)


if __name__ == "__main__":
    main()
