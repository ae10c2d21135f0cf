"""A spoiled file is read, or refused with an InputError. Nothing else may happen."""

import re

import numpy as np
import pytest
from helpers import ROOT, mutations

from camera_daemon.config import load_config
from camera_daemon.pipeline import Pipeline
from camera_daemon.sources.simulated import Camera, SimulatedScene
from camera_daemon.types import InputError
from camera_daemon.vision.model_file import SHIPPED

ODD_VALUES = (
    "nan",
    "-inf",
    "-1",
    "1e400",
    "true",
    '""',
    "[]",
    "[[]]",
    "{}",
    "[{}]",
    "[1]",
    "03:00:00",
    "1979-05-27",
    '"\\u0000"',
    "9" * 5000,
)


def test_the_configuration_reader(tmp_path):
    text = re.sub(r"(?m)^# (\w+ = )", r"\1", (ROOT / "deploy/config.toml").read_text())
    text = re.sub(r"(?m)^template.*| *#.*", "", text)
    values = list(re.finditer(r'(?<== )("[^"]*"|[\w.]+|\[[^][{]*])', text))
    random = np.random.default_rng(0)
    swapped = [
        (text[: value.start()] + str(odd) + text[value.end() :]).encode()
        for value in values
        for odd in random.choice(ODD_VALUES, 4)
    ]
    refused = 0
    for data in [*swapped, *mutations(text.encode(), 300)]:
        (tmp_path / "site.toml").write_bytes(data)
        try:
            load_config(tmp_path / "site.toml")
        except InputError:
            refused += 1
    assert 300 < refused < len(swapped) + 300


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.npz")), ids=lambda path: path.stem)
def test_the_model_readers(path, tmp_path):
    """The archive's checksums catch changed bytes, so its arrays are spoiled as well."""
    arrays, random, spoiled = dict(np.load(path)), np.random.default_rng(0), tmp_path / "model.npz"
    config = load_config(
        None, [f"detector.method={path.stem.partition('-')[2]}", f"detector.model={spoiled}"]
    )
    frame, outcomes = SimulatedScene([], 1, camera=Camera((96, 64))).frame(0), set()
    spoilers = (
        lambda array: array.ravel()[1:],
        lambda array: array.T,
        lambda array: array[None],
        lambda array: array.astype(str),
        lambda array: np.zeros_like(array),
        lambda array: np.full(array.shape, random.choice([-1, 1e9, 1e300])),
        lambda array: random.integers(-300, 300, array.shape),
    )

    def load():
        try:
            with np.errstate(all="ignore"):
                Pipeline(config).step(frame)
            outcomes.add("read")
        except InputError:
            outcomes.add("refused")

    for data in mutations(path.read_bytes(), 30):
        spoiled.write_bytes(data)
        load()
    for name in random.choice(list(arrays), 120):
        np.savez(spoiled, **arrays | {name: spoilers[random.integers(len(spoilers))](arrays[name])})
        load()
    assert outcomes == {"read", "refused"}
