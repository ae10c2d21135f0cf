import json
from html.parser import HTMLParser

import numpy as np
import pytest
from installer import run_daemon
from journals import count, instant, trajectory, write_journal

from camera_daemon.messages import ZoneCount
from camera_daemon.ops.movement import CELLS, movement_of

NOON = instant("2026-06-01T12:00+02:00")
ODD = '<script>alert("x")</script>&'
MANUAL = """start,end,line,in,out
2026-06-01 12:00,2026-06-01 12:10,door,22,10
2026-06-01 12:10,2026-06-01 12:30,door,38,
"""


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, text):
        self.texts.append(text)


def walk(start, end, seconds=10, reason="left"):
    feet = np.linspace(start, end, 51).tolist()
    boxes = [(x - 0.02, y - 0.1, x + 0.02, y) for x, y in feet]
    return trajectory(NOON + 60, np.linspace(0, seconds, 51).tolist(), boxes, reason)


@pytest.fixture
def report(tmp_path):
    zone = ZoneCount(1, 1, 0, 1, 7, 7, [0, 0, 1, *[0] * 8])
    lines = {"door": (2, 1), ODD: (0, 0)}
    messages = [count(NOON + 60 * at, 60, 1, lines, {ODD: zone}, {"shop": at}) for at in range(30)]
    messages += [walk((0, 0.5), (1, 0.5)) for _ in range(4)]
    messages.append(walk((0.5, 0.2), (0.5, 0.2), reason="never_moved"))
    shape = f"lines = [{{name = '{ODD}', start = [0.5, 0], end = [0.5, 1]}}]"
    config = write_journal(tmp_path, messages, f'timezone = "Europe/Vienna"\n{shape}')
    return "report", "--config", config, "--out", tmp_path / "report.html"


def test_the_page_has_every_part_and_loads_nothing(ctl, report):
    ctl(*report, "--from=2026-06-01", "--to=2026-06-01")
    page = Page(report[-1])
    expected = {ODD, f"{ODD}, dwell time", "12:00: in 60, out 30, 50% observed", "4 (100%)"}
    assert expected | {"5s to 10s: visits 30", "13:00: 0% observed"} <= set(page.texts)
    assert not page.tags & {"script", "img", "link", "iframe"}
    assert not page.attributes & {"src", "href"}


def test_a_long_period_is_by_day_and_by_hour_of_the_day(ctl, report):
    summary = json.loads(ctl(*report, "--from=2026-05-30", "--to=2026-06-03", "--json"))
    assert summary["lines"]["door"] == {"in": 60, "out": 30, "observed": 0.004}
    assert summary["rooms"]["shop"]["peak"] == 29
    expected = {"1 Jun: in 60, out 30, 2% observed", "12:00: in 60, out 30, 10% observed"}
    assert expected <= set(Page(report[-1]).texts)


def test_flows_keep_directions_apart_and_never_show_one_person():
    walks = [walk((0, 0.5 + at / 99), (1, 0.5)) for at in range(5)]
    walks += [walk((1, 0.5), (0, 0.5))] * 3 + [walk((0.5, 0), (0.5, 1))]
    movement = movement_of([*walks, walk((0.26, 0.76), (0.26, 0.76), seconds=50)])
    assert [(flow.people, flow.path[-1, 0]) for flow in movement.flows] == [(5, 1), (3, 0)]
    assert movement.seconds.sum() == pytest.approx(140)
    assert movement.seconds[int(0.76 * CELLS), int(0.26 * CELLS)] == pytest.approx(50)


@pytest.mark.parametrize(
    "text",
    [
        MANUAL,
        MANUAL.replace("2026-06-01", "1.6.2026"),
        "\ufeffCount of 1 June\r\n\r\n" + MANUAL.upper().replace(",", ";").replace("\n", "\r\n"),
        MANUAL.replace(",", "\t").replace("22", "22.0").replace("12:30", "10:30Z"),
    ],
)
def test_errors_against_a_manual_count_do_not_cancel(ctl, report, tmp_path, text):
    (manual := tmp_path / "manual.csv").write_text(text)
    found = json.loads(ctl(*report, "--manual", manual, "--json"))["manual"]
    assert [(row["manual"], row["sensor"]) for row in found["rows"]] == [
        (22, 20),
        (10, 10),
        (38, 40),
    ]
    assert (found["manual"], found["sensor"], found["error"]) == (70, 70, pytest.approx(4 / 70))
    assert any("5.7%" in text for text in Page(report[-1]).texts)


def test_a_manual_count_beyond_what_was_observed_says_so(ctl, report, tmp_path):
    (manual := tmp_path / "manual.csv").write_text(MANUAL.replace("12:30", "13:00"))
    assert "did not fully observe 1 of the 3 rows" in ctl(*report, "--manual", manual)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("door,38", "gate,38", "line 3: line 'gate' was not counted"),
        ("38", "1.038", "line 3: in '1.038' is not a whole number"),
        ("38", "-38", "is not a whole number"),
        ("22,10", "1,022,10", "line 2: has 6 cells"),
        ("38,", ",", "has no count"),
        ("12:10,door", "12:15,door", "line 3: start '2026-06-01 12:10' is within another row"),
        ("12:30", "12:05", "is not after the start"),
        (" 12:30", "", "both have a time of day"),
        ("2026-06-01 12:00", "01/06/2026 12:00", "is not a time like"),
        ("line,", "door,", "the nearest lacks line"),
    ],
)
def test_a_doubtful_manual_count_is_refused_and_the_old_report_stays(
    ctl_refusal, report, tmp_path, old, new, cause
):
    (manual := tmp_path / "manual.csv").write_text(MANUAL.replace(old, new))
    report[-1].write_text("old")
    assert cause in ctl_refusal(*report, "--manual", manual)
    assert report[-1].read_text() == "old"


def test_an_empty_period_and_the_journal_as_output_are_refused(ctl_refusal, report, tmp_path):
    assert "no counts and no paths" in ctl_refusal(*report, "--to=2026-05-01")
    assert "already uses" in ctl_refusal(*report, "--out", tmp_path / "journal.sqlite")


def test_the_running_daemon_s_file_is_refused_as_output(
    ctl_refusal, start, state, parade, tmp_path
):
    (site := tmp_path / "site.toml").write_text("# Mine.")
    run_daemon(start, site, state, "--source", parade)
    assert "already uses" in ctl_refusal("report", "--state-dir", state, "--out", site)


def test_an_accent_may_be_typed_apart_from_its_letter(ctl, tmp_path):
    config = write_journal(tmp_path, [count(NOON, lines={"T\u00fcr": (7, 0)})])
    (manual := tmp_path / "manual.csv").write_text(MANUAL.replace("door", "Tu\u0308r"))
    options = "--config", config, "--manual", manual, "--out", tmp_path / "report.html"
    assert "The sensor counted 7," in ctl("report", *options)
