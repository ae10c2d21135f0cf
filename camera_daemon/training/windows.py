"""Which windows of a labelled image a sliding-window detector should learn from."""

import numpy as np

from camera_daemon._core import hidden_shares
from camera_daemon.arrays import Array, Boxes
from camera_daemon.boxes import overlaps
from camera_daemon.training.dataset import LabelledImage, is_whole
from camera_daemon.types import InputError

FEWEST_EXAMPLES = 20
FEW_BOXES, MOST_COPIES = 3000, 16  # with fewer, shifted copies have to stand in for variety


def clear_boxes(boxes: Boxes, image_height: int, aspect: float, least_height: float) -> Boxes:
    """Whole, large enough, and not hidden by a nearer one."""
    hidden = hidden_shares(boxes, boxes)
    large = boxes[:, 3] - boxes[:, 1] >= least_height
    return np.asarray(boxes[is_whole(boxes, image_height, aspect) & large & (hidden < 0.3)])


def extra_copies(box_count: int) -> int:
    return min(FEW_BOXES // box_count, MOST_COPIES)


def require_enough(count: int, label: str, least_height: float) -> None:
    if count < FEWEST_EXAMPLES:
        raise InputError(
            f"the data has {count} whole, unhidden {label!r} boxes of at least "
            f"{least_height:.0f} px; training needs {FEWEST_EXAMPLES}"
        )


def is_wrong(boxes: Boxes, image: LabelledImage, missed_overlap: float) -> Array:
    """True for windows that overlap every labelled box less than `missed_overlap`."""
    centres, ignored = (boxes[:, None, :2] + boxes[:, None, 2:4]) / 2, image.ignored
    in_ignored = np.any(((centres > ignored[:, :2]) & (centres < ignored[:, 2:])).all(2), 1)
    nearest = overlaps(boxes, np.concatenate([image.boxes, ignored])).max(1, initial=0)
    return np.asarray(~in_ignored & (nearest < missed_overlap))
