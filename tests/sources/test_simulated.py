import numpy as np
import pytest

from camera_daemon.sources.simulated import Camera, SimulatedScene
from camera_daemon.sources.walker import Walker


@pytest.mark.parametrize("time", [0.3, 1.0, 1.4, 2.5])
def test_the_truth_is_the_outline_of_what_is_drawn(time):
    walker = Walker(((0, -2, 7), (2, 1, 10), (3, 1, 10)))
    scene, empty = SimulatedScene([walker], 3), SimulatedScene([], 3)
    rows, columns = np.nonzero(
        abs(scene.frame(time).planes[0].astype(int) - empty.frame(time).planes[0]) > 15
    )
    assert scene.truth(time)[1] == pytest.approx(
        (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1), abs=2
    )


def test_the_camera_looks_where_its_tilt_says():
    camera = Camera(elevation=5, tilt=45)
    pixel, scale = camera.project(np.array([0, 5.0, 0]))
    assert pixel == pytest.approx((320, 240))
    assert scale == pytest.approx(camera.focal_length / 50**0.5)
