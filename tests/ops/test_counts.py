import csv
import io
import json
import random
import sqlite3
from contextlib import closing

import pytest
from journals import count, instant, write_journal
from sensors import outlet_in

from camera_daemon.messages import ClockEvent, ZoneCount
from camera_daemon.settings import JournalSettings
from camera_daemon.stream.journal import FILE_NAME, Journal

NOON = instant("2026-06-01T12:00+02:00")
DAY = "--from=2026-06-01", "--to=2026-06-01"


def rows(ctl, config, *options):
    return json.loads(ctl("counts", "--config", config, "--json", *options))


@pytest.mark.parametrize(
    ("zone", "day", "hours", "intervals"),
    [
        ("Europe/Vienna", "2026-03-29", 23, 23),
        ("Europe/Vienna", "2026-10-25", 25, 25),
        ("Australia/Lord_Howe", "2026-04-05", 24.5, 25),
        ("America/Santiago", "2026-09-06", 23, 23),  # it has no midnight
        ("America/Havana", "2026-11-01", 25, 25),  # it has two
        ("Asia/Kathmandu", "2026-03-29", 24, 24),
    ],
)
def test_a_day_is_as_long_as_the_site_s_clocks_make_it(ctl, tmp_path, zone, day, hours, intervals):
    noon = instant(f"{day}T12:00Z")
    starts = range(noon - 30 * 3600, noon + 30 * 3600, 900)
    messages = [count(start, 900, lines={"door": (1, 0)}) for start in starts]
    config = write_journal(tmp_path, messages, f'timezone = "{zone}"')
    [whole] = rows(ctl, config, "--from", day, "--to", day, "--by=day")
    assert (whole["in"], whole["observed"]) == (4 * hours, 1)
    by_hour = rows(ctl, config, "--from", day, "--to", day)
    assert len({row["start"] for row in by_hour}) == intervals
    assert sum(row["in"] for row in by_hour) == 4 * hours
    assert all(900 * row["in"] == instant(row["end"]) - instant(row["start"]) for row in by_hour)


