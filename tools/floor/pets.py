"""The true floor of PETS09-S2L1, from its Tsai calibration."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from camera_daemon.arrays import Array

SIZE = np.array([768, 576])


def true_metres(calibration: Path, fractions: Array) -> Array:
    camera = {
        key: float(value)
        for part in ElementTree.parse(calibration).getroot()
        for key, value in part.attrib.items()
    }
    sensor = fractions * SIZE - 0.5 - (camera["cx"], camera["cy"])
    sensor *= camera["dpx"] / camera["sx"], camera["dpy"]
    sensor *= 1 + camera["kappa1"] * (sensor**2).sum(axis=1, keepdims=True)
    rotation = np.eye(3)
    for axis, plane in (("rx", (1, 2)), ("ry", (2, 0)), ("rz", (0, 1))):
        turn, sine, cosine = np.eye(3), np.sin(camera[axis]), np.cos(camera[axis])
        turn[np.ix_(plane, plane)] = [[cosine, -sine], [sine, cosine]]
        rotation = turn @ rotation
    rays = np.column_stack([sensor, np.full(len(sensor), camera["focal"])]) @ rotation
    eye = -np.array([camera["tx"], camera["ty"], camera["tz"]]) @ rotation
    return np.asarray((eye[:2] - eye[2] * rays[:, :2] / rays[:, 2:]) / 1000)
