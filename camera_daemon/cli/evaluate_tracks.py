"""`camera-daemon evaluate tracks`."""

import argparse
import json

from camera_daemon.evaluation.tracks import score_tracks
from camera_daemon.evaluation.truth import read_result, read_truth


def run(arguments: argparse.Namespace) -> None:
    scores = score_tracks(read_truth(arguments.truth), read_result(arguments.result))
    if arguments.json:
        print(json.dumps(scores))
    else:
        for name, value in scores.items():
            print(
                f"{name.replace('_', ' '):<16}{value:>8}{' %' if isinstance(value, float) else ''}"
            )
