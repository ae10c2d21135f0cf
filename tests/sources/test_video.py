import itertools
import json
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from helpers import write_video

from camera_daemon.arrays import Frame
from camera_daemon.settings import VideoSettings
from camera_daemon.sources.opening import open_source
from camera_daemon.sources.video import Video
from camera_daemon.types import InputError
from camera_daemon.vision.picture import new_picture, working_size

FORMS = {
    "index-last.mp4": {},
    "index-first.mp4": {"options": {"movflags": "faststart"}},
    "clip.mkv": {},
    "clip.avi": {"codec": "mpeg4"},
    "grey.mkv": {"codec": "ffv1", "pixel_format": "gray"},
    "deep.mkv": {"codec": "ffv1", "pixel_format": "yuv422p10le"},
    "webcam.avi": {"codec": "mjpeg", "pixel_format": "yuvj422p"},
}


@pytest.fixture(scope="module")
def frames(two_walkers):
    small = [
        tuple(plane[::4, ::4].copy() for plane in frame.planes) for frame in two_walkers.frames()
    ]
    return [Frame(planes, 0) for planes in small[:40]]


@pytest.mark.parametrize("name", [*FORMS, "stream.ts", "raw.h264"])
def test_a_whole_file_gives_every_frame_at_its_time(name, frames, tmp_path):
    read = list(Video(write_video(tmp_path / name, frames, 25, **FORMS.get(name, {}))).frames())
    assert [frame.time for frame in read] == pytest.approx(np.arange(40) / 25)
    assert np.corrcoef(read[30].planes[0].ravel(), frames[30].planes[0].ravel())[0, 1] > 0.75


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("share", [0.02, 0.6, 0.8])
def test_a_cut_off_file_is_refused(name, share, frames, tmp_path):
    path = write_video(tmp_path / name, frames, 10, **FORMS[name])
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=f"{name}: .*cut off"):
        list(Video(path).frames())


def test_timestamps_that_start_again_still_increase(frames, tmp_path):
    path = write_video(tmp_path / "twice.ts", frames, 25)
    path.write_bytes(2 * path.read_bytes())
    times = [frame.time for frame in Video(path).frames()]
    assert times == pytest.approx(np.arange(80) / 25)


def test_a_recording_that_goes_on_in_another_stream_is_refused(frames, tmp_path):
    numbers = {"mpegts_start_pid": "300", "mpegts_pmt_start_pid": "4000"}
    path = write_video(tmp_path / "joined.ts", frames * 10, 25)
    other = write_video(tmp_path / "other.ts", frames * 10, 25, options=numbers)
    path.write_bytes(path.read_bytes() + other.read_bytes())
    with pytest.raises(InputError, match="another stream"):
        list(Video(path).frames())


@pytest.mark.parametrize("degrees", [90, 180, -90])
def test_rotation_is_applied_as_opencv_does(degrees, frames, tmp_path):
    path = write_video(
        tmp_path / "turned.mp4",
        frames,
        25,
        prepare=lambda stream: stream.set_display_rotation(degrees),
    )
    theirs = cv2.cvtColor(cv2.VideoCapture(str(path)).read()[1], cv2.COLOR_BGR2GRAY)
    ours = next(Video(path).frames()).planes[0]
    assert ours.shape == theirs.shape
    assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.98


