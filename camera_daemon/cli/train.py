"""`camera-daemon train`."""

import argparse
import importlib.util
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from camera_daemon.arrays import Array
from camera_daemon.cli.parsing import progress_bar
from camera_daemon.files import refuse_overwriting, replacing
from camera_daemon.training.coco import read_coco
from camera_daemon.training.dataset import Dataset, common_label
from camera_daemon.training.icf.recipe import read_recipe
from camera_daemon.training.icf.trainer import IcfTrainer
from camera_daemon.training.motchallenge import read_motchallenge
from camera_daemon.types import InputError
from camera_daemon.vision.model_file import save_model

NEEDS = {"cascade": ("sklearn", "train-cascade"), "network": ("torch", "train")}
PRESETS = {"cascade": "--preset slr ", "icf": "--preset icf ", "network": ""}
Progress = Callable[[str, float], None]


def _read(path: Path, label: str | None) -> Dataset:
    if not path.is_dir():
        return read_coco(path, label)
    if (path / "annotations.json").exists():
        return read_coco(path / "annotations.json", label)
    for truth in (path / "gt/gt.txt", path / "gt.txt"):
        if truth.exists():
            return read_motchallenge(path, truth, label)
    raise InputError(f"{path}: holds neither annotations.json (COCO) nor gt.txt (MOTChallenge)")


def _train_icf(
    arguments: argparse.Namespace, datasets: list[Dataset], label: str, progress: Progress
) -> dict[str, Array]:
    with replacing(arguments.plot) if arguments.plot else nullcontext() as draft:
        background = [_read(path, label) for path in arguments.background]
        trainer = IcfTrainer(
            datasets, background, label, read_recipe(arguments.set), arguments.seed
        )
        model = trainer.train(_checkpoint(arguments.out), progress)
        if draft:
            from camera_daemon.training.icf.plot import plot_training

            plot_training(trainer, draft)
    return model.arrays()


def _train(
    arguments: argparse.Namespace,
    datasets: list[Dataset],
    label: str,
    progress: Progress,
) -> dict[str, Array]:
    if arguments.method == "icf":
        return _train_icf(arguments, datasets, label, progress)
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
    if arguments.method != "icf":
        module, extra = NEEDS[arguments.method]
        if arguments.set or arguments.plot or arguments.background:
            raise InputError("--set, --background and --plot need --method icf")
        if not importlib.util.find_spec(module):
            raise InputError(
                f"training needs {module}: in the checkout, run pip install '.[{extra}]'"
            )
    refuse_overwriting(arguments.out, [*arguments.data, *arguments.background, arguments.plot])
    datasets = [_read(path, arguments.label) for path in arguments.data]
    label = common_label(datasets)
    with replacing(arguments.out) as draft, progress_bar() as bar:
        task = bar.add_task("", total=1)

        def progress(doing: str, share: float) -> None:
            if bar.disable and doing != bar.tasks[0].description:  # a log gets lines, not a bar
                print(f"{share:4.0%} {doing}", file=sys.stderr)
            bar.update(task, description=doing, completed=share)

        save_model(draft, arguments.method, label, _train(arguments, datasets, label, progress))
    if arguments.method != "cascade":
        _checkpoint(arguments.out).unlink(missing_ok=True)
    preset = PRESETS[arguments.method]
    print(f"Learned {label!r}. Use it with {preset}--set detector.model={arguments.out}")
