"""What is kept, what expires, and what a bad disk does."""

import resource
import shutil
import signal
import sqlite3
import time
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest
from helpers import eventually
from sensors import crossing, outlet_in, say_health, trajectory

from camera_daemon.client import Cursor, Gap, Subscriber
from camera_daemon.messages import ClockEvent, CountMessage, CrowdingEvent
from camera_daemon.stream import recorder, store
from camera_daemon.stream.journal import reading_journal
from camera_daemon.types import InputError

DAY_S = 86_400


@pytest.fixture(autouse=True)
def prompt_commits(monkeypatch):
    monkeypatch.setattr(recorder, "COMMIT_PERIOD_S", 0.01)


def count():
    return CountMessage(start_ns=0, end_ns=60 * 10**9, observed=1, lines={}, zones={}, rooms={})


def record(outlet, *records):
    outlet.recorder.add(records)
    eventually(lambda: outlet.recorder.published[records[-1].topic] == records[-1].seq)


def fetch(outlet, topic, cursor=None):
    """Each message's seq, or the gap."""
    found = []
    with Subscriber(outlet.endpoint, [topic], cursor or Cursor()) as subscriber:

        def is_done():
            say_health(outlet)
            while message := subscriber.receive(0.02):
                found.append(message if isinstance(message, Gap) else message.seq)
            return subscriber.caught_up

        eventually(is_done)
    return found


def age(outlet, seconds, monkeypatch):
    clock = outlet.store.clock
    monkeypatch.setattr(outlet.store, "clock", lambda: clock() + seconds)
    outlet.store.expire()


def test_numbers_go_on_after_a_restart_and_a_cursor_file_resumes(state):
    for numbers in ([1, 2], [3, 4]):
        with outlet_in(state) as outlet:
            record(outlet, crossing(1), crossing(2))
            assert fetch(outlet, "event", state / "mine.cursor") == numbers


def test_a_subscriber_is_told_of_a_journal_that_was_put_back_and_goes_on(state):
    with outlet_in(state) as outlet:
        record(outlet, crossing(1), crossing(2))
        ahead = Cursor(journal=outlet.store.id, seq={"event": 500})
        with Subscriber(outlet.endpoint, ["event"], ahead) as subscriber:

            def next_item():
                return eventually(lambda: say_health(outlet) or subscriber.receive(0.02), 5)

            assert next_item() == Gap("event", 501, None, "journal_lost")
            record(outlet, crossing(3))
            assert (next_item().seq, subscriber.cursor.seq) == (3, {"event": 3})


def test_records_expire_after_three_days_and_counts_after_400(state, monkeypatch):
    with outlet_in(state) as outlet:
        record(outlet, crossing(1), crossing(2), count())
        age(outlet, 2.9 * DAY_S, monkeypatch)
        record(outlet, crossing(3))
        assert fetch(outlet, "event") == [1, 2, 3]
        age(outlet, 0.2 * DAY_S, monkeypatch)
        assert fetch(outlet, "event") == [Gap("event", 1, 2, "expired"), 3]
        age(outlet, 396 * DAY_S, monkeypatch)
        assert fetch(outlet, "event") == [Gap("event", 1, 3, "expired")]
        assert fetch(outlet, "count") == [1]
        age(outlet, DAY_S, monkeypatch)
        assert fetch(outlet, "count") == [Gap("count", 1, 1, "expired")]


@pytest.mark.parametrize(
    ("first", "later", "events"),
    [(0, 2e9, [1]), (2e9, 0, [1]), (2e9, 4e9, [Gap("event", 1, 1, "expired")])],
)
def test_a_wrong_date_expires_no_count(first, later, events, state, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: first)
    with outlet_in(state) as outlet:
        record(outlet, crossing(1), count())
    monkeypatch.setattr(time, "time", lambda: later)
    with outlet_in(state) as outlet:
        outlet.store.expire()
        assert (fetch(outlet, "event"), fetch(outlet, "count")) == (events, [1])


