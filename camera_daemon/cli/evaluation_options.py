"""The options of `evaluate`."""

from pathlib import Path
from typing import get_args

from camera_daemon.cli.parsing import Commands, add_command, add_group, at_least, lazily, plot_file
from camera_daemon.settings import DescriptorName


def _add_tracks(kinds: Commands) -> None:
    tracks = add_command(
        kinds,
        "tracks",
        lazily("evaluate_tracks"),
        "CLEAR MOT, IDF1 and HOTA",
        "camera-daemon evaluate tracks gt.txt hall.txt",
    )
    tracks.add_argument(
        "truth", type=Path, metavar="GT", help="MOTChallenge rows, CAVIAR .xml or Town Centre .top"
    )
    tracks.add_argument("result", type=Path, metavar="RESULT", help="MOTChallenge rows")
    tracks.add_argument("--json", action="store_true")


def _add_detections(kinds: Commands) -> None:
    score = add_command(
        kinds,
        "detections",
        lazily("evaluate_detections"),
        "log-average miss rate, by the Caltech protocol",
        "camera-daemon evaluate detections annotations.json found.json --plot miss-rate.png",
    )
    score.add_argument("truth", type=Path, metavar="GT", help="a COCO file or folder")
    score.add_argument("result", type=Path, metavar="RESULT", help="COCO results")
    score.add_argument("--label", help="the category to score, if the truth has several")
    score.add_argument(
        "--as-labelled",
        action="store_true",
        help="count people under 50 px too, and leave the width of their boxes alone",
    )
    score.add_argument("--plot", type=plot_file, metavar="FILE.png", help="draw the curve")
    score.add_argument("--json", action="store_true")


def _add_descriptors(kinds: Commands) -> None:
    study = add_command(
        kinds,
        "descriptors",
        lazily("evaluate_descriptors"),
        "how well each descriptor tells the people in a video apart",
        "camera-daemon evaluate descriptors hall.mp4 gt.txt --descriptor dct --matrix dct.csv",
    )
    study.add_argument("video", metavar="VIDEO")
    study.add_argument("truth", type=Path, metavar="GT", help="as for `evaluate tracks`")
    study.add_argument(
        "--descriptor",
        action="append",
        choices=get_args(DescriptorName),
        help="may be repeated; default: all",
    )
    study.add_argument(
        "--samples",
        type=at_least(3),
        default=1000,
        metavar="N",
        help="how many boxes to draw (default: 1000)",
    )
    study.add_argument(
        "--matrix", type=Path, metavar="OUT.csv", help="also write all distances among the samples"
    )
    study.add_argument("--json", action="store_true")


def register(commands: Commands) -> None:
    example = "camera-daemon evaluate tracks gt.txt hall.txt"
    kinds = add_group(commands, "evaluate", "KIND", "score results against ground truth", example)
    for add in (_add_tracks, _add_detections, _add_descriptors):
        add(kinds)
