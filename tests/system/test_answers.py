"""From a running daemon to metres, counts and a report."""

import json

import numpy as np
import pytest
from helpers import PATIENCE_S, until

from camera_daemon.client import Subscriber
from camera_daemon.messages import FrameMessage
from camera_daemon.sources.simulated import Camera

SITE = """
timezone = "Asia/Kathmandu"
counts.interval_s = 1
lines = [{name = "door", start = [0.5, 0], end = [0.5, 1]}]
"""
PLACES = np.array([(-2, 6, 0), (2, 6, 0), (3, 12, 0), (-4, 13, 0), (0, 9, 0)])


def is_mid_walk(message):
    """The first walker keeps to a straight line, at 1.28 m/s."""
    first = message.tracks[:1] if isinstance(message, FrameMessage) else ()
    return any(track.position_m and track.position_m[0] > 1.5 for track in first)


def test_a_saved_floor_gives_metres_at_once_and_crossings_reach_the_report(
    start, ctl, state, tcp, tmp_path
):
    (config := tmp_path / "config.toml").write_text(SITE)
    rows = np.hstack([Camera().project(PLACES)[0] / Camera().size, PLACES[:, :2]])
    points = tmp_path / "points.csv"
    np.savetxt(points, rows, delimiter=",", header="image_x,image_y,x_m,y_m")
    site = "--config", config, "--state-dir", state
    with Subscriber(tcp, ["frame", "count"]) as subscriber:
        daemon = start("camera-daemon", "run", "--source=simulated", "--publish", tcp, *site)
        until(subscriber, lambda message: isinstance(message, FrameMessage))
        saved = json.loads(ctl("calibrate", points, "--state-dir", state, "--save", "--json"))
        assert (saved["saved"]["daemon"], saved["floor"]["aspect"]) == ("reloaded", 1.3333)
        walker = until(subscriber, is_mid_walk)[-1].tracks[0]
    assert walker.position_m[1] == pytest.approx(9.4, abs=0.5)
    assert walker.speed_m_s == pytest.approx(1.28, rel=0.3)
    daemon.terminate()
    assert daemon.wait(PATIENCE_S) == 0
    for by in ("1m", "all"):
        counts = json.loads(ctl("counts", *site, "--from=yesterday", f"--by={by}", "--json"))
        assert sum(row["in"] or 0 for row in counts) == 1
    report = ctl("report", *site, "--from=yesterday", "--out", tmp_path / "r.html", "--json")
    assert json.loads(report)["lines"]["door"]["in"] == 1
