"""The int8 network, run only where it is asked to look."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from camera_daemon import _core
from camera_daemon.arrays import Array
from camera_daemon.vision.model_file import reading_model
from camera_daemon.vision.picture import SHORTEST_SIDE, Background, Picture

SUPPRESSION = _core.Suppression(0.5, 0.9, 0.6)


@dataclass(frozen=True)
class NetworkModel:
    label: str
    height: float
    """In pixels, of the objects it was trained on."""
    aspect: float
    layers: list[_core.LayerWeights]
    output_units: list[float]

    @classmethod
    def load(cls, path: Path) -> Self:
        with reading_model(path, "network") as arrays:
            last = len(arrays["strides"]) - 1
            arrays[f"multipliers{last}"] = np.zeros(0)
            layers = [
                _core.LayerWeights(
                    arrays[f"weights{index}"],
                    arrays[f"biases{index}"],
                    arrays[f"multipliers{index}"],
                    *stride,
                )
                for index, stride in enumerate(arrays["strides"].tolist())
            ]
            height, aspect = arrays["height_and_aspect"].tolist()
            if not 0.05 < aspect < 20:
                raise ValueError("the aspect is out of range")
            model = cls(
                str(arrays["label"]), height, aspect, layers, arrays["output_units"].tolist()
            )
            Network(model, SHORTEST_SIDE, SHORTEST_SIDE, [height])  # the core checks the rest
            return model


class Network:
    def __init__(self, model: NetworkModel, width: int, height: int, heights: list[float]) -> None:
        self._core = _core.NetworkDetector(
            model.layers, model.output_units, model.height, width, height, heights
        )

    def detect(
        self,
        picture: Picture,
        background: Background | None,
        looks: Array,
        budget: float,
        least_score: float,
    ) -> tuple[Array, int]:
        """Rows of box and score, and how many of the looks the budget of multiply-adds paid for.

        A look is a box that holds the centres to try, and the height to expect there.
        """
        taken = self._core.choose(looks, int(budget))
        return self._core.detect(picture, background, least_score, SUPPRESSION), taken

    @property
    def work(self) -> int:
        """The multiply-adds of the last call."""
        return self._core.work