def test_the_size_limit_takes_the_oldest_paths_and_spares_the_counts(state):
    with outlet_in(state, "journal.most_megabytes=1") as outlet:
        record(outlet, count())
        for _ in range(20):
            record(outlet, *map(trajectory, range(50)))
        outlet.store.expire()
        gap, *kept = fetch(outlet, "trajectory")
        assert (kept, fetch(outlet, "count")) == (list(range(gap.last + 1, 1001)), [1])
        assert len(kept) > 100
    assert (state / "journal.sqlite").stat().st_size < 1.4e6


def test_a_busy_second_is_one_commit(state, monkeypatch):
    commits, append = [], store.Journal.append
    monkeypatch.setattr(recorder, "COMMIT_PERIOD_S", 30)
    monkeypatch.setattr(store.Journal, "append", lambda *given: (commits.append(1), append(*given)))
    with outlet_in(state) as outlet:
        for number in range(50):
            outlet.recorder.add([crossing(number)])
            time.sleep(0.002)
    assert len(commits) == 3  # opening, the first, the rest
    assert outlet.recorder.published["event"] == 50


@pytest.mark.parametrize("offset", [0, 20_000], ids=["header", "pages"])
def test_a_damaged_journal_is_set_aside_and_the_subscriber_is_told(offset, state):
    with outlet_in(state) as outlet:
        record(outlet, *map(trajectory, range(30)))
        cursor = Cursor(journal=outlet.store.id, seq={"trajectory": 10})
    with (state / "journal.sqlite").open("r+b") as file:
        file.seek(offset)
        file.write(b"\x07" * 60_000)
    with outlet_in(state) as outlet:
        fetch(outlet, "trajectory")
        eventually(lambda: outlet.store.expire() or any(state.glob("damaged-*")))
        gap = fetch(outlet, "trajectory", cursor)[0]
        record(outlet, trajectory(99))
        assert (gap.first, fetch(outlet, "trajectory")[-1]) == (11, 31)
    [aside] = state.glob("damaged-*.sqlite")
    assert aside.stat().st_size > 60_000


def test_a_journal_of_a_later_release_is_left_alone(state):
    state.mkdir()
    sqlite3.connect(state / "journal.sqlite").execute("PRAGMA user_version = 2").connection.close()
    with pytest.raises(InputError, match="format 2"), outlet_in(state):
        pass
    assert list(state.glob("damaged-*")) == []


@contextmanager
def full_disk(largest_file=40_000):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def test_a_full_disk_stops_nothing_and_is_made_up_for(state):
    with outlet_in(state) as outlet:
        with full_disk():
            record(outlet, *map(trajectory, range(30)))
            assert not outlet.store.writable
            assert fetch(outlet, "trajectory") == list(range(1, 31))
        eventually(lambda: outlet.store.writable)
    with outlet_in(state) as outlet:
        assert fetch(outlet, "trajectory") == list(range(1, 31))


def test_numbers_that_never_reached_the_disk_are_not_given_out_again(state):
    with full_disk(), outlet_in(state) as outlet:
        record(outlet, *map(trajectory, range(30)))
    with outlet_in(state) as outlet:
        record(outlet, trajectory(99))
        assert fetch(outlet, "trajectory") == [Gap("trajectory", 1, 30, "expired"), 31]


def test_a_long_time_without_disk_keeps_the_counts_in_bounded_memory(state):
    with outlet_in(state) as outlet, full_disk():
        record(outlet, *map(trajectory, range(30)), count())
        for _ in range(8):
            record(outlet, *map(trajectory, range(300)))
        assert fetch(outlet, "count") == [1]
        assert 800 < len(fetch(outlet, "trajectory")) < 1400


def test_aggregate_only_withholds_what_was_stored_before(state):
    with outlet_in(state) as outlet:
        record(
            outlet, trajectory(1), crossing(1), CrowdingEvent(zone="a", crowded=True, occupancy=3)
        )
    with outlet_in(state, "aggregate_only=true") as outlet:
        assert fetch(outlet, "trajectory") == [Gap("trajectory", 1, 1, "expired")]
        assert fetch(outlet, "event") == [Gap("event", 1, 1, "expired"), 2]


