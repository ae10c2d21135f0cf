"""`camera-daemon run`."""

import argparse
import logging

from camera_daemon.cli.parsing import config_from
from camera_daemon.service.daemon import serve


def run(arguments: argparse.Namespace) -> None:
    logging.basicConfig(level=logging.INFO, format="camera-daemon: %(message)s")
    serve(config_from(arguments))
