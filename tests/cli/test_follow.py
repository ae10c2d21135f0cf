import numpy as np
import pytest
from helpers import boxes

from camera_daemon.boxes import overlaps
from camera_daemon.evaluation.truth import read_result


def as_option(box):
    return f"--box={box[0]},{box[1]},{box[2] - box[0]},{box[3] - box[1]}"


def test_the_rows_begin_with_the_given_box_and_end_when_the_walker_leaves(
    command, clip, two_walkers, tmp_path
):
    truth = [two_walkers.truth(frame / 15).get(1) for frame in range(4, 69)]
    truth = boxes(*filter(None, truth)) + 1
    command("follow", clip, as_option(truth[0]), "--start-frame", 5, "--out", tmp_path / "one.txt")
    rows = read_result(tmp_path / "one.txt")
    assert rows.frames.tolist() == list(range(5, 5 + len(rows.frames)))
    assert len(rows.frames) == pytest.approx(len(truth), abs=3)
    assert rows.boxes[0] == pytest.approx(truth[0], abs=0.02)
    assert np.median(overlaps(rows.boxes, truth).diagonal()) > 0.5


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--box=10,10,0,40"], "no area"),
        (["--box=10,10,20,-4"], "no area"),
        (["--box=10,10,20"], "not four numbers"),
        (["--box=nan,10,20,40"], "outside any frame"),
        (["--box=5000,10,20,40"], "lies outside the frame of"),
        (["--box", "-18,10,20,40"], "three quarters outside"),
        (["--box=10,10,20,40", "--start-frame=70"], "ends at frame 69"),
    ],
)
def test_bad_input_is_refused_and_the_old_output_kept(refusal, clip, tmp_path, options, cause):
    (out := tmp_path / "one.txt").write_text("old")
    assert cause in refusal("follow", clip, *options, "--out", out)
    assert out.read_text() == "old"


def test_a_fixed_scale_keeps_the_size_for_as_many_rows_as_asked(
    command, clip, two_walkers, tmp_path
):
    options = as_option(two_walkers.truth(0)[2]), "--scale=fixed", "--frames=9"
    command("follow", clip, *options, "--out", tmp_path / "one.txt")
    found = read_result(tmp_path / "one.txt").boxes
    assert len(found) == 9
    assert np.ptp(found[:, 2:] - found[:, :2], axis=0).max() < 0.02
