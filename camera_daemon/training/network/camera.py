"""Turns a tile into input as a poor camera and an imperfect background model would."""

import cv2
import numpy as np

from camera_daemon.arrays import Array, Planes
from camera_daemon.training.network.material import OUTSIDE
from camera_daemon.training.network.tiles import TILE, Tile, region
from camera_daemon.vision.picture import measure_difference

LEVELS = np.linspace(0, 1, 256)


def _planes(image: Array) -> Planes:
    luma, blue, red = np.ascontiguousarray(image.transpose(2, 0, 1))
    return luma, blue, red


class Camera:
    def __init__(self, random: np.random.Generator) -> None:
        self.random = random
        self._noise = (
            random.normal(0, (16, 7, 7), (4 * TILE, 4 * TILE, 3)).clip(-99, 99).astype(np.int8)
        )

    def film(self, tile: Tile) -> Array:
        """Y, U, V and the difference from the background."""
        pair = self._blur(self._expose(np.hstack([tile.image, self._learned_background(tile)])))
        image, background = self._add_noise(pair[:, :TILE]), pair[:, TILE:]
        if self._chance(0.25):
            image, background = self._compress(image), self._compress(background)
        if self._chance(0.12):
            changed = np.zeros((TILE, TILE), np.uint8)  # the first frame is its own background
        else:
            changed = measure_difference(_planes(image), _planes(background))
        seen = cv2.merge([image, changed])
        soft = cv2.GaussianBlur(seen, (5, 5), self.random.uniform(0.3, 1.1))
        soft[..., 0] = image[..., 0]  # colour and difference come at half the resolution
        if self._chance(0.13):
            self._cut_off(tile, soft)
        return soft

    def _chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def _learned_background(self, tile: Tile) -> Array:
        background = tile.background
        for box in tile.boxes:
            kind, place = self.random.random(), region(box + np.array([-2, -2, 2, 2]))
            if kind < 0.1:  # stood there from the start
                background[place] = tile.image[place]
            elif kind < 0.2:  # has only just set off
                shift = np.rint(self.random.normal(0, (1, 4))).astype(int)
                background[place] = np.roll(tile.image, shift, (0, 1))[place]
            elif kind < 0.28:  # lingers, and is partly absorbed
                share = self.random.uniform(0.3, 0.8)
                background[place] = (1 - share) * background[place] + share * tile.image[place]
        drift = (self.random.normal(1, 0.1 if self._chance(0.1) else 0.015), 1, 1, 0)
        return cv2.multiply(background, np.array(drift))

    def _expose(self, pair: Array) -> Array:
        night = self._chance(0.08)
        contrast = self.random.uniform(0.2, 0.5) if night else self.random.uniform(0.55, 1.25)
        black = (
            self.random.uniform(0, 25)
            if night
            else self.random.uniform(-10, 25 + 130 * max(1 - contrast, 0))
        )
        luma = black + 255 * contrast * LEVELS ** (1.5 ** self.random.uniform(-1, 1))
        table = np.column_stack([luma.clip(0, 255), np.arange(256), np.arange(256)]).astype(
            np.uint8
        )
        grey = self._chance(0.1)
        saturation = 0 if grey else contrast * self.random.uniform(0.5, 1.5)
        hue = self.random.normal(0, 1.5 if self._chance(0.2) else 0.2)
        mix = np.eye(3, 4)
        mix[1:, 1:3] = saturation * np.array(
            [[np.cos(hue), -np.sin(hue)], [np.sin(hue), np.cos(hue)]]
        )
        mix[1:, 3] = 128 - 128 * mix[1:, 1:3].sum(1) + self.random.normal(0, 0 if grey else 4, 2)
        return cv2.transform(cv2.LUT(pair, table[None]), mix)

    def _blur(self, pair: Array) -> Array:
        if self._chance(0.4):
            across, down = self.random.uniform(0.3, (1.2, 0.9))
            return cv2.GaussianBlur(pair, (5, 5), sigmaX=across, sigmaY=down)
        return pair

    def _add_noise(self, image: Array) -> Array:
        top, left = self.random.integers(3 * TILE, size=2)
        noise = self._noise[top : top + TILE, left : left + TILE]
        return cv2.addWeighted(
            image, 1, noise, 0.02 + self.random.exponential(0.07), 0, dtype=cv2.CV_8U
        )

    def _compress(self, image: Array) -> Array:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(self.random.integers(35, 90))]
        luma = cv2.imdecode(cv2.imencode(".jpg", image[..., 0], quality)[1], cv2.IMREAD_GRAYSCALE)
        compressed = image.copy()
        compressed[..., 0] = luma
        return compressed

    def _cut_off(self, tile: Tile, seen: Array) -> None:
        """The edge of the frame. Boxes keep their whole extent."""
        axis = 1 if self._chance(0.55) else 0
        depth = int(self.random.integers(12, TILE // 2))
        far_side = self._chance(0.75 if axis else 0.5)
        start, end = (TILE - depth, TILE) if far_side else (0, depth)
        seen.swapaxes(0, 1 - axis)[start:end] = OUTSIDE
        low, high = tile.boxes[:, axis], tile.boxes[:, axis + 2]
        beyond = high - start if far_side else end - low
        tile.visible *= 1 - (beyond / (high - low)).clip(0, 1)
