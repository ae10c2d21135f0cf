"""`camera-ctl watch` and `replay`."""

import argparse
import itertools
import os
import sys
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import msgspec

from camera_daemon.cli.lines import describe
from camera_daemon.cli.options import add_subscriber_options, daemon_endpoint, subscriber_keys
from camera_daemon.cli.parsing import Commands, add_command, at_least
from camera_daemon.client import Cursor, CursorFile, Gap, Subscriber
from camera_daemon.client.control import NotRunningError, check_listening
from camera_daemon.client.link import decode
from camera_daemon.messages import JOURNALLED, TOPICS, Message
from camera_daemon.stream.endpoints import owning
from camera_daemon.types import InputError

PATIENCE_S = 10.0


def _line(message: Message | Gap, as_json: bool) -> bytes:
    if not as_json:
        return describe(message).encode() + b"\n"
    return b'{"topic":"%s",%s\n' % (message.topic.encode(), msgspec.json.encode(message)[1:])


def _watch(arguments: argparse.Namespace) -> None:
    endpoint = arguments.endpoint or daemon_endpoint(arguments, "stream")
    with Subscriber(
        endpoint, arguments.topic or TOPICS, keys=subscriber_keys(arguments)
    ) as subscriber:
        if sys.stderr.isatty():
            print(f"waiting for messages from {endpoint}", file=sys.stderr)
        for message in itertools.islice(subscriber, arguments.count):
            print(_line(message, arguments.json).decode(), end="", flush=True)


def _fetched(subscriber: Subscriber, follow: bool) -> Iterator[Message | Gap]:
    heard = time.monotonic()
    while follow or not subscriber.caught_up:
        if message := subscriber.receive(0.05):
            yield message
            heard = time.monotonic()
        elif not follow and time.monotonic() - heard > PATIENCE_S:
            raise InputError(
                "the sensor does not answer; check its endpoint, its replay port and the keys"
            )


def _is_wanted(message: Message | Gap, since: datetime | None) -> bool:
    return not since or isinstance(message, Gap) or message.time_ns >= since.timestamp() * 1e9


def _print_from_disk(arguments: argparse.Namespace, state: Path) -> None:
    from camera_daemon.stream.journal import reading_journal

    with reading_journal(state) as journal:
        for topic in arguments.topic or JOURNALLED:
            for message in (decode(topic, body) for body in journal.bodies(topic)):
                if _is_wanted(message, arguments.since):
                    sys.stdout.buffer.write(_line(message, arguments.json))


def _append(arguments: argparse.Namespace, endpoint: str) -> None:
    """The cursor holds the file's length, so a line that was written but not noted is undone."""
    with owning(arguments.out, arguments.out), arguments.out.open("ab", buffering=0) as out:
        place = CursorFile(cursor_path := Path(f"{arguments.out}.cursor"))
        cursor = place.load()
        with arguments.out.open("rb") as written:
            written.seek(cursor.mark)
            if cursor_path.stat().st_size and written.readline() and not written.read(1):
                out.truncate(cursor.mark)
        cursor.mark = out.seek(0, os.SEEK_END)
        place.save(cursor)
        with Subscriber(
            endpoint, arguments.topic or JOURNALLED, cursor, subscriber_keys(arguments)
        ) as subscriber:
            for message in _fetched(subscriber, arguments.follow):
                if _is_wanted(message, arguments.since):
                    line = _line(message, as_json=True)
                    if out.write(line) < len(line):
                        raise InputError(f"{arguments.out}: the disk is full")
                place.save(msgspec.structs.replace(subscriber.cursor, mark=out.tell()))


def _replay(arguments: argparse.Namespace) -> None:
    endpoint = arguments.endpoint or daemon_endpoint(arguments, "stream")
    if endpoint.startswith("ipc://") and not arguments.follow:
        try:
            check_listening(endpoint)
        except NotRunningError:
            if arguments.endpoint or arguments.out or arguments.cursor:
                raise
            _print_from_disk(arguments, Path(endpoint.removeprefix("ipc://")).parent)
            return
    if arguments.out:
        _append(arguments, endpoint)
        return
    cursor, out = arguments.cursor or Cursor(), sys.stdout.buffer
    with Subscriber(
        endpoint, arguments.topic or JOURNALLED, cursor, subscriber_keys(arguments)
    ) as subscriber:
        for message in _fetched(subscriber, arguments.follow):
            if _is_wanted(message, arguments.since):
                out.write(_line(message, arguments.json))
            if arguments.cursor or subscriber.caught_up:
                out.flush()


def register(commands: Commands) -> None:
    watch = add_command(
        commands,
        "watch",
        _watch,
        "print the stream",
        "camera-ctl watch tcp://127.0.0.1:5556 --topic trajectory --json",
    )
    watch.add_argument(
        "--topic", action="append", choices=TOPICS, help="repeat for several; default: all"
    )
    watch.add_argument("--count", type=at_least(1), metavar="N", help="stop after N messages")
    add_subscriber_options(watch)

    replay = add_command(
        commands,
        "replay",
        _replay,
        "print what the journal holds",
        "camera-ctl replay --topic event --follow --out events.jsonl",
    )
    replay.add_argument(
        "--topic", action="append", choices=JOURNALLED, help="repeat for several; default: all"
    )
    replay.add_argument(
        "--since",
        type=datetime.fromisoformat,
        metavar="TIME",
        help="such as 2030-05-17T08:00; local without an offset",
    )
    replay.add_argument("--follow", action="store_true", help="go on with the live messages")
    place = replay.add_mutually_exclusive_group()
    place.add_argument(
        "--cursor",
        type=Path,
        metavar="FILE",
        help="go on from where the last run with this file ended",
    )
    place.add_argument(
        "--out", type=Path, metavar="FILE.jsonl", help="add each message to this file, exactly once"
    )
    add_subscriber_options(replay)
