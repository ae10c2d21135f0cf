"""The options of `detect` and `train`."""

from pathlib import Path

from camera_daemon.cli.parsing import (
    Commands,
    add_command,
    add_config_options,
    at_least,
    lazily,
    plot_file,
)


def _add_detect(commands: Commands) -> None:
    detect = add_command(
        commands,
        "detect",
        lazily("detect"),
        "find objects in still images, into COCO results",
        "camera-daemon detect photos/ --preset icf --out found.json",
    )
    detect.add_argument(
        "images",
        type=Path,
        metavar="IMAGE_OR_FOLDER",
        help="a folder with annotations.json gives its images and their ids",
    )
    detect.add_argument("--out", type=Path, required=True, metavar="FILE.json")
    add_config_options(detect)


def _add_train(commands: Commands) -> None:
    train = add_command(
        commands,
        "train",
        lazily("train"),
        "train a detector on labelled images or video",
        "camera-daemon train --method cascade my-coco-folder --out my-model.npz",
    )
    train.add_argument(
        "data",
        type=Path,
        nargs="+",
        metavar="DATA",
        help="a COCO file or folder, or a MOTChallenge folder",
    )
    train.add_argument("--out", type=Path, required=True, metavar="MODEL.npz")
    train.add_argument(
        "--method",
        choices=("cascade", "icf", "network"),
        default="cascade",
        help="default: cascade",
    )
    train.add_argument("--label", help="the category to learn, if the data has several")
    train.add_argument(
        "--rounds",
        type=at_least(0),
        default=1,
        metavar="N",
        help="cascade: hard-negative rounds for each of the last three stages (default: 1)",
    )
    train.add_argument(
        "--steps",
        type=at_least(1),
        default=20_000,
        metavar="N",
        help="network: training steps (default: 20000)",
    )
    train.add_argument("--seed", type=at_least(0), default=0, metavar="N")
    train.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="icf: change the recipe, as in trees=500 or clusters=2",
    )
    train.add_argument(
        "--background",
        type=Path,
        nargs="+",
        default=[],
        metavar="DATA",
        help="icf: more data for counter-examples only, such as sets with untidy boxes",
    )
    train.add_argument(
        "--plot",
        type=plot_file,
        metavar="FILE.png",
        help="icf: draw the loss, and the mean picture of each cluster",
    )


def register(commands: Commands) -> None:
    _add_detect(commands)
    _add_train(commands)
