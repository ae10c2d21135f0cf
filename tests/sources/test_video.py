import itertools
from fractions import Fraction

import cv2
import numpy as np
import pytest
from helpers import write_video

from camera_daemon.arrays import Frame
from camera_daemon.sources.video import Video
from camera_daemon.types import InputError
from camera_daemon.vision.picture import working_size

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
