"""Keeps each finished round's trees, so that the same command goes on where it stopped."""

from collections.abc import Callable
from pathlib import Path

from camera_daemon.arrays import Array
from camera_daemon.files import replacing
from camera_daemon.vision.icf import Trees
from camera_daemon.vision.model_file import reading_model, save_model

KIND = "icf checkpoint"


class Checkpoint:
    """It holds no windows: they are pixels, and the trees find the same ones again."""

    def __init__(self, path: Path) -> None:
        self._path, self._arrays = path, {}
        if path.exists():
            with reading_model(path, KIND) as arrays:
                self._arrays = {name: arrays[name] for name in arrays if "." in name}

    def recall(self, key: str, train: Callable[[], tuple[Trees, Array]]) -> tuple[Trees, Array]:
        """The trees and losses stored under this key, trained first if there are none."""
        names = f"{key}.trees", f"{key}.losses"
        if not all(name in self._arrays for name in names):
            trees, losses = train()
            self._arrays |= zip(names, (trees.rows().astype("int16"), losses), strict=True)
            with replacing(self._path) as draft:
                save_model(draft, KIND, "", self._arrays)
        return Trees.from_rows(self._arrays[names[0]].astype(int)), self._arrays[names[1]]
