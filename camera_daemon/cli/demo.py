"""`camera-daemon demo`: the real daemon and a real subscriber, on a simulated scene."""

import argparse
import signal
import tempfile
import threading

from camera_daemon.cli.lines import describe
from camera_daemon.cli.parsing import overrides_from
from camera_daemon.client import Subscriber
from camera_daemon.config import load_config, local_endpoint
from camera_daemon.messages import FrameMessage, HealthMessage
from camera_daemon.service.serving import serve
from camera_daemon.sources.opening import SIMULATED

FRAMES_A_LINE = 25
LINE = 'lines=[{name = "middle", start = [0.5, 0], end = [0.5, 1]}]'


def _show_stream(endpoint: str) -> None:
    try:
        _print_stream(endpoint)
    except BrokenPipeError:  # the reader has seen enough
        signal.raise_signal(signal.SIGTERM)


def _print_stream(endpoint: str) -> None:
    with Subscriber(endpoint) as subscriber:
        for message in subscriber:
            if isinstance(message, HealthMessage):
                if message.is_last:
                    return
            elif not isinstance(message, FrameMessage) or message.seq % FRAMES_A_LINE == 0:
                print(describe(message), flush=True)


def run(arguments: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        overrides = [
            LINE,
            *overrides_from(arguments),
            f"source={SIMULATED}",
            f"sensor={SIMULATED}",
            f"state_dir={folder}",
        ]
        endpoint = local_endpoint(load_config(arguments.config, overrides), "stream")
        print("A SIMULATED scene: four walkers in 15 s, found by the real detector.")
        print(
            "This is what a subscriber receives; of the frames, one a second is shown.", flush=True
        )
        subscriber = threading.Thread(target=_show_stream, args=[endpoint], daemon=True)
        subscriber.start()
        serve(arguments.config, overrides)
        subscriber.join(timeout=2)
    print("To see it: camera-daemon track simulated --out rows.txt --render simulated.mp4")
