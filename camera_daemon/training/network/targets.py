"""What each output cell should say, and the loss for saying something else."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from camera_daemon.arrays import Array
from camera_daemon.training.network.tiles import HEIGHT, HEIGHT_RANGE, TILE, Tile

CELL_X = np.arange(1, TILE, 4)
CELL_Y = np.arange(1, TILE, 8)
LEAST_VISIBLE = 0.25
DOUBTFUL_RANGE = 1.7
"""Between HEIGHT_RANGE and this, a person may or may not be found; beyond it, not."""
SCORE, COUNTS, BOX_WEIGHT, BOX = 0, 1, 2, slice(3, 7)


def targets(tile: Tile) -> Array:
    """Per cell: the score, whether it counts, the box's weight, and the box in units of HEIGHT."""
    wanted = np.zeros((len(CELL_Y), len(CELL_X), 7), np.float32)
    wanted[..., BOX] = (0, 0, 1, 1)
    counts = np.ones(wanted.shape[:2], bool)
    centres = (tile.boxes[:, :2] + tile.boxes[:, 2:]) / 2
    sizes = tile.boxes[:, 2:] - tile.boxes[:, :2]
    off_scale = np.exp(abs(np.log(sizes[:, 1] / HEIGHT)))
    near_scale = off_scale < DOUBTFUL_RANGE
    known = near_scale & (tile.visible >= LEAST_VISIBLE)
    unknown_extent = (tile.visible == 0) & (sizes[:, 1] < HEIGHT * DOUBTFUL_RANGE)
    for left, top, right, bottom in (*tile.ignored, *tile.boxes[unknown_extent]):
        rows = slice(*CELL_Y.searchsorted([top, max(bottom, top + 0.7 * HEIGHT)]))
        counts[rows, slice(*CELL_X.searchsorted([left, right]))] = False
    if near_scale.any():
        centres, sizes, known = centres[near_scale], sizes[near_scale], known[near_scale]
        across = np.broadcast_to(centres[:, 0] - CELL_X[:, None], (*counts.shape, len(centres)))
        down = np.broadcast_to(centres[:, 1] - CELL_Y[:, None, None], across.shape)
        distance = (across / 4) ** 2 + (down / 7) ** 2 + 0.5 * ~known
        owner = distance.argmin(2)
        across, down = (
            np.take_along_axis(offset, owner[..., None], 2)[..., 0] for offset in (across, down)
        )
        score = ((6.5 - abs(across)) / 4).clip(0, 1) * ((12 - abs(down)) / 7).clip(0, 1)
        reach = (abs(across) < 7.5) & (abs(down) < 13)
        in_range = known[owner] & (off_scale[near_scale][owner] <= HEIGHT_RANGE)
        counts = np.where(score > 0, in_range, counts)
        wanted[..., SCORE] = score * in_range
        wanted[..., BOX_WEIGHT] = known[owner] * (score + 0.15 * reach) * np.where(in_range, 1, 0.5)
        wanted[..., BOX] = np.dstack([across, down, sizes[owner]]) / HEIGHT
    wanted[..., COUNTS] = counts
    return wanted


def loss(output: Tensor, wanted: Tensor) -> Tensor:
    """Focal loss on a score that foretells the box's overlap, and generalised IoU on the box."""
    logits, chosen = output[..., 0], wanted[..., BOX_WEIGHT] > 0
    found, (centre, size) = output[chosen][:, 1:], wanted[chosen][:, BOX].chunk(2, 1)
    found_centre, found_size = found[:, :2], found[:, 2:].clamp(max=2).exp()
    lows = torch.stack([centre - size / 2, found_centre - found_size / 2])
    highs = torch.stack([centre + size / 2, found_centre + found_size / 2])
    shared = (highs.amin(0) - lows.amax(0)).clamp(min=0).prod(1)
    union = size.prod(1) + found_size.prod(1) - shared
    overlap = shared / union
    box_loss = 2 - overlap - union / (highs.amax(0) - lows.amin(0)).prod(1)

    score = wanted[..., SCORE].clone()
    score[chosen] *= (overlap.detach() / 0.8).clamp(0.3, 1)
    entropy = functional.binary_cross_entropy_with_logits(logits, score, reduction="none")
    focus = (logits.sigmoid() - score).abs() + 0.02
    total: Tensor = (entropy * focus * wanted[..., COUNTS]).sum() + 2 * (
        box_loss * wanted[chosen][:, BOX_WEIGHT]
    ).sum()
    return total / (wanted[..., SCORE].sum() + 10)
