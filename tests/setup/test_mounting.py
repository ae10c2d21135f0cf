"""Simulated cameras, whose tilt and distance are known."""

import math

import numpy as np
import pytest

from camera_daemon.config import load_config
from camera_daemon.messages import JournalStatus
from camera_daemon.ops.setup.floor_view import floor_view, tilt_degrees
from camera_daemon.ops.setup.mounting import Mounting
from camera_daemon.requests import Look, Status
from camera_daemon.scene.floor import fit_floor
from camera_daemon.service.health import Health
from camera_daemon.service.sensor import Sensor
from camera_daemon.settings import FloorPoint, FloorSettings
from camera_daemon.sources.simulated import Camera, SimulatedScene
from camera_daemon.sources.walker import Walker


def problems(tilt, distance, rate=10, aim=0.8):
    """`aim` is the height at which the camera's axis meets the walkers."""
    up, y = (distance * part(math.radians(tilt)) for part in (math.sin, math.cos))
    walkers = [
        Walker(((0, -2.5, y - 0.6), (4, 2.5, y - 0.6))),
        Walker(((0, 2.5, y + 1), (4, -1, y + 0.5)), (50, 50, 170)),
    ]
    camera = Camera(focal_length=600, elevation=up + aim, tilt=tilt)
    sensor, health, mounting = Sensor(load_config()), Health(0), Mounting()
    for frame in SimulatedScene(walkers, 4, rate, camera).frames():
        sensor.tick(frame.time, round(1e9 * (2e9 + frame.time)))
        seen = sensor.take(frame)
        health.count_frame(0, False)
        if frame.time % 1 == 0:
            report = health.report(
                frame.time, sensor, "running", 0, JournalStatus("", {}, True, "")
            )
        look = Look(seen, report, sensor.pipeline.working_size, 34)
        mounting.observe(look)
    status = Status(report, 0, 4, 1, None, [], "simulated", None, 4 / 3, "")
    findings = mounting.findings(look, status, None)
    return [f"{own.check} {own.found}" for own in findings if own.verdict != "ok"]


@pytest.mark.parametrize(
    ("camera", "expected"),
    [
        ((24, 10), None),
        ((40, 8), None),
        ((24, 32), "people too small"),
        ((58, 7), "view too steep"),
        ((85, 7), "people too few seen"),
        ((24, 10, 4), "frame rate 4.0 fps"),
        ((0, 5, 10, 2.4), "feet most"),
    ],
)
def test_a_poor_mounting_is_named_and_a_good_one_is_not(camera, expected):
    found = problems(*camera)
    assert [own[: len(expected or "")] for own in found] == ([expected] if expected else []), found


@pytest.mark.parametrize("tilt", [15, 40, 70])
def test_the_floor_gives_the_tilt_the_grid_and_the_wrong_point(tilt):
    camera = Camera(tilt=tilt)
    middle = round(camera.elevation / math.tan(math.radians(tilt)))

    def place(x, y):
        return tuple((camera.project(np.array([x, y, 0.0]))[0] / camera.size).tolist())

    marks = [(x, middle + y) for x in (-1, 0, 1) for y in (-1, 0, 1)]
    points = [FloorPoint(place(*mark), mark) for mark in marks]
    settings = FloorSettings(tuple(points))
    assert tilt_degrees(fit_floor(settings), 4 / 3) == pytest.approx(tilt, abs=0.1)
    nearest = [place(-2, middle - 2), place(2, middle - 2)]
    assert floor_view(settings).grid[0] == pytest.approx(np.array(nearest), abs=1e-3)
    points[4] = FloorPoint(points[4].image, (0.1, middle))
    errors = floor_view(FloorSettings(tuple(points))).errors_m
    assert np.argmax(errors) == 4 and 0.07 < errors[4] < 0.1
