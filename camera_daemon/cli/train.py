"""`camera-daemon train`."""

import argparse
import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path

from camera_daemon.arrays import Array
from camera_daemon.cli.parsing import progress_bar
from camera_daemon.files import refuse_overwriting, replacing
from camera_daemon.training.coco import read_coco
from camera_daemon.training.dataset import Dataset, common_label
from camera_daemon.training.motchallenge import read_motchallenge
from camera_daemon.types import InputError
from camera_daemon.vision.model_file import save_model

NEEDS = {"cascade": ("sklearn", "train-cascade"), "network": ("torch", "train")}


def _read(path: Path, label: str | None) -> Dataset:
    if not path.is_dir():
        return read_coco(path, label)
    if (path / "annotations.json").exists():
        return read_coco(path / "annotations.json", label)
    for truth in (path / "gt/gt.txt", path / "gt.txt"):
        if truth.exists():
            return read_motchallenge(path, truth, label)
    raise InputError(f"{path}: holds neither annotations.json (COCO) nor gt.txt (MOTChallenge)")


def _train(
    arguments: argparse.Namespace,
    datasets: list[Dataset],
    label: str,
    progress: Callable[[str, float], None],
) -> dict[str, Array]:
    if arguments.method == "cascade":
        from camera_daemon.training.cascade.trainer import train_cascade

        return train_cascade(datasets, label, arguments.rounds, arguments.seed, progress).arrays()
    from camera_daemon.training.network.trainer import NetworkTrainer

    progress("reading images", 0)
    trainer = NetworkTrainer(datasets, arguments.steps, arguments.seed)
    for _ in trainer.train(_checkpoint(arguments.out)):
        progress(f"step {trainer.step // 1000 * 1000}", trainer.step / trainer.steps)
    return trainer.export()


def _checkpoint(out: Path) -> Path:
    return out.with_name(out.name + ".checkpoint")


def run(arguments: argparse.Namespace) -> None:
    module, extra = NEEDS[arguments.method]
    if not importlib.util.find_spec(module):
        raise InputError(f"training needs {module}: in the checkout, run pip install '.[{extra}]'")
    refuse_overwriting(arguments.out, arguments.data)
    datasets = [_read(path, arguments.label) for path in arguments.data]
    label = common_label(datasets)
    with replacing(arguments.out) as draft, progress_bar() as bar:
        task = bar.add_task("", total=1)

        def progress(doing: str, share: float) -> None:
            if bar.disable and doing != bar.tasks[0].description:  # a log gets lines, not a bar
                print(f"{share:4.0%} {doing}", file=sys.stderr)
            bar.update(task, description=doing, completed=share)

        save_model(draft, arguments.method, label, _train(arguments, datasets, label, progress))
    if arguments.method == "network":
        _checkpoint(arguments.out).unlink(missing_ok=True)
    preset = "--preset slr " if arguments.method == "cascade" else ""
    print(f"Learned {label!r}. Use it with {preset}--set detector.model={arguments.out}")
