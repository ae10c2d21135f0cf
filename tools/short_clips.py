"""Cuts short clips, with their truth, from longer sequences: each is a cold start."""

import itertools
from pathlib import Path

import av
import numpy as np

SECONDS, CLIPS_A_SEQUENCE = 3, 3


def _cut(sequence: Path, share: float, out: Path) -> None:
    out.mkdir()
    with av.open(sequence / "video.mp4") as source, av.open(out / "video.mp4", "w") as target:
        original = source.streams.video[0]
        count = round(SECONDS * (original.average_rate or 25))
        first = round(share * (original.frames - count))
        stream = target.add_stream(
            "libx264", original.average_rate, {"qp": "0", "preset": "ultrafast"}
        )
        stream.width, stream.height = original.width, original.height
        for frame in itertools.islice(source.decode(original), first, first + count):
            target.mux(
                stream.encode(
                    av.VideoFrame.from_ndarray(np.asarray(frame.to_ndarray(), np.uint8), "yuv420p")
                )
            )
        target.mux(stream.encode(None))
    truth = np.loadtxt(sequence / "gt.txt", delimiter=",")
    truth[:, 0] -= first
    np.savetxt(out / "gt.txt", truth[(truth[:, 0] >= 1) & (truth[:, 0] <= count)], "%g", ",")


def cut_clips(sequences: list[Path], folder: Path) -> list[Path]:
    for sequence in sequences:
        for number in range(CLIPS_A_SEQUENCE):
            _cut(sequence, (number + 0.5) / CLIPS_A_SEQUENCE, folder / f"{sequence.name}-{number}")
    return sorted(folder.iterdir())
