"""`camera-daemon follow`."""

import argparse
import itertools
import sys
from collections import deque
from contextlib import closing

from camera_daemon.boxes import share_in_view
from camera_daemon.cli.parsing import progress_bar
from camera_daemon.evaluation.rows import row
from camera_daemon.files import refuse_overwriting, replacing
from camera_daemon.sources.opening import open_source
from camera_daemon.types import Box, InputError
from camera_daemon.vision.follower import Follower

LEAST_IN_VIEW = 0.25


def _in_fractions(given: tuple[float, ...], size: tuple[int, int]) -> Box:
    """Pixels count from 1, as in the rows."""
    (x, y, width, height), (across, down) = given, size
    box = (x - 1) / across, (y - 1) / down, (x - 1 + width) / across, (y - 1 + height) / down
    if share_in_view(box, 1, 1) < LEAST_IN_VIEW:
        how_much = "over three quarters " if share_in_view(box, 1, 1) else ""
        raise InputError(f"--box: lies {how_much}outside the frame of {across}x{down}")
    return box


def run(arguments: argparse.Namespace) -> None:
    source, start = open_source(arguments.video), arguments.start_frame
    refuse_overwriting(arguments.out, [arguments.video])
    with (
        replacing(arguments.out) as draft,
        draft.open("w") as out,
        closing(source.frames()) as frames,
        progress_bar() as progress,
    ):
        numbered = enumerate(progress.track(frames, source.frame_count, description="following"), 1)
        number, frame = deque(itertools.islice(numbered, start), maxlen=1).pop()
        if number < start:
            raise InputError(f"--start-frame: the video ends at frame {number}")
        first = _in_fractions(arguments.box, frame.size)
        follower = Follower(frame, first, arguments.scale)
        out.write(row(start, 1, first, frame.size))
        count = arguments.frames and arguments.frames - 1
        for number, frame in itertools.islice(numbered, count):
            if (box := follower.step(frame)) is None:
                print(f"the target was lost at frame {number}", file=sys.stderr)
                break
            out.write(row(number, 1, box, frame.size))
