"""The plain values that all layers share."""

from typing import Literal

Box = tuple[float, float, float, float]
"""Left, top, right, bottom. A pixel's centre is at +0.5."""
Point = tuple[float, float]
EndReason = Literal["left", "lost", "never_moved", "source_ended", "source_lost", "stopped"]
Condition = Literal["ok", "down", "dark", "covered", "frozen", "defocused", "moved"]

LONGEST_SIDE = 8192


class InputError(Exception):
    """Something the user gave cannot be used. The text is one line: what, and why."""


def one_line(error: InputError | OSError) -> str:
    text = str(error)
    if isinstance(error, OSError) and error.filename:
        text = f"{error.filename}: {error.strerror}"
    return " ".join(text.splitlines())


def foot(box: Box) -> Point:
    return (box[0] + box[2]) / 2, box[3]
