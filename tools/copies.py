"""Copies of a sequence, with its truth, in the other forms that cameras send."""

import itertools
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

FORMS = {
    "plain": ("yuv420p", Fraction(1)),
    "grey": ("gray", Fraction(1)),
    "10-bit": ("yuv420p10le", Fraction(1)),
    "4:2:2, full range": ("yuvj422p", Fraction(1)),
    "squeezed to 3/4": ("yuv420p", Fraction(4, 3)),
    "squeezed to 1/2": ("yuv420p", Fraction(2)),
}
LOSSLESS = {"qp": "0", "preset": "ultrafast"}
LIKE_A_CAMERA = {
    "libx264": {"crf": "23", "preset": "superfast", "bf": "0", "g": "50"},
    "libx265": {
        "crf": "26",
        "preset": "ultrafast",
        "x265-params": "bframes=0:keyint=50:log-level=0",
    },
    "mjpeg": {"qmin": "5", "qmax": "5"},
}


def _write(
    sequence: Path,
    folder: Path,
    form: tuple[str, Fraction],
    size: tuple[int, int] | None = None,
    frames: int | None = None,
    codec: str = "libx264",
    skipped: int = 0,
) -> Path:
    (pixel_format, squeeze), options = form, LIKE_A_CAMERA[codec] if size else LOSSLESS
    folder.mkdir(parents=True, exist_ok=True)
    with av.open(sequence / "video.mp4") as source, av.open(folder / "video.mp4", "w") as target:
        original = source.streams.video[0]
        stream = target.add_stream(codec, original.average_rate, options)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height = size or (int(original.width / squeeze), original.height)
        stream.pix_fmt, stream.codec_context.sample_aspect_ratio = pixel_format, squeeze
        is_full = pixel_format.startswith(("gray", "yuvj"))
        stream.codec_context.color_range, levels = 1 + is_full, "JPEG" if is_full else "MPEG"
        for frame in itertools.islice(source.decode(original), skipped, frames):
            copy = frame.reformat(
                stream.width,
                stream.height,
                pixel_format,
                src_color_range="MPEG",
                dst_color_range=levels,
            )
            copy.pict_type = av.video.frame.PictureType.NONE
            target.mux(stream.encode(copy))
        target.mux(stream.encode(None))
        truth = np.loadtxt(sequence / "gt.txt", delimiter=",")
        truth[:, 2:6] *= (stream.width / original.width, stream.height / original.height) * 2
    truth = truth[(truth[:, 0] > skipped) & (truth[:, 0] <= (frames or np.inf))]
    truth[:, 0] -= skipped
    np.savetxt(folder / "gt.txt", truth, "%g", ",")
    return folder


def write_copy(sequence: Path, form: str, out: Path, skipped: int = 0) -> Path:
    """Only the change of form loses anything."""
    return _write(sequence, out / sequence.name, FORMS[form], skipped=skipped)


def write_scaled(
    sequence: Path, size: tuple[int, int], frames: int | None, out: Path, codec: str = "libx264"
) -> Path:
    form = "yuvj420p" if codec == "mjpeg" else "yuv420p", Fraction(1)
    return _write(sequence, out / f"{sequence.name}-{size[1]}p", form, size, frames, codec)


def looped(video: Path, out: Path, times: int) -> Path:
    with av.open(out, "w") as target, av.open(video) as source:
        original = source.streams.video[0]
        stream, length = target.add_stream_from_template(original), original.duration or 0
        for turn in range(times):
            source.seek(0)
            for packet in source.demux(original):
                if packet.pts is not None and packet.dts is not None:
                    packet.pts, packet.dts = packet.pts + turn * length, packet.dts + turn * length
                    packet.stream = stream
                    target.mux(packet)
    return out