def test_squeezed_pixels_are_made_square_for_the_work(frames, tmp_path):
    def squeeze(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    frame = next(
        Video(write_video(tmp_path / "squeezed.mp4", frames, 25, prepare=squeeze)).frames()
    )
    assert (frame.size, working_size(frame, 10**6)) == ((160, 120), (240, 120))


def test_a_name_is_a_file_whatever_it_looks_like(frames, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = write_video(tmp_path / "clip.mp4", frames, 25).rename("concat:12%d #é.mp4")
    assert len(list(itertools.islice(Video(path).frames(), 50))) == 40


def test_settings_override_what_the_file_says(frames, tmp_path):
    path = write_video(
        tmp_path / "wrong.mp4", frames, 25, prepare=lambda stream: stream.set_display_rotation(180)
    )
    settings = VideoSettings(rotation=90, pixel_aspect=2, range="full", rate=5)
    _, frame, *_ = Video(path, settings).frames()
    assert (frame.size, frame.pixel_aspect, frame.full_range, frame.time) == (
        (120, 160),
        0.5,
        True,
        0.2,
    )
    turned = cv2.rotate(frames[1].planes[0], cv2.ROTATE_90_CLOCKWISE)
    assert np.corrcoef(frame.planes[0].ravel(), turned.ravel())[0, 1] > 0.9


@pytest.mark.parametrize(
    ("codec", "pixel_format"),
    [
        ("ffv1", "yuv420p"),
        ("mjpeg", "yuvj422p"),
        ("ffv1", "gray"),
        ("ffv1", "gray16le"),
        ("ffv1", "yuv420p10le"),
        ("ffv1", "bgr0"),
        ("rawvideo", "yuyv422"),
    ],
)
def test_every_format_and_range_gives_the_same_levels(codec, pixel_format, tmp_path):
    ramp = np.linspace(20, 230, 101).astype(np.uint8)[None].repeat(51, 0)  # an odd size
    with av.open(tmp_path / "ramp.mkv", "w") as container:
        stream = container.add_stream(codec, 25)
        stream.width, stream.height, stream.pix_fmt = 101, 51, pixel_format
        picture = av.VideoFrame.from_ndarray(
            np.array([ramp, *np.full((2, 51, 101), 128, np.uint8)]), "yuv444p"
        )
        is_full = pixel_format.startswith(("yuvj", "gray", "bgr"))
        stream.color_range = 1 + is_full
        picture = picture.reformat(
            format=pixel_format,
            src_color_range="MPEG",
            dst_color_range="JPEG" if is_full else "MPEG",
        )
        container.mux([*stream.encode(picture), *stream.encode(None)])
    [frame] = Video(tmp_path / "ramp.mkv").frames()
    working = new_picture(101, 51)
    working.load(frame.planes, frame.full_range)
    assert abs(working.luma(0).astype(int) - ramp).max() <= 3


def test_a_folder_is_read_in_the_order_of_its_numbers(tmp_path):
    (tmp_path / "img1").mkdir()
    (tmp_path / "seqinfo.ini").write_text("[Sequence]\r\nframeRate=7\r\n")
    for number, name in enumerate(["f 9.PNG", "f 10.jpg", "f 100%d.png"]):
        cv2.imwrite(str(tmp_path / "img1" / name), np.full((20, 30, 3), 100 * number, np.uint8))
    (tmp_path / "img1/._f 1.jpg").write_text("what macOS leaves")
    read = list(open_source(str(tmp_path)).frames())
    assert [frame.time for frame in read] == pytest.approx([0, 1 / 7, 2 / 7])
    assert np.diff([int(frame.planes[0][5, 5]) for frame in read]).min() > 70
    (tmp_path / "img1/f 11.jpg").write_text("cut")
    with pytest.raises(InputError, match=r"f 11\.jpg: not a readable image"):
        list(open_source(str(tmp_path)).frames())


@pytest.mark.parametrize(("turns", "squeeze"), [(0, 1), (1, 1), (2, 1), (3, 1), (0, 2), (1, 2)])
def test_turned_and_squeezed_video_gives_the_same_counts(
    turns, squeeze, two_walkers, command, tmp_path
):
    def stored(frame):
        return Frame(tuple(np.rot90(plane[:, ::squeeze], -turns) for plane in frame.planes), 0)

    def describe(stream):
        stream.set_display_rotation(90 * turns)
        stream.codec_context.sample_aspect_ratio = Fraction(squeeze) ** (-1 if turns % 2 else 1)

    path = write_video(
        tmp_path / "clip.mp4", map(stored, two_walkers.frames()), 15, prepare=describe
    )
    lines = (
        '--set=lines=[{name = "a", start = [0.4, 0], end = [0.4, 1]},'
        '{name = "b", start = [0.8, 1], end = [0.8, 0]}]'
    )
    command(
        "track", path, "--out", tmp_path / "rows.txt", "--counts", tmp_path / "counts.json", lines
    )
    assert json.loads((tmp_path / "counts.json").read_text()) == {
        "a": {"in": 1, "out": 0},
        "b": {"in": 0, "out": 1},
    }
