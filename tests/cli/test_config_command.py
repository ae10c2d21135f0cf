import json
import stat
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
from installer import run_daemon, status

from camera_daemon.config import load_config, revision
from camera_daemon.ops.config_file import MOST_EARLIER, ConfigFile

SITE = '# Mine.\nsource = "simulated"\n\n[tracker]\nkeep_lost_s = 6  # slow people\n'
DOOR = 'lines=[{name = "door", start = [0.5, 0], end = [0.5, 1]}]'
MARKS = [
    (0, 0, 0, 0),
    (1, 0, 4, 0),
    (1, 1, 4, 4),
    (0, 1, 0, 4),
    (0.25, 0.5, 1, 2),
    (0.5, 0.75, 2, 2),
]
ONE_WRONG_POINT = "floor.points=[{}]".format(
    ", ".join(f"{{image = [{u}, {v}], metres = [{x}, {y}]}}" for u, v, x, y in MARKS)
)
CAMERA = "rtsp://admin:hunter2@127.0.0.1/live"


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site.toml").write_text(SITE)
    return tmp_path / "site.toml"


@pytest.fixture
def config(ctl, site, state):
    return lambda *words: ctl("config", *words, "--config", site, "--state-dir", state)


@pytest.fixture
def refused(ctl_refusal, site, state):
    def run(*words):
        before = {path: path.read_bytes() for path in site.parent.iterdir()}
        cause = ctl_refusal("config", *words, "--config", site, "--state-dir", state)
        assert {path: path.read_bytes() for path in site.parent.iterdir()} == before
        return cause

    return run


def test_set_writes_typed_values_and_keeps_comments(config, site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path.parent)
    assert "no daemon is running" in config("set", "tracker.keep_lost_s", "2.5")
    assert site.read_text() == SITE.replace("6", "2.5")
    config("set", "sensor=007", "encrypt=true", "video.rotation=90", "source=hall.mp4")
    held = tomllib.loads(site.read_text())
    assert (held["sensor"], held["encrypt"], held["video"]) == ("007", True, {"rotation": 90})
    assert held["source"] == str(tmp_path.parent / "hall.mp4")
    assert (config("get", "sensor"), config("get", "sensor", "--json")) == ("007\n", '"007"\n')
    config("unset", "tracker.keep_lost_s", "sensor")
    assert (config("get", "tracker.keep_lost_s"), config("get", "sensor")) == ("4.0\n", "\n")


def test_what_show_prints_is_a_file_with_the_same_meaning(config, site, state):
    config("set", DOOR, 'rooms=[{name = "a\\"b", lines = ["door"], reset_at = "4:00"}]')
    expected = load_config(site, [f"state_dir={state}"])
    assert load_config(site, text=config("show")) == expected


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["set", "sensor=b", "tracker.flwo=true"], "did you mean tracker.flow"),
        (["set", "tracker.least_score=0.9"], "must not be above"),
        (["set", DOOR.replace("1]", "0]")], "line 'door' has no length"),
        (["set", "floor.matrix=[1,1,1,1,1,1,1,1,1]"], "singular"),
        (["set", "floor.matrix=[nan,1,1,1,1,1,1,1,1]"], "floor.matrix"),
        (["set", ONE_WRONG_POINT], "check point 6"),
        (["set", "template=/nowhere.toml"], "/nowhere.toml"),
        (["set", "source", "my", "clip.mp4"], "quote any spaces"),
        (["set", "source=rtsp://admin:***@127.0.0.1/live"], "in place of its password"),
        (["set", "publish=5556"], "neither ipc://PATH nor"),
        (["apply", "/dev/null"], "holds no setting"),
        (["unset", "sensr"], "did you mean sensor"),
        (["get", "tracker"], "unknown setting"),
        (["rollback"], "no earlier version"),
    ],
)
def test_a_refused_change_leaves_the_folder_as_it_was(words, cause, refused):
    assert cause in refused(*words)


def test_only_setting_something_creates_a_file_and_it_says_so(config, refused, site):
    site.unlink()
    assert "No such file" in refused("unset", "sensor")
    assert config("set", "sensor=a").startswith(f"created {site}")


