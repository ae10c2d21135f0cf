"""A simulated scene with exact truth, for the demo and for tests. It says nothing of accuracy."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from camera_daemon.arrays import Array, Frame
from camera_daemon.sources.walker import Walker
from camera_daemon.types import Box

SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Camera:
    """A pinhole above the floor's origin, looking along +y and down by `tilt` degrees."""

    size: tuple[int, int] = (640, 480)
    focal_length: float = 760
    elevation: float = 4.2
    tilt: float = 24

    @property
    def matrix(self) -> Array:
        sine, cosine = np.sin(np.radians(self.tilt)), np.cos(np.radians(self.tilt))
        rotation = np.array([[1, 0, 0], [0, -sine, -cosine], [0, cosine, -sine]])
        focal, (width, height) = self.focal_length, self.size
        lens = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
        return np.asarray(lens @ np.column_stack([rotation, -self.elevation * rotation[:, 2]]))

    def project(self, points: Array) -> tuple[Array, Array]:
        """Pixels, and pixels a metre at each point."""
        matrix = self.matrix
        seen = points @ matrix[:, :3].T + matrix[:, 3]
        return seen[..., :2] / seen[..., 2:], self.focal_length / seen[..., 2]


class SimulatedScene:
    def __init__(
        self,
        walkers: Sequence[Walker],
        seconds: float,
        rate: float = 25,
        camera: Camera | None = None,
    ) -> None:
        self.walkers, self.rate, self.camera = walkers, rate, camera or Camera()
        self.frame_count: int | None = round(seconds * rate)
        random = np.random.default_rng(0)
        self._floor = self._draw_floor(random)
        width, height = self.camera.size
        self._noise = random.normal(0, 1.5, (height + 64, width)).astype(np.int8)

    def frames(self) -> Generator[Frame]:
        for index in range(self.frame_count or 0):
            yield self.frame(index / self.rate)

    def truth(self, time: float) -> dict[int, Box]:
        """The box of each walker, numbered from 1, whose middle is in view."""
        boxes = {}
        for number, walker in enumerate(self.walkers, 1):
            if walker.present(time):
                ends, radii = self._outline(walker, time)
                margins = radii[:, None, None]
                low, high = (ends - margins).min((0, 1)), (ends + margins).max((0, 1))
                if ((low + high > 0) & (low + high < 2 * np.array(self.camera.size))).all():
                    boxes[number] = (low[0], low[1], high[0], high[1])
        return boxes

    def frame(self, time: float) -> Frame:
        image = self._floor.copy()
        present = [walker for walker in self.walkers if walker.present(time)]
        for walker in sorted(present, key=lambda walker: -walker.position(time)[1]):
            self._draw(image, walker, time)
        width, height = self.camera.size
        planes: Array = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
        noise = self._noise[round(time * 997) % 64 :][:height]
        luma = np.asarray(cv2.add(planes[:height], noise, dtype=cv2.CV_8U), np.uint8)
        blue, red = planes[height:].reshape(2, height // 2, width // 2)
        return Frame((luma, blue, red), time)

    def _outline(self, walker: Walker, time: float) -> tuple[Array, Array]:
        limbs = walker.limbs(time)
        ends, scales = self.camera.project(np.array([limb[:2] for limb in limbs]))
        return ends, scales.mean(1) * [limb.radius for limb in limbs]

    def _draw(self, image: Array, walker: Walker, time: float) -> None:
        limbs, (ends, radii) = walker.limbs(time), self._outline(walker, time)
        points = np.rint((ends - 0.5) * 2**SUBPIXEL_BITS).astype(int)
        for index in np.argsort([-limb.start[1] - limb.end[1] for limb in limbs], kind="stable"):
            # A dark edge and a lighter core make a limb look round.
            for light, share in ((0.75, 1.0), (1.0, 0.6)):
                colour = [light * part for part in limbs[index].colour]
                thickness = max(round(2 * share * radii[index]) - 1, 1)
                start, end = points[index].tolist()
                cv2.line(image, start, end, colour, thickness, cv2.LINE_AA, SUBPIXEL_BITS)

    def _draw_floor(self, random: np.random.Generator) -> Array:
        """Half-metre paving with grain, repeating every 16 m."""
        slabs, slab_pixels = 32, 32
        shades = random.normal(0, 5, (slabs, slabs, 1)) + np.array([150, 156, 160])
        texture = shades.repeat(slab_pixels, 0).repeat(slab_pixels, 1)
        texture += random.normal(0, 5, (*texture.shape[:2], 1))
        texture[::slab_pixels] = texture[:, ::slab_pixels] = 125
        camera, metres_a_pixel = self.camera, 0.5 / slab_pixels
        to_image = camera.matrix[:, [0, 1, 3]] @ np.diag([metres_a_pixel, metres_a_pixel, 1])
        paving = texture.astype(np.uint8)
        floor = cv2.warpPerspective(paving, to_image, camera.size, borderMode=cv2.BORDER_WRAP)
        horizon = camera.size[1] / 2 - camera.focal_length * np.tan(np.radians(camera.tilt))
        floor[: max(int(horizon) + 12, 0)] = (185, 180, 175)
        soft, white = cv2.GaussianBlur(floor, (3, 3), 0.7), (255, 255, 255)
        return cv2.putText(soft, "SIMULATED", (8, 22), cv2.FONT_HERSHEY_SIMPLEX, 0.6, white)


def demo_scene() -> SimulatedScene:
    pausing = (3, -4.2, 7.4), (6, -0.5, 7.6), (8, -0.5, 7.6), (11.5, 4.2, 7.2)
    turning = (5, 6.6, 13.5), (9, 1.5, 12.5), (14, -5.0, 9.0)
    walkers = [
        Walker(((0, -4.8, 9.0), (7.5, 4.8, 9.6))),
        Walker(((1, 5.8, 11.5), (10, -5.8, 11.0)), (50, 50, 170), (45, 45, 45), 1.68),
        Walker(pausing, (70, 120, 50), (110, 70, 50), 1.82),
        Walker(turning, (215, 215, 220), (50, 40, 35), 1.72),
    ]
    return SimulatedScene(walkers, seconds=15)
