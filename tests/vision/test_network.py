import numpy as np
import pytest
from helpers import picture_of, texture
from numpy.lib.stride_tricks import sliding_window_view

from camera_daemon import _core
from camera_daemon.vision.model_file import SHIPPED
from camera_daemon.vision.network import NetworkModel
from camera_daemon.vision.picture import Background, measure_difference, new_picture

MODEL = SHIPPED / "person-network.npz"
WIDTH, HEIGHT = 128, 112
EVERYWHERE = np.array([[-50, -50, 500, 500, 96.0]])


def reference(pixels):
    """The network's five outputs at each cell, in plain integer arithmetic."""
    model = np.load(MODEL)
    outside = np.array([128, 128, 128, 0])
    x = np.pad(pixels - outside, ((44, 44), (24, 24), (0, 0))) + outside
    for index, (down, across) in enumerate(model["strides"]):
        weights = model[f"weights{index}"].astype(int)
        windows = sliding_window_view(x, weights.shape[1:3], (0, 1))[::down, ::across]
        x = (
            (np.einsum("yxcij,oijc->yxo", windows, weights) + model[f"biases{index}"])
            .astype(np.int16)
            .astype(int)
        )
        if f"multipliers{index}" in model:
            x = ((x * model[f"multipliers{index}"] + 2**14) >> 15).clip(0, 255)
    return x * model["output_units"].astype(float)


def detector():
    model = NetworkModel.load(MODEL)
    return _core.NetworkDetector(
        model.layers, model.output_units, model.height, WIDTH, HEIGHT, [96]
    )


def outputs(network, looks, picture, background=None):
    network.choose(looks, 10**12)
    return network.detect(picture, background, 1e-300, None)


@pytest.mark.parametrize("kernels", _core.kernel_sets())
def test_the_core_is_exact_against_numpy(kernels):
    # At twice the model's height, the level is the half-size planes as they are.
    before, now = (
        [texture(seed + plane, WIDTH // 2, HEIGHT // 2, 1) for plane in range(3)] for seed in (0, 3)
    )
    before[0][:, :30], before[1][:, :30] = now[0][:, :30], now[1][:, :30]
    picture, background = new_picture(WIDTH, HEIGHT, kernels), Background(WIDTH, HEIGHT)
    for luma, blue, red in (before, now):
        picture.load((luma.repeat(2, 0).repeat(2, 1), blue, red))
        background.compare(picture, 20)
    found = outputs(detector(), EVERYWHERE, picture, background)

    cells = reference(np.dstack([*now, measure_difference(tuple(now), tuple(before))]))
    rows, columns = np.nonzero(abs(cells[..., 4]) <= np.log(1.45))
    logits, offsets, sizes = np.split(cells[rows, columns], [1, 3], axis=1)
    centres = np.column_stack([(columns - 1) * 8, (rows - 1) * 16]) + 96 * offsets
    expected = np.hstack(
        [centres - 48 * np.exp(sizes), centres + 48 * np.exp(sizes), 1 / (1 + np.exp(-logits))]
    )
    assert len(expected) > 80
    np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize("seed", range(10))
def test_a_few_looks_give_the_same_values_as_a_whole_scan(seed):
    picture, network = picture_of(texture(seed, WIDTH, HEIGHT)), detector()
    whole = {tuple(row) for row in outputs(detector(), EVERYWHERE, picture)}
    outputs(
        network, EVERYWHERE, picture_of(texture(99, WIDTH, HEIGHT))
    )  # leaves other values behind
    corners = np.random.default_rng(seed).uniform(-10, 110, (3, 2))
    part = {
        tuple(row)
        for row in outputs(network, np.column_stack([corners, corners + 15, [90] * 3]), picture)
    }
    assert set() < part < whole
