"""Journals made by hand."""

from contextlib import closing
from datetime import datetime

import msgspec

from camera_daemon.messages import (
    ClockEvent,
    CountMessage,
    LineCount,
    PathPoint,
    TrajectoryMessage,
)
from camera_daemon.stream.journal import FILE_NAME, Entry, Journal


def instant(text):
    return int(datetime.fromisoformat(text).timestamp())


def count(start, seconds=60, observed=1.0, lines=None, zones=None, rooms=None, run="run"):
    return CountMessage(
        run=run,
        start_ns=start * 10**9,
        end_ns=(start + seconds) * 10**9,
        observed=observed,
        lines={name: LineCount(*pair) for name, pair in (lines or {}).items()},
        zones=zones or {},
        rooms=rooms or {},
    )


def trajectory(end, times, boxes, reason="left"):
    path = [
        PathPoint(time - times[0], tuple(box), ((box[0] + box[2]) / 2, box[3]))
        for time, box in zip(times, boxes, strict=True)
    ]
    start_ns = round((end - path[-1].offset_s) * 1e9)
    return TrajectoryMessage(
        time_ns=end * 10**9,
        id=1,
        label="person",
        start_ns=start_ns,
        path=path,
        reason=reason,
        joined=[],
    )


def write_journal(folder, messages, settings='timezone = "Europe/Vienna"\n'):
    """Returns the configuration file."""
    entries = []
    for seq, message in enumerate(messages, 1):
        message.seq = seq
        summed = message if isinstance(message, CountMessage | ClockEvent) else None
        entries.append(
            Entry(message.topic, seq, seq, False, msgspec.msgpack.encode(message), summed)
        )
    with closing(Journal(folder / FILE_NAME)) as journal:
        journal.append(entries, {})
    config = folder / "config.toml"
    config.write_text(f'state_dir = "."\n{settings}')
    return config
