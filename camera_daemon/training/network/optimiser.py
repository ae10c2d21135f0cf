"""Muon for the convolutions, AdamW for the rest.

PyTorch's own Muon takes only matrices and works in bfloat16, which on a CPU costs as much as the
rest of the step.
"""

import torch
from torch import Tensor

from camera_daemon.training.network.model import Network

MUON_RATE, ADAM_RATE, DECAY, MOMENTUM = 0.012, 0.004, 0.015, 0.93


def _orthogonalised(matrix: Tensor) -> Tensor:
    x = matrix / (matrix.square().sum().sqrt() + 1e-9)
    for _ in range(5):  # Newton-Schulz, with the coefficients of Jordan et al.
        gram = x @ x.T
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
    return x


class Optimiser:
    def __init__(self, network: Network) -> None:
        self.kernels = [layer.convolution.weight for layer in network.layers[:-1]]
        self.momenta = [torch.zeros_like(kernel) for kernel in self.kernels]
        rest = [
            weight for weight in network.parameters() if all(weight is not k for k in self.kernels)
        ]
        self.adam = torch.optim.AdamW(rest, weight_decay=0, fused=True)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Apply and clear the gradients; `rate` is a share of the peak learning rate."""
        for kernel, momentum in zip(self.kernels, self.momenta, strict=True):
            assert kernel.grad is not None
            momentum.lerp_(kernel.grad, 1 - MOMENTUM)
            update = _orthogonalised(kernel.grad.lerp(momentum, MOMENTUM).flatten(1))
            kernel.mul_(1 - rate * MUON_RATE * DECAY).sub_(
                update.view(kernel.shape), alpha=rate * MUON_RATE
            )
            kernel.grad = None
        self.adam.param_groups[0]["lr"] = rate * ADAM_RATE
        self.adam.step()
        self.adam.zero_grad()