def test_a_start_on_a_full_disk_keeps_the_journal_and_its_memory(state):
    with outlet_in(state) as outlet:
        outlet.recorder.add([count()], b"rooms")
        before = outlet.store.id
    with full_disk(1000), outlet_in(state) as outlet:
        assert (outlet.store.id, outlet.store.memory) == (before, b"rooms")
        assert not outlet.store.writable
        assert not outlet.store.missed_counts
        record(outlet, count())
    with outlet_in(state) as outlet:
        assert outlet.store.missed_counts


def test_aggregate_only_holds_while_the_daemon_is_stopped(state, ctl):
    with outlet_in(state) as outlet:
        record(outlet, trajectory(1))
    assert "trajectory" in ctl("replay", "--state-dir", state)
    with outlet_in(state, "aggregate_only=true"):
        pass
    assert ctl("replay", "--state-dir", state) == ""


@pytest.mark.parametrize(("step_s", "moved"), [(3600, False), (400 * DAY_S, True)])
def test_sums_from_before_the_clock_was_set_move_to_their_time(step_s, moved, state):
    boot_s, stale = 1_800_000_000, count()
    stale.start_ns, stale.end_ns = boot_s * 10**9, (boot_s + 60) * 10**9
    with outlet_in(state) as outlet:
        record(outlet, stale, ClockEvent(step_ns=step_s * 10**9))
    with reading_journal(state) as journal:
        starts = journal.db.execute("SELECT start FROM quarters").fetchall()
    assert starts == [(boot_s + moved * step_s,)]


def test_a_journal_that_outgrows_its_disk_recovers_when_records_expire(state, monkeypatch):
    def usage(_):
        return SimpleNamespace(free=disk - (state / "journal.sqlite").stat().st_size)

    disk = 22_000_000
    monkeypatch.setattr(shutil, "disk_usage", usage)
    with full_disk(disk), outlet_in(state) as outlet:
        while outlet.store.writable:
            record(outlet, *map(trajectory, range(300)))
        age(outlet, 4 * DAY_S, monkeypatch)
        eventually(lambda: outlet.store.writable, 5)


def test_a_stop_waits_for_a_slow_disk(state, monkeypatch):
    append = store.Journal.append
    monkeypatch.setattr(recorder, "PATIENCE_S", 0.01)
    with outlet_in(state) as outlet:
        monkeypatch.setattr(store.Journal, "append", lambda *all: time.sleep(0.3) or append(*all))
        outlet.recorder.add([count()])
    outlet.recorder.join()
    assert list(state.glob("damaged-*")) == []
    with reading_journal(state) as journal:
        assert len(list(journal.bodies("count"))) == 1


def test_a_journal_that_cannot_be_read_now_is_not_taken_for_a_new_one(state):
    with outlet_in(state) as outlet:
        outlet.recorder.add([count()], b"rooms")
    with closing(sqlite3.connect(state / "journal.sqlite")) as other:
        other.executescript("PRAGMA locking_mode = EXCLUSIVE; INSERT INTO notes VALUES ('a', 1)")
        with pytest.raises(InputError, match="cannot be read"), outlet_in(state):
            pass
    with outlet_in(state) as again:
        assert (again.store.id, again.store.memory) == (outlet.store.id, b"rooms")


def test_a_note_of_the_wrong_type_is_damage(state):
    with outlet_in(state):
        pass
    with closing(sqlite3.connect(state / "journal.sqlite")) as other:
        other.executescript("UPDATE notes SET value = 'x' WHERE key = 'clock'")
    with outlet_in(state) as outlet:
        assert outlet.store.writable
    assert len(list(state.glob("damaged-*.sqlite"))) == 1


@pytest.mark.parametrize("names", ["journal.sqlite", "journal.sqlite*"])
def test_a_journal_that_is_deleted_in_mid_run_begins_again(names, state, caplog):
    with outlet_in(state) as outlet:
        record(outlet, crossing(1))
        for path in state.glob(names):
            path.unlink()
        record(outlet, crossing(2))
    with outlet_in(state) as outlet:
        assert fetch(outlet, "event") == [Gap("event", 1, 1, "expired"), 2]
    assert "was deleted" in caplog.text
