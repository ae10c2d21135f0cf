"""Still images, as the detectors take them."""

import cv2
import numpy as np

from camera_daemon.arrays import Array, Frame, Pixels
from camera_daemon.vision.picture import SHORTEST_SIDE, Picture, new_picture

_GAINS = 255 / np.array([219, 224, 224])
TO_FULL_RANGE = np.column_stack([np.diag(_GAINS), (0, 128, 128) - _GAINS * (16, 128, 128)])


def frame_of(bgr: Pixels) -> Frame:
    luma, red, blue = (
        np.asarray(plane, np.uint8) for plane in cv2.split(cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb))
    )
    return Frame((luma, blue, red), 0.0, full_range=True)


def picture_of(bgr: Pixels) -> Picture:
    """At its own size, for trainers."""
    frame = frame_of(bgr)
    width, height = frame.size
    picture = new_picture(max(width, SHORTEST_SIDE), max(height, SHORTEST_SIDE))
    picture.load(frame.planes, frame.full_range)
    return picture


def image_of(frame: Frame) -> Array:
    """The other way: BGR, at the size that is stored."""
    luma, blue, red = (cv2.resize(plane, frame.size) for plane in frame.planes)
    planes = cv2.merge([luma, red, blue])
    if not frame.full_range:
        planes = cv2.transform(planes, TO_FULL_RANGE)
    return cv2.cvtColor(planes, cv2.COLOR_YCrCb2BGR)