@pytest.mark.parametrize("by", ["1m", "5m", "15m", "30m", "hour", "all"])
def test_any_period_equals_the_plain_sum_of_its_messages(ctl, tmp_path, by):
    draw, messages = random.Random(by), []
    for minute in draw.choices(range(240), k=400):  # out of order, with gaps and repeats
        lines = {name: (draw.randrange(9), 1) for name in draw.sample("abc", draw.randint(1, 3))}
        zones = {"a": ZoneCount(entries=draw.randrange(9), peak=draw.randrange(99))}
        messages.append(count(NOON + 60 * minute, 60, 0.125, lines, zones, {"b": minute % 7}))
    config = write_journal(tmp_path, messages)
    period = "--from=2026-06-01 12:07", "--to=2026-06-01 15:22", f"--by={by}"
    found = rows(ctl, config, *period)
    assert len({(row["kind"], row["name"]) for row in found}) == 5
    for row in found:
        start, end, name = instant(row["start"]), instant(row["end"]), row["name"]
        inside = [each for each in messages if start <= each.start_ns // 10**9 < end]
        own = [
            shapes[name] for each in inside if name in (shapes := getattr(each, f"{row['kind']}s"))
        ]
        assert row["observed"] == pytest.approx(7.5 * len(own) / (end - start), abs=1e-3)
        if not own:
            assert row.get("in") is row.get("peak") is None
        elif row["kind"] == "line":
            assert (row["in"], row["out"]) == (sum(line.inward for line in own), len(own))
        elif row["kind"] == "zone":
            assert row["entries"] == sum(zone.entries for zone in own)
            assert row["peak"] == max(zone.peak for zone in own)
        else:
            assert row["peak"] == max(own)
    assert rows(ctl, config, *period, "--name=b") == [row for row in found if row["name"] == "b"]


def test_weeks_start_on_monday_and_months_on_the_first(ctl, tmp_path):
    config = write_journal(tmp_path, [count(NOON, lines={"door": (1, 0)})])
    for by, starts in (("week", ["05-27", "06-01", "06-08"]), ("month", ["05-27", "06-01"])):
        found = rows(ctl, config, "--from=2026-05-27", "--to=2026-06-09", f"--by={by}")
        assert [row["start"][5:10] for row in found] == starts


def test_a_zone_s_means_are_over_the_time_that_was_observed(ctl, tmp_path):
    zone = ZoneCount(entries=3, exits=2, peak=2, person_s=45, dwell_s=25)
    config = write_journal(tmp_path, [count(NOON, observed=0.5, zones={"till": zone})])
    [row] = rows(ctl, config, *DAY, "--by=day")
    assert (row["mean_occupancy"], row["mean_dwell_s"], row["observed"]) == (1.5, 12.5, 0.001)


def test_the_table_tells_nobody_from_not_observed(ctl, tmp_path):
    config = write_journal(tmp_path, [count(NOON, 900, lines={"door": (0, 0)})])
    period = "--from=2026-06-01 12:00", "--to=2026-06-01 14:00"
    lines = ctl("counts", "--config", config, *period).splitlines()
    assert [line.split()[1:] for line in lines[1:]] == [
        ["12:00", "CEST", "door", "0", "0", "25%"],
        ["13:00", "CEST", "door", "-", "-", "0%"],
    ]


def test_names_stay_text_in_a_spreadsheet(ctl, tmp_path):
    names = ["=1+1", "@a", 'a,"b"', "Tür {0}"]
    config = write_journal(tmp_path, [count(NOON, lines=dict.fromkeys(names, (4, 5)))])
    text = ctl("counts", "--config", config, *DAY, "--by=all", "--csv")
    found = [(row["name"], row["out"]) for row in csv.DictReader(io.StringIO(text))]
    assert found == [("'=1+1", "5"), ("'@a", "5"), ('a,"b"', "5"), ("Tür {0}", "5")]
    assert "Tür {0}" in ctl("counts", "--config", config, *DAY)


def test_counts_from_before_the_clock_was_set_move_to_their_true_time(ctl, tmp_path):
    messages = [
        count(60, lines={"door": (100, 0)}, run="an earlier boot"),
        count(60, lines={"door": (1, 0)}),
        count(960, lines={"door": (2, 0)}),
        ClockEvent(run="run", step_ns=NOON * 10**9),
        count(NOON + 1020, lines={"door": (4, 0)}),
        ClockEvent(run="run", step_ns=3600 * 10**9),
    ]
    period = "--from=2026-06-01 12:00", "--to=2026-06-01 12:30", "--by=15m"
    assert [row["in"] for row in rows(ctl, write_journal(tmp_path, messages), *period)] == [1, 6]


def test_old_quarters_expire(ctl, tmp_path):
    messages = [count(NOON + 900 * at, lines={"door": (10**at, 0)}) for at in range(3)]
    config = write_journal(tmp_path, messages)
    with closing(Journal(tmp_path / FILE_NAME)) as journal:
        journal.expire(86_400 + 1.5, JournalSettings(keep_counts_days=1))
    assert rows(ctl, config, *DAY, "--by=all")[0]["in"] == 110


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--from=01/06/2026"], "not a time like"),
        (["--from=2026-02-30"], "not on the calendar"),
        (["--from=2026-03-29 02:30"], "did not happen"),
        (["--from=2026-10-25 02:30"], "add the offset: 2026-10-25 02:30+02:00"),
        (["--from=2026-06-02", "--to=2026-06-01"], "must be before"),
        (["--from=1999-01-01", "--to=2026-06-01"], "limit of 3,660 days"),
        (["--from=2025-06-01", "--to=2026-06-01", "--by=1m"], "over 100,000 intervals"),
        ([*DAY, "--by=1m"], "intervals of 300 s"),
        ([*DAY, "--name=gate"], "names that were: 'door'"),
    ],
)
def test_what_cannot_be_answered_is_refused(ctl_refusal, tmp_path, options, cause):
    config = write_journal(tmp_path, [count(NOON, 300, lines={"door": (1, 0)})])
    assert cause in ctl_refusal("counts", "--config", config, *options)


def test_a_damaged_journal_is_named(ctl_refusal, tmp_path):
    config = write_journal(tmp_path, [count(NOON, lines={"door": (1, 0)})])
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as db, db:
        db.execute("UPDATE quarters SET figures = x'00'")
    assert "journal.sqlite: cannot be read" in ctl_refusal("counts", "--config", config, *DAY)


def test_days_are_the_site_s_also_when_its_configuration_is_not_given(ctl, state):
    late = count(instant("2026-06-01T23:30+12:00"), 60, lines={"door": (1, 0)})
    with outlet_in(state, "timezone=Pacific/Auckland") as outlet:
        outlet.recorder.add([late])
    [day] = json.loads(ctl("counts", "--state-dir", state, "--json", "--by=day", *DAY))
    assert (day["start"], day["in"]) == ("2026-06-01T00:00:00+12:00", 1)
