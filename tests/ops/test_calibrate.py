import json

import numpy as np
import pytest
from journals import instant, trajectory, write_journal

from camera_daemon.config import load_config
from camera_daemon.messages import ConditionEvent
from camera_daemon.scene.floor import Floor, fit_floor
from camera_daemon.sources.crowd import crowd
from camera_daemon.sources.simulated import Camera, SimulatedScene

NOON = instant("2026-01-01T12:00Z")
PLACES = np.array(
    [(-2, 6, 0), (2, 6, 0), (3, 12, 0), (-4, 13, 0), (0, 9, 0), (1, 17, 0), (-2, 8, 0)]
)
PIXELS = Camera().project(PLACES)[0].round(1)
POINTS = "image_x,image_y,x_m,y_m\n" + "".join(
    f"{u},{v},{x},{y}\n" for (u, v), (x, y, _) in zip(PIXELS, PLACES, strict=True)
)
SIZE = "--size=640x480"


@pytest.fixture
def calibrate(tmp_path):
    def command(text):
        (tmp_path / "points.csv").write_text(text)
        return "calibrate", tmp_path / "points.csv", "--config", config

    config = write_journal(tmp_path, [], "# the hall\n")
    return command


def walks(camera, people, heading=None, end=NOON):
    """True boxes with a detector's jitter."""
    random, scene = np.random.default_rng(0), SimulatedScene([], 0, camera=camera)
    for walker in crowd(camera, people, seed=3, heading=heading):
        scene.walkers = [walker]
        times = np.arange(walker.waypoints[0][0], walker.waypoints[-1][0], 0.4).tolist()
        if seen := {time: truth[1] for time in times if (truth := scene.truth(time))}:
            boxes = np.array(list(seen.values()))
            boxes = random.normal(boxes, 0.02 * (boxes[:, 3:] - boxes[:, 1:2])) / (camera.size * 2)
            yield trajectory(end, list(seen), boxes.tolist())


@pytest.mark.parametrize(
    "text",
    [
        POINTS,
        "\ufeffHall\n\n" + POINTS.replace(",", ";").replace(".", ",").replace("x_m", "X (m)"),
    ],
)
def test_points_are_fitted_and_saved_with_the_comments_kept(ctl, calibrate, text):
    command = calibrate(text)
    before = command[-1].read_text()
    assert "Add --save" in ctl(*command, SIZE)
    assert command[-1].read_text() == before
    assert json.loads(ctl(*command, SIZE, "--save", "--json"))["median_error_m"] < 0.01
    settings = load_config(command[-1]).floor
    assert fit_floor(settings).metres(PIXELS / (640, 480)) == pytest.approx(PLACES[:, :2], abs=0.01)
    assert settings.aspect == pytest.approx(4 / 3, abs=1e-3)
    assert "# the hall" in command[-1].read_text()
    assert "fitted to 7 points" in ctl("calibrate", *command[2:])


def test_the_error_shows_a_point_that_is_a_little_off(ctl, calibrate):
    found = json.loads(ctl(*calibrate(POINTS.replace(",0,9", ",0.15,9")), SIZE, "--json"))
    assert np.argmax(found["errors_m"]) == 4
    assert 0.08 < max(found["errors_m"]) < 0.15


def test_points_take_the_place_of_a_matrix_also_of_a_template(ctl, calibrate, tmp_path):
    command, matrix = calibrate(POINTS), "floor.matrix = [1, 0, 0, 0, 1, 0, 0, 0, 1]\n"
    command[-1].write_text(f'state_dir = "."\n{matrix}')
    ctl(*command, SIZE, "--save")
    assert load_config(command[-1]).floor.matrix is None
    (tmp_path / "fleet.toml").write_text(matrix)
    command[-1].write_text('state_dir = "."\ntemplate = "fleet.toml"\n')
    ctl(*command, SIZE, "--save")
    assert load_config(command[-1]).floor.matrix is None


