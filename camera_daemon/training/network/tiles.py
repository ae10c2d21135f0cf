"""Composes tiles: a view of a photo, with more people, clutter and an imagined empty scene."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from camera_daemon.arrays import Array, Boxes
from camera_daemon.training.network.material import Material, warp

TILE = 96
HEIGHT = 48
"""The height in pixels at which the network sees a person."""
HEIGHT_RANGE = 1.4
Item = TypeVar("Item")


class View(NamedTuple):
    photo: int
    x: float
    y: float
    scale: float


@dataclass
class Tile:
    photo: int
    transform: Array
    image: Array
    background: Array
    covered: Array
    """How much of each pixel belongs to a person, 0 to 1."""
    boxes: Boxes
    visible: Array
    """The share of each box in view; 0 for a box whose extent is not known."""
    ignored: Boxes
    pasted: Array = field(default_factory=lambda: np.zeros((TILE, TILE), bool))


def _mapped(boxes: Boxes, transform: Array) -> Boxes:
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2 @ transform[:, :2].T + transform[:, 2]
    halves = (boxes[:, 2:] - boxes[:, :2]) / 2 * abs(transform.diagonal())
    return np.hstack([centres - halves, centres + halves])


def _matter(boxes: Boxes) -> Array:
    in_tile = (boxes[:, 2:] > 0).all(1) & (boxes[:, :2] < TILE).all(1)
    return np.asarray(in_tile & (boxes[:, 3] - boxes[:, 1] > HEIGHT / 3))


def _blend(under: Array, over: Array, share: Array) -> Array:
    return cv2.blendLinear(under, over, 1 - share, share)


def region(box: Array) -> tuple[slice, slice]:
    left, top, right, bottom = (box + 0.5).astype(int).tolist()
    return slice(max(top, 0), max(bottom, 0)), slice(max(left, 0), max(right, 0))


class TileMaker:
    def __init__(self, material: Material, random: np.random.Generator) -> None:
        self.material, self.random = material, random
        self._has_cutouts = any(material.cutouts)

    def make(self, hard_view: View | None) -> Tile:
        tile = self._cut(*(self._near(hard_view) if hard_view else self._choose_view()))
        if self._has_cutouts and self._chance(0.55):
            for _ in range(self.random.integers(1, 4)):
                self._paste_person(tile)
        if self._chance(0.15):
            self._paste_obstacle(tile)
        if self._chance(0.3):
            self._stir_background(tile)
        if self._has_cutouts and self._chance(0.15):
            ghost, share, _ = self._cutout(
                self.random.uniform(10, TILE - 10, 2), HEIGHT * self._spread(1.4)
            )
            tile.background = _blend(
                tile.background, ghost, share * np.float32(self.random.uniform(0.4, 1))
            )
        return tile

    def _chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def _spread(self, factor: float) -> float:
        return float(factor ** self.random.uniform(-1, 1))

    def _pick(self, groups: list[list[Item]]) -> Item:
        """A data set counts by the root of its size, so that none dominates."""
        weights = np.cumsum([len(group) ** 0.5 for group in groups])
        group = groups[int(weights.searchsorted(self.random.random() * weights[-1], "right"))]
        return group[self.random.integers(len(group))]

    def _near(self, view: View) -> tuple[int, Array, float]:
        centre = np.array([view.x, view.y]) + self.random.uniform(-14, 14, 2) / view.scale
        return view.photo, centre, view.scale * self._spread(1.15)

    def _choose_view(self) -> tuple[int, Array, float]:
        kind = self.random.random()
        if kind < 0.27:
            photo = int(self.random.integers(len(self.material.photos)))
            size = np.array(self.material.photos[photo].octaves[0].shape[1::-1])
            scale = max(0.55 * self._spread(2.5), TILE / size.min())
            margin = TILE / 2 / scale
            return photo, margin + self.random.random(2) * (size - 2 * margin), scale
        photo, box = self._pick(self.material.examples)
        size = box[2:] - box[:2]
        if kind < 0.37:  # body parts, at the size of a whole person
            scale = min(HEIGHT * 3 * self._spread(1.8) / size[1], 2)
            return photo, box[:2] + self.random.random(2) * size, scale
        scale = HEIGHT * self._spread(HEIGHT_RANGE) * (0.45 if kind < 0.39 else 1) / size[1]
        return photo, box[:2] + size / 2 + self.random.uniform(-1, 1, 2) * (28, 16) / scale, scale

    def _placement(self, source: Array, target: Array, scale: float) -> Array:
        lean = self.random.normal(0, 0.045)
        stretch = self._spread(1.18) * (1 if self._chance(0.5) else -1)
        linear = scale * np.array([[stretch, lean], [-lean * stretch, 1]])
        return np.column_stack([linear, target - linear @ source])

    def _texture(self) -> Array:
        photos = self.material.empty or self.material.photos
        octaves = photos[self.random.integers(len(photos))].octaves
        large_enough = [octave for octave in octaves if min(octave.shape[:2]) >= TILE]
        source = large_enough[-1] if large_enough else cv2.resize(octaves[0], (TILE, TILE))
        top, left = (self.random.integers(side - TILE + 1) for side in source.shape[:2])
        return cv2.cvtColor(source[top : top + TILE, left : left + TILE], cv2.COLOR_RGBA2RGB)

    def _cut(self, index: int, centre: Array, scale: float) -> Tile:
        photo = self.material.photos[index]
        transform = self._placement(centre, np.full(2, TILE / 2), scale)
        image, covered = self._split(warp(photo.octaves, transform, TILE))
        if photo.background and self._chance(0.85):
            background = warp(photo.background, transform, TILE)
        elif covered.any():
            background = _blend(image, self._imagine_behind(image, covered), covered)
        else:
            background = image.copy()
        boxes = _mapped(photo.boxes, transform)
        near = _matter(boxes)
        visible, ignored = photo.whole[near].astype(float), _mapped(photo.ignored, transform)
        ignored = ignored[_matter(ignored)]
        return Tile(index, transform, image, background, covered, boxes[near], visible, ignored)

    @staticmethod
    def _split(with_alpha: Array) -> tuple[Array, Array]:
        return cv2.cvtColor(with_alpha, cv2.COLOR_RGBA2RGB), with_alpha[..., 3] * np.float32(
            1 / 255
        )

    def _imagine_behind(self, image: Array, covered: Array) -> Array:
        """The colours beside the people, row by row, with some unrelated texture."""
        small = (TILE // 4, TILE // 4)
        free = cv2.resize(1 - covered, small, interpolation=cv2.INTER_AREA)[..., None] ** 4 + 1e-3
        colours = cv2.resize(image, small, interpolation=cv2.INTER_AREA) * free
        filled = cv2.blur(colours, (11, 1)) / cv2.blur(free, (11, 1))[..., None]
        smooth, texture = cv2.resize(filled.astype(np.uint8), (TILE, TILE)), self._texture()
        share = self.random.uniform(0, 0.4)
        return cv2.addWeighted(smooth, 1 - share, texture, share, 0)

    def _cutout(self, centre: Array, height: float) -> tuple[Array, Array, Array]:
        cutout = self._pick(self.material.cutouts)
        box = cutout.box
        transform = self._placement((box[:2] + box[2:]) / 2, centre, height / (box[3] - box[1]))
        pixels, share = self._split(warp(cutout.octaves, transform, TILE))
        gain, colour = self._spread(1.4), self.random.uniform(-1.5, 1.5, 2)
        recolour = np.column_stack([np.diag([gain, *colour]), [0, *(128 - 128 * colour)]])
        if self._chance(0.5):
            pixels = cv2.transform(pixels, recolour)
        return pixels, share, _mapped(box[None], transform)[0]

    def _paste_person(self, tile: Tile) -> None:
        heights = tile.boxes[:, 3] - tile.boxes[:, 1]
        company = np.flatnonzero((heights > HEIGHT / 1.5) & (heights < HEIGHT * 1.5))
        in_front = True
        if len(company) and self._chance(0.65):
            anchor = self.random.choice(company)
            box, nearer = tile.boxes[anchor], self.random.normal(0.05, 0.22)
            height = heights[anchor] * self._spread(1.12) * (1 + 0.25 * nearer)
            in_front = nearer > 0
            foot = box[3] + nearer * heights[anchor]
            if in_front and self._chance(
                0.25
            ):  # a camera at eye level: heads line up, the nearer is larger
                height = heights[anchor] * self.random.uniform(1.1, 2.2)
                foot = box[1] + height * self.random.uniform(0.8, 1.03)
            across = self.random.choice([-1, 1]) * self.random.uniform(0.06, 0.5) * height
            centre = np.array([(box[0] + box[2]) / 2 + across, foot - height / 2])
        else:
            height = HEIGHT * self._spread(HEIGHT_RANGE)
            centre = TILE / 2 + self.random.uniform(-1, 1, 2) * (40, 24)
        pixels, share, box = self._cutout(centre, height)
        whole = share.sum() + 1e-3
        if self._chance(0.3):
            self._cast_shadow(tile, box)
        if in_front:
            self._hide(tile, share)
        else:
            share *= 1 - tile.covered
        tile.image = _blend(tile.image, pixels, share)
        tile.covered = np.maximum(tile.covered, share)
        tile.pasted[region(box)] = True
        tile.boxes = np.vstack([tile.boxes, box])
        tile.visible = np.append(tile.visible, share.sum() / whole)

    @staticmethod
    def _hide(tile: Tile, share: Array) -> None:
        for index, box in enumerate(tile.boxes):
            inset = 0.15 * (box[2] - box[0])
            hidden = share[region(box + np.array([inset, 0, -inset, 0]))]
            if hidden.size:
                tile.visible[index] -= cv2.mean(hidden)[0]

    def _cast_shadow(self, tile: Tile, box: Array) -> None:
        height, angle = box[3] - box[1], self.random.uniform(0, 2 * np.pi)
        reach = height * self.random.uniform(0.1, 0.6)
        centre = (
            (box[0] + box[2]) / 2 + reach * np.cos(angle),
            box[3] - 2 + 0.5 * reach * np.sin(angle),
        )
        tilt = np.degrees(np.arctan2(0.5 * np.sin(angle), np.cos(angle)))
        shadow = np.zeros((TILE, TILE), np.float32)
        size = (2.1 * reach, height * self.random.uniform(0.08, 0.25))
        cv2.ellipse(shadow, (centre, size, tilt), self.random.uniform(0.1, 0.6), -1)
        shade = 1 - cv2.blur(shadow, (3, 3)) * (1 - tile.covered)
        tile.image[..., 0] = tile.image[..., 0] * shade

    def _shape(self, size: Array) -> Array:
        share = np.zeros((TILE, TILE), np.float32)
        outline = (tuple(self.random.uniform(0, TILE, 2)), tuple(size), self.random.normal(0, 8))
        if self._chance(0.5):
            cv2.ellipse(share, outline, 1, -1)
        else:
            cv2.fillConvexPoly(share, cv2.boxPoints(outline).astype(np.int32), 1)
        return cv2.blur(share, (2, 2))

    def _paste_obstacle(self, tile: Tile) -> None:
        pole = self._chance(0.4)
        share = self._shape(
            self.random.uniform(*(((2, 40), (9, 150)) if pole else ((10, 10), (60, 45))))
        )
        texture = self._texture()
        self._hide(tile, share)
        tile.image = _blend(tile.image, texture, share)
        if self._chance(0.6):
            tile.background = _blend(tile.background, texture, share)

    def _stir_background(self, tile: Tile) -> None:
        """Vehicles, doors, leaves and changing light are foreground too."""
        kind = self.random.random()
        share = self._shape(self.random.uniform((8, 15), (35, 70) if kind < 0.4 else (200, 200)))
        if kind < 0.7:
            other = self._texture()
        else:
            other = np.roll(tile.background, self.random.integers(-3, 4, 2), (0, 1))
        tile.background = _blend(
            tile.background, other, share * np.float32(self.random.uniform(0.3, 1))
        )
