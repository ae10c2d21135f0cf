import itertools
import json
import subprocess
import sys

import av
import cv2
import numpy as np
import pytest
from helpers import PRESETS, write_video

from camera_daemon.arrays import Frame
from camera_daemon.evaluation.truth import read_result
from camera_daemon.sources.video import Video


@pytest.fixture
def out(tmp_path):
    return tmp_path / "rows.txt"


@pytest.fixture
def truth(two_walkers, tmp_path):
    rows = [
        f"{index + 1},{person},{left + 1},{top + 1},{right - left},{bottom - top}\n"
        for index in range(two_walkers.frame_count)
        for person, (left, top, right, bottom) in two_walkers.truth(
            index / two_walkers.rate
        ).items()
    ]
    (tmp_path / "gt.txt").write_text("".join(rows))
    return tmp_path / "gt.txt"


@pytest.mark.parametrize("preset", PRESETS)
def test_a_clip_is_tracked_the_same_every_time_and_with_every_kernel_set(
    preset, clip, out, truth, command
):
    results = []
    for kernels in ("auto", "auto", "plain"):
        command(
            "track", clip, "--out", out, "--preset", preset, "--set", f"picture.kernels={kernels}"
        )
        results.append(out.read_text())
    assert results[0] == results[1] == results[2]
    scores = json.loads(command("evaluate", "tracks", truth, out, "--json"))
    assert scores["MOTA"] > 70
    assert scores["switches"] == 0


def test_live_rows_do_not_depend_on_later_frames(clip, out, command):
    command("track", clip, "--out", out)
    whole = out.read_text().splitlines()
    command("track", clip, "--out", out, "--frames", 30)
    assert (
        out.read_text().splitlines() == [row for row in whole if int(row.split(",")[0]) <= 30] != []
    )


def test_finished_rows_have_no_gaps(two_walkers, tmp_path, out, command):
    frames = list(two_walkers.frames())
    frames[20:32] = [two_walkers.frame(99)] * 12
    video = write_video(tmp_path / "gap.mp4", frames, 15)
    for option, has_gap in (([], True), (["--finished"], False)):
        command("track", video, "--out", out, *option)
        rows = read_result(out)
        second_walker = rows.frames[rows.ids == rows.ids[-1]]
        assert second_walker[0] < 20
        assert (np.diff(second_walker) > 1).any() == has_gap


def test_rows_are_in_the_pixels_of_a_large_source(two_walkers, tmp_path, out, command):
    frames = [
        Frame(tuple(cv2.resize(plane, None, fx=2.5, fy=2.5) for plane in frame.planes), 0)
        for frame in itertools.islice(two_walkers.frames(), 15)
    ]
    command("track", write_video(tmp_path / "large.mp4", frames, 15), "--out", out)
    rows = read_result(out)
    found = sorted(rows.boxes[rows.at(15)].tolist())
    assert np.array(found) == pytest.approx(
        2.5 * np.array(sorted(two_walkers.truth(14 / 15).values())), abs=45
    )


def test_render_draws_on_the_people(clip, out, tmp_path, command):
    command("track", clip, "--out", out, "--frames", 20, "--render", tmp_path / "drawn.mp4")
    drawn, plain = list(Video(tmp_path / "drawn.mp4").frames()), list(Video(clip).frames())
    assert [frame.time for frame in drawn] == pytest.approx(
        [frame.time for frame in plain[:20]], abs=1e-3
    )
    changed = abs(np.array(drawn[-1].planes[1:], int) - plain[19].planes[1:]).max(0) > 20
    rows = read_result(out)
    for left, top, right, _ in (rows.boxes[rows.at(20)] / 2).astype(int):
        assert changed[top - 2 : top + 2, left:right].any(0).mean() > 0.7
    assert 0 < changed.mean() < 0.05


def _sound(path):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("pcm_s16le", 8000)
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 800), np.int16), layout="mono")
        frame.sample_rate = 8000
        container.mux(stream.encode(frame))


def _too_wide(path):
    planes = np.zeros((16, 8200), np.uint8), *np.zeros((2, 8, 4100), np.uint8)
    write_video(path, [Frame(planes, 0)], 25, "ffv1")


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("missing.mp4", lambda path: None, "No such file"),
        ("empty.mp4", lambda path: path.touch(), "empty"),
        ("folder", lambda path: path.mkdir(), "directory"),
        ("words.mp4", lambda path: path.write_text("words\n" * 999), "not a video"),
        ("words.txt", lambda path: path.write_text("words\n" * 999), "not a video"),
        (
            "photo.jpg",
            lambda path: cv2.imwrite(str(path), np.zeros((40, 40), np.uint8)),
            "not a video",
        ),
        ("sound.wav", _sound, "not a video"),
        ("wide.mkv", _too_wide, "8200x16 is over 8192"),
    ],
)
def test_a_bad_video_is_refused_by_name(name, make, cause, tmp_path, out, refusal):
    make(tmp_path / name)
    line = refusal("track", tmp_path / name, "--out", out)
    assert name in line
    assert cause in line
    assert not out.exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--set", "tracker.speed=1"], "tracker.speed"),
        (["--set", "background.threshold=999"], "background.threshold"),
        (["--set", "tracker.least_score=0.99"], "tracker.least_score"),
        (["--set", "nonsense"], "KEY=VALUE"),
        (["--set", f"detector.model={__file__}"], "test_track.py: damaged model"),
        (["--config", "absent.toml"], "absent.toml"),
        (["--frames", "0"], "--frames"),
        (["--render", "drawn.xyz"], "drawn.xyz"),
        (["--out", "/absent/rows.txt"], "/absent/rows.txt"),
    ],
)
def test_a_bad_option_is_refused_by_name(options, cause, clip, out, refusal):
    assert cause in refusal("track", clip, "--out", out, *options)


def test_a_password_in_a_url_is_not_repeated(out, refusal):
    assert "secret" not in refusal("track", "rtsp://admin:secret@127.0.0.1/a", "--out", out)


def test_a_run_that_fails_midway_leaves_earlier_files_as_they_were(
    two_walkers, tmp_path, out, refusal
):
    video, drawn = (
        write_video(tmp_path / "cut.mkv", two_walkers.frames(), 15),
        tmp_path / "drawn.mp4",
    )
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    out.write_text("rows")
    drawn.write_text("film")
    assert "cut off" in refusal("track", video, "--out", out, "--render", drawn)
    assert (out.read_text(), drawn.read_text()) == ("rows", "film")
    assert len(list(tmp_path.iterdir())) == 3


def test_the_video_cannot_be_overwritten_by_its_own_result(clip, out, refusal):
    assert "already uses" in refusal("track", clip, "--out", clip)
    assert "already uses" in refusal("track", clip, "--out", out, "--render", clip)


def test_the_processor_is_checked_before_numpy_could_crash_on_it():
    code = "import sys, camera_daemon.cli.daemon as d; d._parser(); print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
