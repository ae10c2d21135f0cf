import re

import pytest
from helpers import ROOT

from camera_daemon.config import DEFAULTS, load_config, revision
from camera_daemon.types import InputError

FILE = 'preset = "slr"\n\n[tracker]\nkeep_lost_s = 2\nstart_score = 0.9\n'


def load(folder, text, *overrides):
    (folder / "site.toml").write_bytes(text.encode())
    return load_config(folder / "site.toml", overrides)


def test_overrides_beat_the_file_which_beats_the_preset(tmp_path):
    config = load(
        tmp_path, FILE, "tracker.start_score=0.8", "tracker.verification=false", "sensor=007"
    )
    assert (config.tracker.method, config.tracker.keep_lost_s, config.tracker.start_score) == (
        "slr",
        2,
        0.8,
    )
    assert (config.tracker.verification, config.sensor) == (False, "007")


def test_a_file_saved_on_windows_is_the_same_file(tmp_path):
    windows = load(tmp_path, "\ufeff" + FILE.replace("\n", "\r\n"))
    assert revision(windows) == revision(load(tmp_path, FILE)) != revision(load_config())


def test_an_accent_typed_in_two_ways_is_one_name(tmp_path):
    line = 'lines = [{name = "Su\u0308d", start = [0, 0], end = [1, 1]}]\n'
    config = load(tmp_path, line + 'rooms = [{name = "shop", lines = ["S\u00fcd"]}]')
    assert config.lines[0].name == "S\u00fcd"


def test_paths_in_a_file_start_from_its_folder(tmp_path):
    config = load(tmp_path, 'source = "hall.mp4"\nstate_dir = "/var/lib/x"')
    assert (config.source, config.state_dir) == (str(tmp_path / "hall.mp4"), "/var/lib/x")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "[tracker]\nkeep_lost = 2",
            "unknown setting 'tracker.keep_lost'; did you mean tracker.keep_lost_s",
        ),
        ("[Tracker]\nflow = false", "did you mean tracker.flow"),
        ("[trackr]", "unknown setting 'trackr'"),
        ("tracker = 3", "unknown setting 'tracker'"),
        ("[tracker]\nkeep_lost_s = -1", "tracker.keep_lost_s: .*>= 0"),
        ("[tracker]\nkeep_lost_s = nan", "tracker.keep_lost_s"),
        ("[tracker.flow]\na = 1", "tracker.flow"),
        ("version = 2", "version"),
        ('preset = "fast"', "preset: .*'fast'"),
        ('sensor = "a/b"', "sensor"),
        ("[tracker", "not valid TOML"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("#" * 2**21, "larger than"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_refused_by_name(text, cause, tmp_path):
    with pytest.raises(InputError, match=f"site.toml: .*{cause}"):
        load(tmp_path, text)


def test_the_manual_lists_every_setting_with_its_default():
    rows = dict(
        re.findall(
            r"^\| `([\w.]+)` \| (.*?) \|",
            (ROOT / "docs/configuration.md").read_text(),
            re.MULTILINE,
        )
    )
    assert rows.keys() == DEFAULTS.keys()
    for key, default in DEFAULTS.items():
        if default not in (None, [], ()):
            assert getattr(
                load_config(None, [f"{key}={rows[key].strip('`')}"]), key.split(".")[0]
            ) == getattr(load_config(), key.split(".")[0])


FLEET = """
timezone = "Europe/Vienna"
lines = [
    {name = "door", start = [0.5, 0], end = [0.5, 1]},
    {name = "lift", start = [0, 0], end = [0, 1]},
]
floor = {matrix = [9, 0, 0, 0, 9, 0, 0, 0, 1], aspect = 1.5}
tracker = {keep_lost_s = 9, flow = false}
video.credentials = "login"
"""


def over_fleet(folder, text, fleet=FLEET):
    (folder / "fleet").mkdir()
    (folder / "fleet/all.toml").write_text(fleet)
    return load(folder, f'template = "fleet/all.toml"\n{text}')


def test_a_site_changes_only_what_it_names_of_its_template(tmp_path):
    config = over_fleet(
        tmp_path, 'tracker.keep_lost_s = 2\nlines = [{name = "door", start = [0, 0], end = [1, 1]}]'
    )
    assert (config.tracker.keep_lost_s, config.tracker.flow) == (2, False)
    assert (config.timezone, config.floor.aspect) == ("Europe/Vienna", 1.5)
    assert {line.name: line.end for line in config.lines} == {"door": (1, 1), "lift": (0, 1)}
    assert config.video.credentials == str(tmp_path / "fleet/login")


def test_a_sites_floor_replaces_the_whole_of_its_templates(tmp_path):
    floor = over_fleet(tmp_path, "floor.points = [{image = [0, 0], metres = [1, 2]}]").floor
    assert (len(floor.points), floor.matrix, floor.aspect) == (1, None, None)


@pytest.mark.parametrize(
    ("fleet", "cause"),
    [('template = "all.toml"', "cannot have a template"), ("flow = 1", "unknown setting 'flow'")],
)
def test_a_fault_in_the_template_names_the_template(fleet, cause, tmp_path):
    with pytest.raises(InputError, match=f"all.toml: .*{cause}"):
        over_fleet(tmp_path, "", fleet)
