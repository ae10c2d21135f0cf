"""The network in floating point, and its conversion to the integers that the core runs."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from camera_daemon.arrays import Array
from camera_daemon.training.network.material import OUTSIDE

# Channels, kernel and stride (rows, columns). Each output cell sees 72 x 40 pixels.
LAYERS = (
    (16, (4, 4), (2, 2)),
    (32, (3, 3), (2, 2)),
    (32, (3, 3), (1, 1)),
    (48, (3, 3), (2, 1)),
    (64, (3, 3), (1, 1)),
    (64, (5, 1), (1, 1)),
    (64, (1, 3), (1, 1)),
)
INPUT_STEP, ACTIVATION_STEP = 1 / 64, 1 / 20
LARGEST_WEIGHT = 64  # two products of 255 and this still fit pmaddubsw
HEADROOM = 1.4  # sums are 16 bits wide, so a channel's scale leaves room above the largest sum seen
OUTPUT_GAIN = (1.0, 0.1, 0.1, 0.2, 0.2)


def _rounded(values: Tensor) -> Tensor:
    return values + (values.round() - values).detach()


class Layer(nn.Module):
    largest_sum: Tensor

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: tuple[int, int],
        stride: tuple[int, int],
        step: float,
    ) -> None:
        super().__init__()
        padding = ((kernel[0] - 1) // 2, (kernel[1] - 1) // 2)
        self.convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
        self.norm = nn.BatchNorm2d(outputs, momentum=0.02)
        self.stride, self.padding, self.input_step = stride, padding, step
        self.register_buffer("largest_sum", torch.full((outputs,), 8.0))

    def folded(self) -> tuple[Tensor, Tensor]:
        assert self.norm.running_var is not None and self.norm.running_mean is not None
        gain = self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
        bias = self.norm.bias - gain * self.norm.running_mean
        return self.convolution.weight * gain[:, None, None, None], bias

    def integers(self) -> tuple[Tensor, Tensor, Tensor]:
        """Weights, biases, and the real value of one unit of each channel's sum."""
        weight, bias = self.folded()
        by_weight = weight.detach().abs().amax((1, 2, 3)) / LARGEST_WEIGHT * self.input_step
        unit = torch.maximum(by_weight, self.largest_sum * HEADROOM / 32767)
        return (
            _rounded(weight * (self.input_step / unit)[:, None, None, None]),
            _rounded(bias / unit),
            unit,
        )

    def forward(self, x: Tensor, quantised: bool) -> Tensor:
        if not quantised:
            sums: Tensor = self.norm(self.convolution(x))
            return sums
        weight, bias, unit = self.integers()
        weight = weight * (unit / self.input_step)[:, None, None, None]
        sums = functional.conv2d(x, weight, bias * unit, self.stride, self.padding)
        self.largest_sum = torch.maximum(self.largest_sum, sums.detach().abs().amax((0, 2, 3)))
        return sums


class Head(Layer):
    def __init__(self, inputs: int) -> None:
        super().__init__(inputs, len(OUTPUT_GAIN), (1, 1), (1, 1), ACTIVATION_STEP)
        del self.norm
        self.bias = nn.Parameter(torch.tensor([-4.0, 0, 0, -5, 0]))
        self.largest_sum = 8 * torch.tensor(OUTPUT_GAIN)

    def folded(self) -> tuple[Tensor, Tensor]:
        gain = torch.tensor(OUTPUT_GAIN)
        return self.convolution.weight * gain[:, None, None, None], self.bias * gain

    def forward(self, x: Tensor, quantised: bool) -> Tensor:
        return super().forward(x, True) if quantised else functional.conv2d(x, *self.folded())


class Network(nn.Module):
    """Pixels (batch, rows, columns, 4) to cells: score logit, centre offset and log size."""

    def __init__(self) -> None:
        super().__init__()
        self.layers: list[Layer] = []
        inputs, step = len(OUTSIDE), INPUT_STEP
        for outputs, kernel, stride in LAYERS:
            self.layers.append(Layer(inputs, outputs, kernel, stride, step))
            inputs, step = outputs, ACTIVATION_STEP
        self.layers.append(Head(inputs))
        self.registered = nn.ModuleList(self.layers)

    def forward(self, pixels: Tensor, quantised: bool) -> Tensor:
        x = ((pixels - torch.tensor(OUTSIDE, dtype=torch.float32)) * INPUT_STEP).permute(0, 3, 1, 2)
        for layer in self.layers[:-1]:
            x = layer(x, quantised).relu_()
            if quantised:
                x = _rounded(x / ACTIVATION_STEP).clamp(max=255) * ACTIVATION_STEP
        output: Tensor = self.layers[-1](x, quantised)
        return output.permute(0, 2, 3, 1)

    @torch.no_grad()
    def export(self) -> dict[str, Array]:
        arrays = {"strides": np.array([layer.stride for layer in self.layers], np.int32)}
        for index, layer in enumerate(self.layers):
            weight, bias, unit = (part.numpy() for part in layer.integers())
            weight = weight.transpose(0, 2, 3, 1).round()
            if index == 0:
                bias = bias - (weight * OUTSIDE).sum((1, 2, 3))
            arrays[f"weights{index}"] = weight.astype(np.int8)
            # A bias may wrap around, as the sums do.
            arrays[f"biases{index}"] = np.rint(bias).astype(np.int32).astype(np.int16)
            if isinstance(layer, Head):
                arrays["output_units"] = unit.astype(np.float32)
            else:
                arrays[f"multipliers{index}"] = (
                    np.rint(unit / ACTIVATION_STEP * 32768).clip(1, 32767).astype(np.int16)
                )
        return arrays