def test_four_points_claim_no_error(ctl, calibrate):
    four = "\n".join(POINTS.splitlines()[:5])
    assert json.loads(ctl(*calibrate(four), SIZE, "--json"))["median_error_m"] is None


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (POINTS.replace(",0,9", ",1.5,9"), [SIZE], "check point 5"),
        (POINTS, [], "for pixels, give --size"),
        (POINTS.replace(",0,9", ",0,9 ft"), [SIZE], "line 6: y_m '9 ft' is not a plain number"),
        (POINTS.replace(",0,9", ",0,nan"), [SIZE], "is not a plain number"),
        (POINTS.replace(",0,9", ',0,"9,000"'), [SIZE], "thousands or decimals"),
        (POINTS, [SIZE, "--person-height=1.8"], "not both"),
    ],
)
def test_bad_points_are_refused_and_nothing_is_saved(ctl_refusal, calibrate, text, options, cause):
    command = calibrate(text)
    assert cause in ctl_refusal(*command, *options, "--save")
    assert fit_floor(load_config(command[-1]).floor) is None


@pytest.mark.parametrize(
    "camera", [Camera(), Camera((640, 360), 420, 3.5, 35), Camera((640, 480), 1300, 9, 18)]
)
def test_walkers_give_the_camera_and_distances_within_the_stated_doubt(ctl, tmp_path, camera):
    before_it_moved = walks(Camera(elevation=6, tilt=45), 25, end=NOON - 86_400)
    moved = ConditionEvent(time_ns=(NOON - 60) * 10**9, condition="moved", previous="ok")
    config = write_journal(tmp_path, [*before_it_moved, moved, *walks(camera, 30)])
    options = "--size={}x{}".format(*camera.size), "--json", "--save"
    found = json.loads(ctl("calibrate", "--config", config, *options))
    assert found["camera_height_m"] == pytest.approx(camera.elevation, rel=0.1)
    assert found["tilt_deg"] == pytest.approx(camera.tilt, abs=5)
    assert found["uncertainty"] < 0.2
    ahead = camera.elevation / np.tan(np.radians(camera.tilt))
    cross = np.array([(-1, ahead, 0), (1, ahead, 0), (0, ahead - 1, 0), (0, ahead + 1, 0)])
    metres = fit_floor(load_config(config).floor).metres(camera.project(cross)[0] / camera.size)
    lengths = np.linalg.norm(metres[1::2] - metres[::2], axis=1)
    assert lengths == pytest.approx([2, 2], rel=found["uncertainty"])


def test_children_do_not_shift_the_scale(ctl, tmp_path):
    adults, children = list(walks(Camera(), 36)), list(walks(Camera(), 6))
    for point in (point for child in children for point in child.path):
        left, top, right, bottom = point.box
        point.box = left, top + 0.4 * (bottom - top), right, bottom
    config = write_journal(tmp_path, adults[6:] + children)
    found = json.loads(ctl("calibrate", "--config", config, SIZE, "--json"))
    assert found["camera_height_m"] == pytest.approx(Camera().elevation, rel=0.05)


def test_a_view_from_above_is_refused(ctl_refusal, tmp_path):
    config = write_journal(tmp_path, walks(Camera((640, 480), 350, 5, 72), 30))
    assert "too steeply" in ctl_refusal("calibrate", "--config", config, SIZE)


def test_a_corridor_cannot_tell_the_lens_and_says_so(ctl, ctl_refusal, tmp_path):
    command = (
        "calibrate",
        "--config",
        write_journal(tmp_path, walks(Camera(), 30, heading=45)),
        SIZE,
    )
    assert "give --field-of-view" in ctl_refusal(*command)
    found = json.loads(ctl(*command, "--field-of-view=46", "--json"))
    assert found["median_speed_m_s"] == pytest.approx(1.3, rel=0.1)


def test_too_few_walkers_or_an_unknown_frame_are_refused(ctl_refusal, tmp_path, clip):
    command = "calibrate", "--config", write_journal(tmp_path, [])
    assert "give --size" in ctl_refusal(*command)
    assert "too few people walked in full view: 0" in ctl_refusal(*command, SIZE)
    assert "too few people walked in full view: 2" in ctl_refusal(*command, "--video", clip)


def test_real_walkers_give_distances_within_a_tenth(ctl, tmp_path, shared):
    video = shared / "data/score/PETS09-S2L1/video.mp4"
    config = write_journal(tmp_path, [])
    found = json.loads(ctl("calibrate", "--config", config, "--video", video, "--json"))
    ends = np.array([(0.2, 0.5), (0.8, 0.5), (0.5, 0.35), (0.5, 0.8)])
    metres = Floor(np.reshape(found["matrix"], (3, 3))).metres(ends)
    by_its_published_calibration = [9.61, 16.22]
    lengths = np.linalg.norm(metres[1::2] - metres[::2], axis=1)
    assert lengths == pytest.approx(by_its_published_calibration, rel=0.1)
