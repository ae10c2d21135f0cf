import json
import subprocess
import time

import pytest
from helpers import eventually
from journals import instant, write_journal
from sensors import crossing, outlet_in, say_health

from camera_daemon.client import Cursor
from camera_daemon.ops.message_file import appending, json_line
from camera_daemon.types import InputError

FIRST, SECOND = json_line(crossing(1)), json_line(crossing(2))


@pytest.fixture
def out(tmp_path):
    with appending(path := tmp_path / "all.jsonl") as file:
        file.add(crossing(1))
        file.note(Cursor(seq={"event": 1}))
    return path


@pytest.mark.parametrize(
    ("tail", "kept"), [(SECOND, b""), (SECOND[:3], b""), (b'{"my": 1}\n', b'{"my": 1}\n')]
)
def test_only_a_line_of_its_own_that_was_not_noted_is_undone(out, tail, kept):
    out.write_bytes(FIRST + tail)
    with appending(out) as file:
        assert file.start.seq == {"event": 1}
        file.add(crossing(2))
    assert out.read_bytes() == FIRST + kept + SECOND


def test_a_file_that_was_moved_away_is_continued_in_a_new_one(out):
    out.rename(out.with_suffix(".old"))
    with appending(out) as file:
        assert (file.start.seq, out.read_bytes()) == ({"event": 1}, b"")


def test_a_file_without_its_cursor_is_left_alone(out):
    out.with_suffix(".jsonl.cursor").unlink()
    with pytest.raises(InputError, match="is not empty"), appending(out):
        pass
    assert (list(out.parent.iterdir()), out.read_bytes()) == ([out], FIRST)
    with pytest.raises(InputError, match="not a plain file"), appending(out.parent):
        pass


@pytest.fixture
def in_vienna():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "Europe/Vienna")
        time.tzset()
        yield
    time.tzset()


def test_times_are_read_and_shown_in_the_computer_s_zone(ctl, ctl_refusal, state, in_vienna):
    events = [crossing(number) for number in range(3)]
    for event in events:
        event.time_ns = (instant("2026-10-24T23:30Z") + 3600 * event.id) * 10**9
    state.mkdir()
    write_journal(state, events)
    replay = "replay", "--state-dir", state
    shown = ctl(*replay, "--since=25.10.2026 2:00+02:00").splitlines()
    assert [line.split()[1:3] for line in shown] == [["02:30:00", "CEST"], ["02:30:00", "CET"]]
    assert json.loads(ctl(*replay, "--since=2026-10-25", "--json").splitlines()[0])["id"] == 0
    assert "happened twice" in ctl_refusal(*replay, "--since=2026-10-25T02:30")
    assert "between 1970" in ctl_refusal(*replay, "--since=0001-01-01")


@pytest.mark.parametrize("command", ["watch", "replay"])
@pytest.mark.parametrize("endpoint", ["127.0.0.1:5556", "tcp://127.0.0.1", "stream.sock"])
def test_a_mistyped_endpoint_is_shown_the_right_form(ctl_refusal, command, endpoint):
    assert "neither tcp://HOST:PORT nor ipc://PATH" in ctl_refusal(command, endpoint)


def test_watch_says_that_nothing_answers_and_goes_on_waiting(state, start):
    impatient = "from camera_daemon.cli import ctl, stream; stream.PATIENCE_S = 0.01; ctl.main()"
    command = "watch", "--state-dir", state, "--count=1"
    watcher = start("python", "-c", impatient, *command, stderr=subprocess.PIPE)
    assert "no answer yet" in watcher.stderr.readline()
    with outlet_in(state) as outlet:
        eventually(lambda: say_health(outlet) or watcher.poll() is not None)
    assert "camera ok" in watcher.stdout.read()
