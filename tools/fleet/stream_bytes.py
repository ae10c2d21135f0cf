"""Plays a recording through the daemon, with a line and a zone, and measures what it sends.

python -m tools.fleet.stream_bytes VIDEO
"""

import argparse
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import msgspec

from camera_daemon.client import Subscriber
from camera_daemon.messages import HealthMessage
from tools.processes import running_daemon

SITE = """
sensor = "entrance-1"
lines = [{name = "door", start = [0.5, 0], end = [0.5, 1]}]
zones = [{name = "till", points = [[0.6, 0], [1, 0], [1, 1], [0.6, 1]], queue = true}]
rooms = [{name = "shop", lines = ["door"]}]
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video")
    video, sizes = parser.parse_args().video, defaultdict(list)
    with tempfile.TemporaryDirectory() as state, Subscriber(f"ipc://{state}/stream.sock") as stream:
        (site := Path(state, "site.toml")).write_text(SITE)
        with running_daemon(Path(state), "--source", video, "--config", site):
            began = 0.0
            while message := stream.receive(30):
                began = began or time.monotonic()
                encoded = msgspec.msgpack.encode(message), msgspec.json.encode(message)
                sizes[message.topic].append([len(each) for each in encoded])
                if isinstance(message, HealthMessage) and message.is_last:
                    break
            seconds = time.monotonic() - began
    print(f"{seconds:.0f} s\ntopic        messages  msgpack B each  JSON B each  msgpack B/s")
    for topic, rows in sizes.items():
        packed, text = map(sum, zip(*rows, strict=True))
        each = f"{packed / len(rows):14.0f}  {text / len(rows):11.0f}"
        print(f"{topic:<12} {len(rows):8}  {each}  {packed / seconds:11.0f}")


if __name__ == "__main__":
    main()
