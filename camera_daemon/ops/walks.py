"""Cuts people's tracks into the short, even steps that self-calibration learns from."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from camera_daemon.arrays import Array, Boxes, Frame
from camera_daemon.messages import TOPICS, ConditionEvent, TrajectoryMessage
from camera_daemon.ops.records import decoded
from camera_daemon.outcome import Outcome
from camera_daemon.settings import Config

STEP_S = 1.2  # one stride: legs are where they were, and the jitter of a box is small beside it
LONGEST_GAP_S = 0.65
MARGIN = 0.01  # of the frame: a box that reaches the edge may be cut off
MOST_WALKS, MOST_STEPS_A_WALK = 1000, 40


class Walk(NamedTuple):
    times: Array
    boxes: Boxes
    """In fractions of the frame."""


class Steps(NamedTuple):
    """Each has three moments: its start, middle and end."""

    person: Array
    boxes: Array
    """Step, moment, edge."""

    def neighbours(self) -> Array:
        """Like `boxes`, but from the middle of the step before to that of the step after."""
        follows = np.isclose(self.boxes[1:, 0], self.boxes[:-1, 2]).all(axis=1)
        before, after = np.append(False, follows), np.append(follows, False)
        own = np.arange(len(self.boxes))
        around = self.boxes[np.column_stack([own - before, own, own + after]), 1]
        return np.where((before | after)[:, None, None], around, self.boxes)


def last_move(db: sqlite3.Connection) -> int:
    """When the camera was last reported as moved, or else 0."""
    for [body] in db.execute("SELECT body FROM event WHERE NOT personal ORDER BY seq DESC"):
        event = decoded(body, TOPICS["event"])
        if isinstance(event, ConditionEvent) and event.condition == "moved":
            return event.time_ns // 10**9
    return 0


def journalled_walks(trajectories: Iterable[TrajectoryMessage]) -> Iterator[Walk]:
    for trajectory in trajectories:
        table = np.array([(point.offset_s, *point.box) for point in trajectory.path])
        yield Walk(table[:, 0], table[:, 1:])


def tracked_walks(frames: Iterable[Frame], config: Config) -> Iterator[Walk]:
    from camera_daemon.pipeline import Pipeline  # the journal's walks need no detector

    def walks(outcome: Outcome) -> Iterator[Walk]:
        return (Walk(np.array(ended.times), np.array(ended.boxes)) for ended in outcome.finished)

    pipeline = Pipeline(config)
    for frame in frames:
        yield from walks(pipeline.step(frame))
    yield from walks(pipeline.finish("source_ended"))


def _steps(walk: Walk) -> Array:
    whole = ((walk.boxes > MARGIN) & (walk.boxes < 1 - MARGIN)).all(axis=1)
    whole &= walk.boxes[:, 3] > walk.boxes[:, 1]
    times, boxes = walk.times[whole], walk.boxes[whole]
    found = [np.zeros((0, 3, 4))]
    for run in np.split(np.arange(len(times)), np.flatnonzero(np.diff(times) > LONGEST_GAP_S) + 1):
        if len(run) > 2:
            starts = np.arange(times[run[0]], times[run[-1]] - STEP_S, STEP_S)
            moments = starts[:, None] + (0, STEP_S / 2, STEP_S)
            edges = [np.interp(moments, times[run], edge) for edge in boxes[run].T]
            found.append(np.stack(edges, axis=-1))
    steps = np.concatenate(found)
    # Whoever stays in one place may be seated, or a dummy.
    moved = np.abs(steps[:, 2] - steps[:, 0]).max(axis=1) > 0.1 * (steps[:, 1, 3] - steps[:, 1, 1])
    return np.asarray(steps[moved][:MOST_STEPS_A_WALK])


def steps_of(walks: Iterable[Walk]) -> Steps:
    """Stops reading when it has enough."""
    kept = [np.zeros((0, 3, 4))]
    for walk in walks:
        if len(steps := _steps(walk)):
            kept.append(steps)
        if len(kept) > MOST_WALKS:
            break
    lengths = [len(steps) for steps in kept[1:]]
    return Steps(np.repeat(np.arange(len(lengths)), lengths), np.concatenate(kept))
