"""Batches of tiles, made in a second process while the first one learns."""

from collections.abc import Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection

import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.training.network.camera import Camera
from camera_daemon.training.network.material import Material
from camera_daemon.training.network.targets import BOX, CELL_X, CELL_Y, COUNTS, SCORE, targets
from camera_daemon.training.network.tiles import TileMaker, View

ROWS, COLUMNS = 4, 4
MISTAKE_LOGIT = -1.0


def _mosaic(tiles: Sequence[Array]) -> Array:
    """Side by side, tiles have neighbours instead of padding, as places in a real frame do."""
    return np.vstack(
        [np.hstack(tiles[start : start + COLUMNS]) for start in range(0, len(tiles), COLUMNS)]
    )


@dataclass(frozen=True)
class Batch:
    pixels: Array
    wanted: Array
    pasted: Array
    origins: list[tuple[int, Array]]

    def mirrored(self) -> "Batch":
        """A second batch for almost no work. The shift puts the cells' centres back on the grid."""
        wanted = self.wanted[:, ::-1].copy()
        wanted[..., BOX.start] *= -1
        return Batch(np.roll(self.pixels[:, ::-1], -2, 1), wanted, self.pasted, origins=[])

    def mistakes(self, logits: Array) -> list[View]:
        """The place in each tile's photo where the network was most wrong to see a person."""
        empty = (self.wanted[..., SCORE] == 0) & (self.wanted[..., COUNTS] > 0) & ~self.pasted
        by_tile = np.where(empty, logits, -np.inf).reshape(ROWS, len(CELL_Y), COLUMNS, len(CELL_X))
        views = []
        for index, (photo, transform) in enumerate(self.origins):
            cells = by_tile[index // COLUMNS, :, index % COLUMNS]
            if cells.max() > MISTAKE_LOGIT:
                row, column = divmod(int(cells.argmax()), len(CELL_X))
                x, y = np.linalg.solve(
                    transform[:, :2], (CELL_X[column], CELL_Y[row]) - transform[:, 2]
                )
                views.append(View(photo, float(x), float(y), min(float(transform[1, 1]), 2)))
        return views


def serve_batches(connection: Connection, material: Material, seed: int) -> None:
    """Answers each (step, hard views) with a batch that depends on nothing else."""
    random = np.random.default_rng(seed)
    maker, camera = TileMaker(material, random), Camera(random)
    while True:
        step, hard_views = connection.recv()
        random.bit_generator.state = np.random.PCG64([seed, step]).state
        tiles = [
            maker.make(view) for view in hard_views + [None] * (ROWS * COLUMNS - len(hard_views))
        ]
        pixels = _mosaic([camera.film(tile) for tile in tiles])
        wanted = _mosaic([targets(tile) for tile in tiles])
        pasted = _mosaic([tile.pasted[np.ix_(CELL_Y, CELL_X)] for tile in tiles])
        connection.send(
            Batch(pixels, wanted, pasted, [(tile.photo, tile.transform) for tile in tiles])
        )
