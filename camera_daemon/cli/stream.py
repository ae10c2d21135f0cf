"""`camera-ctl watch` and `replay`."""

import argparse
import itertools
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from camera_daemon.cli.lines import describe
from camera_daemon.cli.options import add_subscriber_options, daemon_endpoint, subscriber_keys
from camera_daemon.cli.parsing import Commands, add_command, at_least, progress_bar
from camera_daemon.client import Cursor, Gap, Subscriber
from camera_daemon.client.control import NotRunningError, check_listening
from camera_daemon.client.link import decode
from camera_daemon.forwarding.sensors import parse_sensor
from camera_daemon.messages import JOURNALLED, TOPICS, Message
from camera_daemon.ops.message_file import appending, json_line
from camera_daemon.ops.periods import typed_instant
from camera_daemon.types import InputError

PATIENCE_S = 10.0


def _line(message: Message | Gap, as_json: bool) -> bytes:
    return json_line(message) if as_json else describe(message).encode() + b"\n"


def _endpoint(arguments: argparse.Namespace) -> str:
    typed = arguments.endpoint and parse_sensor(arguments.endpoint, None).endpoint
    endpoint = typed or daemon_endpoint(arguments, "stream")
    if endpoint.startswith("ipc://"):
        with suppress(NotRunningError):  # it may yet start, but a permission will not come
            check_listening(endpoint)
    return endpoint


def _watched(subscriber: Subscriber, endpoint: str) -> Iterator[Message | Gap]:
    if first := subscriber.receive(PATIENCE_S):
        yield first
    elif not subscriber.caught_up:
        print(f"no answer yet from {endpoint}; does it run, and need --key?", file=sys.stderr)
    yield from subscriber


def _watch(arguments: argparse.Namespace) -> None:
    endpoint, topics = _endpoint(arguments), arguments.topic or TOPICS
    with Subscriber(endpoint, topics, keys=subscriber_keys(arguments)) as subscriber:
        if sys.stderr.isatty():
            print(f"waiting for messages from {endpoint}", file=sys.stderr)
        for message in itertools.islice(_watched(subscriber, endpoint), arguments.count):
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


def _since_ns(text: str) -> int:
    try:
        return typed_instant(text, None, time.time()) * 10**9
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{text!r} {error}") from None


def _is_wanted(message: Message | Gap, since_ns: int) -> bool:
    return isinstance(message, Gap) or message.time_ns >= since_ns


def _print_from_disk(arguments: argparse.Namespace, state: Path) -> None:
    from camera_daemon.stream.journal import reading_journal

    with reading_journal(state) as journal:
        for topic in arguments.topic or JOURNALLED:
            for message in (decode(topic, body) for body in journal.bodies(topic)):
                if _is_wanted(message, arguments.since):
                    sys.stdout.buffer.write(_line(message, arguments.json))


def _replayer(arguments: argparse.Namespace, endpoint: str, cursor: Cursor | Path) -> Subscriber:
    return Subscriber(endpoint, arguments.topic or JOURNALLED, cursor, subscriber_keys(arguments))


def _print_fetched(arguments: argparse.Namespace, endpoint: str) -> None:
    with _replayer(arguments, endpoint, arguments.cursor or Cursor()) as subscriber:
        for message in _fetched(subscriber, arguments.follow):
            if _is_wanted(message, arguments.since):
                sys.stdout.buffer.write(_line(message, arguments.json))
            if arguments.cursor or subscriber.caught_up:
                sys.stdout.buffer.flush()


def _append(arguments: argparse.Namespace, endpoint: str) -> None:
    with ExitStack() as stack:
        file = stack.enter_context(appending(arguments.out))
        subscriber = stack.enter_context(_replayer(arguments, endpoint, file.start))
        messages: Iterable[Message | Gap] = _fetched(subscriber, arguments.follow)
        if not arguments.follow:
            messages = stack.enter_context(progress_bar()).track(messages, description="fetching")
        for message in messages:
            if _is_wanted(message, arguments.since):
                file.add(message)
            file.note(subscriber.cursor)


def _replay(arguments: argparse.Namespace) -> None:
    endpoint = _endpoint(arguments)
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
    else:
        _print_fetched(arguments, endpoint)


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
        type=_since_ns,
        default=0,
        metavar="TIME",
        help="2030-05-17T08:00, a date, today or yesterday; in this computer's time zone",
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
