"""Random walkers for the simulated scene, for any camera."""

import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.sources.simulated import Camera
from camera_daemon.sources.walker import Walker

SMALLEST_SHARE = 0.09  # of the frame's height, for the farthest person


def _floor_in_view(camera: Camera, random: np.random.Generator) -> Array:
    """Places at which a whole person is seen, evenly over the floor."""
    places = random.uniform((-30, 0, 0), (30, 60, 0), (100_000, 3))
    feet, heads = (camera.project(places + np.array([0, 0, up]))[0] for up in (0, 1.9))
    inside = ((feet > 0) & (feet < camera.size) & (heads > 0) & (heads < camera.size)).all(axis=1)
    tall = feet[:, 1] - heads[:, 1] > SMALLEST_SHARE * camera.size[1]
    return np.asarray(places[inside & tall, :2])


def crowd(
    camera: Camera, people: int, seed: int, gap_s: float = 3, heading: float | None = None
) -> list[Walker]:
    """Each has a height and a pace, and turns once. With `heading`, in degrees from the x axis,
    all walk that way or back, as in a corridor."""
    random = np.random.default_rng(seed)
    places, walkers = _floor_in_view(camera, random), []
    for number in range(people):
        stops = random.choice(places, 3)
        if heading is not None:
            way = np.array([np.cos(np.radians(heading)), np.sin(np.radians(heading))])
            stops = stops[0] + random.choice((-1, 1)) * np.outer((-5, 0, 5), way)
        paces = random.normal(1.3, 0.18) * random.normal(1, 0.06, 2)
        seconds = np.linalg.norm(np.diff(stops, axis=0), axis=1) / paces + 1e-3
        times = gap_s * number + np.append(0, seconds.cumsum())
        shirt, trousers = random.integers(30, (220, 110), (3, 2)).T.tolist()
        waypoints = tuple(map(tuple, np.column_stack([times, stops]).tolist()))
        walkers.append(Walker(waypoints, tuple(shirt), tuple(trousers), random.normal(1.72, 0.09)))
    return walkers
