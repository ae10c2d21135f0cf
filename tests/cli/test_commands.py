"""What all commands share: the help, the check of the processor, and the ways to end."""

import argparse
import re
import shlex
import subprocess
import sys

import pytest
from helpers import BIN, PATIENCE_S, eventually, program

from camera_daemon.cli import ctl, daemon

PROGRAMS = {"camera-daemon": daemon, "camera-ctl": ctl}


def helps(words, capsys):
    """Of this command, and of all below it."""
    with pytest.raises(SystemExit):
        PROGRAMS[words[0]].main([*words[1:], "--help"])
    yield words, (text := capsys.readouterr().out)
    for name in re.findall(r"^    ([a-z]+)\b", text, re.MULTILINE):
        yield from helps([*words, name], capsys)


@pytest.mark.parametrize("name", PROGRAMS)
def test_each_help_has_an_example_of_its_command_that_parses(name, capsys, monkeypatch):
    found = list(helps([name], capsys))
    assert len(found) > 10
    monkeypatch.setattr(PROGRAMS[name], "run_command", argparse.ArgumentParser.parse_args)
    for words, text in found:
        example = shlex.split(text.partition("example:")[2].strip().splitlines()[0])
        assert example[: len(words)] == words
        assert callable(PROGRAMS[name].main(example[1:]).run)


@pytest.mark.parametrize(("name", "work"), [("camera-daemon", "demo"), ("camera-ctl", "counts")])
def test_a_processor_that_numpy_cannot_run_on_gets_a_message(name, work):
    command = [program("qemu-x86_64"), "-cpu", "core2duo", sys.executable, BIN / name, work]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert "lacks: pip install 'numpy<2.4'" in result.stderr


def test_a_terminated_command_leaves_no_draft(start, tmp_path):
    tracking = start("camera-daemon", "track", "simulated", "--out", tmp_path / "rows.txt")
    eventually(lambda: any(draft.stat().st_size for draft in tmp_path.iterdir()))
    tracking.terminate()
    assert (tracking.wait(PATIENCE_S), list(tmp_path.iterdir())) == (143, [])


def test_the_demo_ends_quietly_when_its_reader_has_gone(start):
    demo = start("camera-daemon", "demo", stderr=subprocess.PIPE)
    for _ in range(3):
        demo.stdout.readline()
    demo.stdout.close()
    assert (demo.stderr.read(), demo.wait(PATIENCE_S)) == ("", 0)


@pytest.mark.parametrize(
    ("setting", "choices"),
    [("preset=SLR", "default, slr, icf"), ("video.rotation=45", "0, 90, 180, 270")],
)
def test_a_wrong_choice_is_told_the_right_ones(refusal, setting, choices):
    assert f"must be one of {choices}, not" in refusal("demo", "--set", setting)
