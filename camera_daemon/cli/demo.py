"""`camera-daemon demo`: the real daemon and a real subscriber, on a simulated scene."""

import argparse
import tempfile
import threading

import msgspec

from camera_daemon.cli.lines import describe
from camera_daemon.cli.parsing import config_from
from camera_daemon.client import Subscriber
from camera_daemon.config import publish_endpoint
from camera_daemon.messages import FrameMessage, HealthMessage
from camera_daemon.service.daemon import serve
from camera_daemon.sources.opening import SIMULATED

FRAMES_A_LINE = 25


def _print_stream(endpoint: str) -> None:
    with Subscriber(endpoint) as subscriber:
        for message in subscriber:
            if isinstance(message, HealthMessage):
                if message.source_state != "running":
                    return
            elif not isinstance(message, FrameMessage) or message.seq % FRAMES_A_LINE == 0:
                print(describe(message), flush=True)


def run(arguments: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        config = msgspec.structs.replace(
            config_from(arguments), source=SIMULATED, sensor=SIMULATED, state_dir=folder
        )
        print("A SIMULATED scene: four walkers in 15 s, found by the real detector.")
        print(
            "This is what a subscriber receives; of the frames, one a second is shown.", flush=True
        )
        subscriber = threading.Thread(
            target=_print_stream, args=[publish_endpoint(config)], daemon=True
        )
        subscriber.start()
        serve(config)
        subscriber.join(timeout=2)
    print("To see it: camera-daemon track simulated --out rows.txt --render simulated.mp4")
