import contextlib

import numpy as np
import pytest

from camera_daemon.types import InputError
from camera_daemon.vision.cascade import Cascade
from camera_daemon.vision.model_file import SHIPPED
from camera_daemon.vision.network import NetworkModel

LOADERS = {"cascade": Cascade.load, "network": NetworkModel.load}


def changed(kind, folder, changes):
    arrays = dict(np.load(SHIPPED / f"person-{kind}.npz")) | changes
    np.savez(
        folder / "model.npz", **{name: value for name, value in arrays.items() if value is not None}
    )
    return folder / "model.npz"


@pytest.mark.parametrize("kind", LOADERS)
@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format_version": 2}, "format 2"),
        ({"kind": "other"}, "detector.method"),
        ({"weights1": None}, "lacks 'weights1'"),
        ({"weights1": np.zeros((2, 3), np.int8)}, "damaged"),
        ({"label": np.array([{}], object)}, "pickle"),
        ({"extra": np.array([np.nan])}, "not finite"),
        ({"extra": np.zeros(40 << 20, np.uint8)}, "32 MB"),
    ],
)
def test_a_bad_model_is_refused_with_its_name_and_the_cause(kind, changes, cause, tmp_path):
    with pytest.raises(InputError, match=f"model.npz: .*{cause}"):
        LOADERS[kind](changed(kind, tmp_path, changes))


@pytest.mark.parametrize("kind", LOADERS)
def test_random_damage_is_refused_or_harmless(kind, tmp_path):
    random, good = np.random.default_rng(0), (SHIPPED / f"person-{kind}.npz").read_bytes()
    refused = 0
    for _ in range(60):
        data = bytearray(good[: random.integers(len(good))] if random.random() < 0.2 else good)
        data[-random.integers(1, min(len(data), 3000))] ^= 0xFF
        (tmp_path / "model.npz").write_bytes(data)
        refused += 1
        with contextlib.suppress(InputError):
            LOADERS[kind](tmp_path / "model.npz")
            refused -= 1
    assert refused > 20
