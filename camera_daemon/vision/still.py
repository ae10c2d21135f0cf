"""Still images, as the detectors take them."""

import cv2
import numpy as np

from camera_daemon.arrays import Frame, Pixels
from camera_daemon.vision.picture import SHORTEST_SIDE, Picture, new_picture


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
