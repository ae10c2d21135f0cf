"""The files in deploy/, under the real systemd."""

import json
import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from helpers import BIN, ROOT, program

from camera_daemon.config import DEFAULTS, flattened, load_config

UNIT = ROOT / "deploy/camera-daemon.service"
# A user's manager cannot change the user, and the checkout may be in /tmp or a home folder.
SYSTEM_ONLY = (
    r"(?m)^(User|Group|SupplementaryGroups|Protect\w+|Private\w+|ProcSubset|RemoveIPC)=.*$"
)
PROGRAM_FILES = (
    "opt/camera-daemon/release-old/bin/camera-daemon",
    "usr/local/bin/camera-ctl",
    "etc/systemd/system/camera-daemon.service",
    "etc/systemd/system/camera-forward.service",
)
USERS_FILES = (
    "etc/camera-daemon/config.toml",
    "etc/camera-forward/options",
    "var/lib/camera-daemon/journal.sqlite",
)
LIFE = """
unit() { systemctl --user "$1" camera-daemon; }
property() { systemctl --user show camera-daemon --value -p "$1"; }
status() { camera-ctl status --state-dir "$HOME/state/camera-daemon" --json; }
unit start
status >"$HOME/ready.json"
echo 'aggregate_only = true' >>"$HOME/site.toml"
unit reload
status >"$HOME/reloaded.json"
echo 'colour = "red"' >>"$HOME/site.toml"
if unit reload; then exit 1; fi
status >"$HOME/refused.json"
sed -i /colour/d "$HOME/site.toml"
kill -STOP "$(property MainPID)"
until [ "$(property NRestarts) $(property SubState)" = "1 running" ]; do sleep 0.2; done
status >"$HOME/restarted.json"
unit stop
echo "$(property Result) $(property ActiveState)" >"$HOME/stopped"
"""


@pytest.mark.parametrize("unit", sorted(ROOT.glob("deploy/*.service")), ids=lambda path: path.name)
def test_the_unit_is_hardened(unit):
    command = [program("systemd-analyze"), "security", "--offline=true", unit]
    exposure = re.search(
        r"exposure level .*: ([\d.]+)", subprocess.check_output(command, text=True)
    )
    assert float(exposure[1]) <= 2.0


def test_readiness_reload_watchdog_and_stop(tmp_path_factory):
    program("systemctl")
    pytest.importorskip("systemd.daemon")
    if os.geteuid():
        pytest.skip("needs root, for a private systemd")
    home = tmp_path_factory.mktemp("u")
    (home / "units").mkdir()
    (home / "site.toml").write_text('source = "/dev/video-unplugged"\n')
    unit = re.sub(SYSTEM_ONLY, "", UNIT.read_text()).replace("WatchdogSec=20", "WatchdogSec=4")
    unit = unit.replace("/opt/camera-daemon/current/bin", str(BIN))
    (home / "units" / UNIT.name).write_text(
        unit.replace("/etc/camera-daemon/config.toml", f"{home}/site.toml")
    )
    (home / "life.sh").write_text(LIFE)
    manager = ["sh", Path(__file__).with_name("user_manager.sh"), home, home / "life.sh"]
    subprocess.run(
        manager, check=True, timeout=90, env=os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
    )
    ready, reloaded, refused, restarted = (
        json.loads((home / f"{step}.json").read_text())
        for step in ("ready", "reloaded", "refused", "restarted")
    )
    revisions = [status["health"]["config_revision"] for status in (ready, reloaded, refused)]
    assert ready["health"]["condition"] == "down"
    assert revisions[0] != revisions[1] == revisions[2]
    assert ready["pid"] == refused["pid"] != restarted["pid"]
    assert (home / "stopped").read_text() == "success inactive\n"


def test_the_example_explains_every_key_and_each_line_of_it_works(tmp_path):
    text = re.sub(r"(?m)^# (\w+ = )", r"\1", (ROOT / "deploy/config.toml").read_text())
    assert dict(flattened(tomllib.loads(text))).keys() == DEFAULTS.keys()
    (tmp_path / "fleet.toml").write_text("")
    config, defaults = load_config(tmp_path / "config.toml", text=text), load_config()
    for section in ("journal", "counts", "picture", "background", "network", "cascade"):
        assert getattr(config, section) == getattr(defaults, section)


@pytest.fixture
def installed(tmp_path):
    """The root of a device with an earlier release, and a bundle that has lost its wheels."""
    if os.geteuid():
        pytest.skip("needs root, as the installer does")
    shutil.copytree(ROOT / "deploy", tmp_path / "bundle/deploy")
    (tmp_path / "bundle/wheels").mkdir()
    root = tmp_path / "root"
    for name in (*PROGRAM_FILES, *USERS_FILES):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)
    (root / "opt/camera-daemon/current").symlink_to("release-old")
    return root


def install(root, *options):
    command = [root.parent / "bundle/deploy/install", "--root", root, *options]
    return subprocess.run(command, capture_output=True, text=True)


def files_in(root):
    return {
        str(path.relative_to(root)): path.read_text() for path in root.rglob("*") if path.is_file()
    }


def test_a_failed_upgrade_changes_nothing(installed):
    before = files_in(installed)
    result = install(installed)
    assert result.returncode and "No matching distribution" in result.stderr
    assert files_in(installed) == before
    assert (installed / "opt/camera-daemon/current").resolve().name == "release-old"


def test_uninstalling_keeps_the_configuration_and_the_data(installed):
    assert install(installed, "--uninstall").returncode == 0
    assert files_in(installed) == {name: name for name in USERS_FILES}
