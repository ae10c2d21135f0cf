"""`camera-daemon`'s commands, on video and on still images."""

import json
import os
import time
from collections.abc import Iterator
from pathlib import Path

import av

from tools.copies import looped, write_scaled
from tools.processes import DAEMON, finished
from tools.shared import SHARED
from tools.timings.growth import Figure

SEQUENCE, STILLS = SHARED / "data/score/MOT17-09", SHARED / "data/score/inria-test"
CLIP_FRAMES = 100
CODECS = {"H.264": "libx264", "H.265": "libx265", "MJPEG": "mjpeg"}


def clip(folder: Path, size: tuple[int, int], codec: str = "libx264") -> Path:
    return write_scaled(SEQUENCE, size, CLIP_FRAMES, folder / codec, codec) / "video.mp4"


def _decoding_ms(video: Path) -> float:
    with av.open(video) as container:
        container.streams.video[0].thread_count, start = 1, time.process_time()
        frames = sum(1 for _ in container.decode(video=0))
        return 1000 * (time.process_time() - start) / frames


def frame_size(size: tuple[int, int], folder: Path) -> Iterator[Figure]:
    videos = {name: clip(folder, size, codec) for name, codec in CODECS.items()}
    for preset in ("default", "slr", "icf"):
        options = "--preset", preset, "--out", os.devnull, "--timing"
        timing = json.loads(finished(DAEMON, "track", videos["H.264"], *options).printed)
        yield Figure(f"`track`, `{preset}`: a frame", timing["cpu_ms_per_frame"], "ms")
    for name, video in videos.items():
        yield Figure(f"Decoding {name}: a frame", _decoding_ms(video), "ms")


def length(frames: int, folder: Path) -> Iterator[Figure]:
    video = looped(clip(folder, (640, 360)), folder / "long.mp4", frames // CLIP_FRAMES)
    rows = folder / "rows.txt"
    track = "track", video, "--out", rows
    commands: dict[str, tuple[object, ...]] = {
        "`track --finished --render`": (*track, "--finished", "--render", folder / "drawn.mp4"),
        "`track`": track,
        "`evaluate tracks`": ("evaluate", "tracks", rows, rows),
        # A shop window, which stays in view for all the frames.
        "`follow`": ("follow", video, "--box=300,20,40,80", "--out", os.devnull),
    }
    for what, command in commands.items():
        yield Figure(what, finished(DAEMON, *command).cpu_s)


def descriptors(samples: int, _: Path) -> Iterator[Figure]:
    command = "evaluate", "descriptors", SEQUENCE / "video.mp4", SEQUENCE / "gt.txt"
    yield Figure("`evaluate descriptors`", finished(DAEMON, *command, "--samples", samples).cpu_s)


def _first_images(source: Path, count: int, folder: Path) -> Path:
    coco = json.loads((source / "annotations.json").read_text())
    coco["images"] = coco["images"][:count]
    kept = {image["id"] for image in coco["images"]}
    coco["annotations"] = [box for box in coco["annotations"] if box["image_id"] in kept]
    folder.mkdir()
    (folder / "annotations.json").write_text(json.dumps(coco))
    (folder / "images").symlink_to(source / "images")
    return folder


def stills(images: int, folder: Path) -> Iterator[Figure]:
    test, found = _first_images(STILLS, images, folder / "test"), folder / "found.json"
    yield Figure("`detect`", finished(DAEMON, "detect", test, "--out", found).cpu_s)
    scoring = finished(DAEMON, "evaluate", "detections", test, found)
    yield Figure("`evaluate detections`", scoring.cpu_s)
    data = _first_images(SHARED / "data/train/inria", images, folder / "train")
    options = "--method=icf", "--set=trees=100", "--out", folder / "model.npz"
    yield Figure("`train --method icf`, 100 trees", finished(DAEMON, "train", data, *options).cpu_s)
