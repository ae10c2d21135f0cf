"""Pyramidal KLT on the middle of boxes, with a forward-backward check."""

from camera_daemon._core import box_flow

__all__ = ["box_flow"]
