"""The page in Chromium, with a running daemon."""

import numpy as np
import pytest
from helpers import eventually
from installer import Page, chromium, run_daemon, run_setup, status

from camera_daemon.config import load_config
from camera_daemon.sources.simulated import Camera

MARKUP = "<img src=x onerror=alert(1)>"
DOOR = 'lines = [{name = "door", start = [0.5, 0.2], end = [0.5, 0.8]}]\n'


@pytest.fixture(scope="module")
def browser():
    with chromium() as own:
        yield own


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site.toml"


@pytest.fixture
def visit(browser, site, start, state, parade):
    def open_page(text="", **options):
        site.write_text(text)
        run_daemon(start, site, state, "--source", parade)
        return Page(browser, run_setup(start, state)[1], **options)

    yield open_page
    browser.get("about:blank")
    # Refusals and a stopped server show as network errors; scripts and the policy must be silent.
    assert [entry for entry in browser.get_log("browser") if entry["source"] != "network"] == []


def near(places):
    return pytest.approx(np.array(places), abs=0.01)


def test_a_drawn_line_is_saved_and_the_daemon_counts_on_it(visit, site, state):
    page = visit("# Mine.\n")
    page.draw("Line", (0.5, 0.004), (0.5, 0.9))
    page.type("[name=name]", " ")
    page.wait_for("#notice", "a line needs a name")
    page.type("[name=name]", MARKUP)
    assert status(state).health.lines == {}
    page.save()
    (line,) = load_config(site).lines
    assert (line.name, line.start[1], line.points) == (MARKUP, 0, near([(0.5, 0), (0.5, 0.9)]))
    assert site.read_text().startswith("# Mine.\n")
    eventually(lambda: status(state).health.lines[MARKUP].inward)
    eventually(lambda: page.text("#shapes .count") not in ("not counting", "0 in, 0 out"))
    assert page.text("#shapes .count").endswith(" in, 0 out")
    assert page.text("#shapes .name") == MARKUP
    script = """return [document.images.length,
        [...document.querySelectorAll('#drawing text')].find((own) => own.textContent == 'in')
            .getAttribute('x') / document.getElementById('picture').clientWidth,
        document.querySelectorAll('#people polyline').length]"""
    images, arrow_x, trails = page.browser.execute_script(script)
    assert images == 1 and arrow_x > 0.52 and trails > 0


def test_a_finger_draws_and_bends_on_a_phone(visit, site):
    page = visit(
        DOOR + 'rooms = [{name = "shop", lines = ["door"]}]', size=(360, 740), pointer="touch"
    )
    page.drag((0.5, 0.35))
    page.drag((0.5, 0.5), (0.6, 0.5), (0.7, 0.5))
    page.type("[name=name]", "front")
    page.press("Swap in and out")
    corners = [(0.1, 0.5), (0.4, 0.5), (0.3, 0.9)]
    page.press("Zone")
    for corner in [*corners, corners[0]]:
        page.drag(corner)
    page.type("[name=crowded_at]", "5")
    page.find("[name=queue]").click()
    page.draw("Mask", (0.6, 0.1), (0.8, 0.3))
    page.drag((0.7, 0.2), (0.8, 0.2), (0.99, 0.2))
    page.save()
    config = load_config(site)
    assert config.lines[0].points == near([(0.5, 0.8), (0.7, 0.5), (0.5, 0.2)])
    assert config.rooms[0].lines == ("front",)
    (zone,) = config.zones
    assert (zone.points, zone.queue, zone.crowded_at) == (near(corners), True, 5)
    assert config.masks[0].points == near([(0.8, 0.1), (1, 0.1), (1, 0.3), (0.8, 0.3)])
    assert page.browser.execute_script("return document.documentElement.scrollWidth") == 360


def test_floor_points_show_their_error_and_calibrate_the_daemon(visit, site, state):
    page = visit()
    page.press("Floor")
    for number, metres in enumerate([(-3, 8), (2, 6), (-4, 14), (3, 14), (-2, 6)], 1):
        page.drag(Camera().project(np.array([*metres, 0.0]))[0] / Camera().size)
        if number == 1:
            page.wait_for("#notice", "floor point 1 needs its x and y")
        for axis, value in zip("xy", metres, strict=True):
            page.type(f"[aria-label^='{axis} of point {number}']", str(value))
    page.wait_for("#fit", "off by 0.0")
    page.type("[aria-label^='y of point 1']", "10")
    page.wait_for("#notice", "fit no flat floor")
    page.type("[aria-label^='y of point 1']", "8")
    page.save()
    assert status(state).health.calibration == "ok"
    page.wait_for("#findings", "about 24\N{DEGREE SIGN} down")


def test_unsaved_work_survives_a_refusal_a_reload_and_a_rival(visit, site, ctl, state):
    page = visit()
    page.press("Zone")
    for corner in [(0.1, 0.1), (0.4, 0.4), (0.4, 0.1), (0.1, 0.4)]:
        page.drag(corner)
    page.press("Finish")
    page.press("Save")
    page.wait_for("#notice", "zone 'zone 1' crosses itself")
    assert site.read_text() == ""
    page.press("Undo")
    page.draw("Line", (0.3, 0.2), (0.3, 0.8))
    page.browser.refresh()
    page.wait_for("#shapes", "line 1")
    mask = 'masks=[{name = "theirs", points = [[0, 0], [0.1, 0], [0, 0.1]]}]'
    ctl("config", "set", DOOR, mask, "--state-dir", state)
    page.wait_for("#shapes", "theirs")
    page.press("Save")
    page.wait_for("dialog[open]", "The lines were changed")
    assert [line.name for line in load_config(site).lines] == ["door"]
    page.press("Save mine over them")
    page.wait_for("#save", "Saved")
    config = load_config(site)
    assert [shape.name for shape in config.lines + config.zones + config.masks] == [
        "line 1",
        "theirs",
    ]
