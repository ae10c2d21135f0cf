"""A picture of a finished training: how the loss fell, and the mean of each cluster."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from camera_daemon.training.icf.trainer import IcfTrainer


def plot_training(trainer: IcfTrainer, path: Path) -> None:
    clusters = np.unique(trainer.clusters)
    figure = Figure((7 + 1.5 * len(clusters), 4.5), layout="constrained")
    curves, *means = figure.subplots(1, 1 + len(clusters), width_ratios=[5] + [1] * len(clusters))
    for name, losses in trainer.losses.items():
        curves.semilogy(np.arange(len(losses)) + 1, losses, label=name)
    curves.set(xlabel="trees", ylabel="exponential loss on the training windows")
    curves.legend(fontsize="x-small")
    for axes, cluster in zip(means, clusters, strict=True):
        members = trainer.examples.thumbnails[trainer.clusters == cluster]
        axes.imshow(members.mean(0)[..., ::-1] / 255, interpolation="bicubic")
        axes.set(title=f"mean of {len(members)}", xticks=[], yticks=[])
    figure.savefig(path)
