"""Copies of a sequence in the other forms that cameras send."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np

FORMS = {
    "grey": ("gray", 1),
    "10-bit": ("yuv420p10le", 1),
    "4:2:2, full range": ("yuvj422p", 1),
    "squeezed to half": ("yuv420p", 2),
}


def write_copy(sequence: Path, form: str, out: Path) -> Path:
    """Returns a folder like the sequence's. Only the change of form loses anything."""
    (pixel_format, squeeze), folder = FORMS[form], out / f"{form}/{sequence.name}"
    folder.mkdir(parents=True)
    with av.open(sequence / "video.mp4") as source, av.open(folder / "video.mp4", "w") as target:
        original = source.streams.video[0]
        stream = target.add_stream(
            "libx264", original.average_rate, {"qp": "0", "preset": "ultrafast"}
        )
        stream.width, stream.height, stream.pix_fmt = (
            original.width // squeeze,
            original.height,
            pixel_format,
        )
        stream.codec_context.sample_aspect_ratio = Fraction(squeeze)
        is_full = pixel_format in ("gray", "yuvj422p")
        stream.codec_context.color_range = 1 + is_full
        for frame in source.decode(original):
            levels = "JPEG" if is_full else "MPEG"
            copy = frame.reformat(
                stream.width,
                stream.height,
                pixel_format,
                src_color_range="MPEG",
                dst_color_range=levels,
            )
            target.mux(stream.encode(copy))
        target.mux(stream.encode(None))
    truth = np.loadtxt(sequence / "gt.txt", delimiter=",")
    truth[:, [2, 4]] /= squeeze
    np.savetxt(folder / "gt.txt", truth, "%g", ",")
    return folder