def test_check_diff_apply_and_rollback(config, refused, site):
    new = site.with_name("new.toml")
    new.write_text("senser = 'b'")
    assert all("new.toml: unknown" in refused(verb, new) for verb in ("check", "diff", "apply"))
    new.write_text(SITE.replace("6", "7"))
    assert json.loads(config("check", new, "--json"))["revision"] == revision(load_config(new))
    change = {"tracker.keep_lost_s": {"old": 6, "new": 7}}
    assert json.loads(config("diff", new, "--json")) == change
    assert json.loads(config("apply", new, "--json"))["changed"] == list(change)
    assert config("diff") == "- tracker.keep_lost_s = 6.0\n+ tracker.keep_lost_s = 7.0\n"
    config("set", DOOR)
    assert config("diff").startswith('+ lines: {name = "door"')
    for expected in (new.read_text(), SITE):
        config("rollback")
        assert site.read_text() == expected
    assert "no earlier version" in refused("rollback")


def test_a_faulty_file_can_be_mended(config, refused, site):
    config("set", "sensor=a")
    site.write_text("tracker = 3\nsenser = 'b'")
    assert "not a table" in refused("set", "tracker.flow=false")
    config("unset", "tracker", "senser")
    assert load_config(site) == load_config()
    site.write_bytes(b"\xff[")
    assert "not UTF-8" in refused("set", "sensor=b")
    site.with_name("new.toml").write_text(SITE)
    config("apply", site.with_name("new.toml"))
    assert site.read_text() == SITE


def test_no_command_prints_a_password(config, refused, site):
    site.chmod(0o644)
    said = [config("set", "source", CAMERA), config("set", f"source={CAMERA.replace('2', '3', 1)}")]
    for words in (["show"], ["get", "source"], ["diff"], ["check"], ["rollback"]):
        said += config(*words), config(*words, "--json")
    said += refused("get", CAMERA), refused("set", CAMERA), refused("set", "preset", CAMERA)
    assert "hunter" not in "".join(said)
    assert "every user can read the password" in said[0]
    assert "+ source" in said[6]


def test_the_history_is_bounded_and_as_private_as_the_file(config, site):
    for number in range(MOST_EARLIER + 3):
        site.chmod(0o644 if number < MOST_EARLIER else 0o640)
        config("set", f"sensor=s{number}")
    modes = [stat.S_IMODE(path.stat().st_mode) for path in site.parent.iterdir()]
    assert modes == [0o640] * (MOST_EARLIER + 1)
    config("rollback")
    assert load_config(site).sensor == f"s{MOST_EARLIER + 1}"


def test_a_linked_file_stays_linked(ctl, site, state):
    link = site.with_name("link.toml")
    link.symlink_to(site)
    ctl("config", "set", "sensor=b", "--config", link, "--state-dir", state)
    assert link.is_symlink() and load_config(site).sensor == "b"


def test_edits_at_the_same_time_lose_nothing(site, state):
    keys = ["tracker.flow", "tracker.rejoin", "tracker.verification", "scene.learn"]
    keys += ["network.difference", "encrypt", "aggregate_only"]
    with ThreadPoolExecutor(len(keys)) as pool:
        list(pool.map(lambda key: ConfigFile(site, str(state)).edit({key: False}), keys))
    assert site.read_text().count("false") == len(keys)


def test_the_daemon_takes_a_change_or_the_file_loses_it(ctl, refused, start, site, state, parade):
    run_daemon(start, site, state, "--set", "tracker.flow=true", "--source", parade)

    def change(*words):
        return json.loads(ctl("config", *words, "--state-dir", state, "--json"))

    saved = change("set", DOOR, "tracker.flow=false")
    assert (saved["daemon"], saved["overridden"]) == ("reloaded", ["tracker.flow"])
    assert list(status(state).health.lines) == ["door"]
    assert "the daemon refused" in refused("set", "detector.model=/nowhere.npz")
    assert change("rollback")["daemon"] == "reloaded"
    assert status(state).health.lines == {}
    other = site.with_name("other.toml")
    assert change("set", DOOR, "--config", other)["daemon"] == "other_file"
    assert change("set", "sensor=b")["daemon"] == "needs_restart"
    assert load_config(site).sensor == "b" != status(state).health.sensor
