"""Setting a sensor up, from the command line and in the page."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import tomlkit

from camera_daemon.client import Subscriber
from tools.journals import CAMERA
from tools.processes import CTL, finished, running_daemon, started
from tools.shared import ROOT
from tools.timings.growth import Figure

# Selenium's own round trips would hide these times, so the page measures them.
FETCH_MS = """
const [name, body, done] = arguments, times = [];
for (let turn = 0; turn < 5; turn++) {
  const start = performance.now();
  await (await fetch(name, body ? {method: "POST", body} : {})).arrayBuffer();
  times.push(performance.now() - start);
  await new Promise((wake) => setTimeout(wake, 200));
}
done(times.sort((a, b) => a - b)[2]);
"""


def write_site(folder: Path, shapes: int) -> Path:
    """With that many lines, and as many hexagonal zones."""
    random, corners = np.random.default_rng(0), np.exp(2j * np.pi * np.arange(6) / 6)
    hexagon = 0.1 * np.column_stack([corners.real, corners.imag])
    lines = [
        {"name": f"line{number}", "start": start, "end": end}
        for number, (start, end) in enumerate(random.random((shapes, 2, 2)).round(3).tolist())
    ]
    zones = [
        {"name": f"zone{number}", "points": (centre + hexagon).round(3).tolist()}
        for number, centre in enumerate(random.uniform(0.1, 0.9, (shapes, 2)))
    ]
    site = {"source": "simulated", "state_dir": ".", "lines": lines, "zones": zones}
    (path := folder / "site.toml").write_text(tomlkit.dumps(site))
    return path


def wall_s(work: Callable[..., object], *arguments: object) -> float:
    start = time.monotonic()
    work(*arguments)
    return time.monotonic() - start


def quick_command_s(*arguments: object) -> float:
    """The median of five wall times, since one would be mostly noise."""
    return statistics.median(wall_s(finished, CTL, *arguments) for _ in range(5))


def _page(site: Path) -> Iterator[Figure]:
    sys.path.insert(0, str(ROOT / "tests"))
    from installer import Page, chromium

    command = CTL, "setup", "--config", site, "--port=0", "--json"
    with started(*command, stdout=subprocess.PIPE) as server, chromium() as browser:
        assert server.stdout
        url, start = json.loads(server.stdout.readline())["url"], time.monotonic()
        page = Page(browser, url)
        yield Figure("The page: opening, wall time", time.monotonic() - start)
        for name in ("live", "background"):
            milliseconds = browser.execute_async_script(FETCH_MS, name, None)
            yield Figure(f"The page: fetching `{name}`, wall time", milliseconds, "ms")
        path = np.linspace((0.02, 0.02), (0.4, 0.03), 20).tolist()
        yield Figure("The page: drawing a line, wall time", wall_s(page.draw, "Line", *path))
        yield Figure("The page: saving, wall time", wall_s(page.save))


def shapes(count: int, folder: Path) -> Iterator[Figure]:
    site = write_site(folder, count)
    with ExitStack() as stack:
        stream = stack.enter_context(Subscriber(f"ipc://{folder}/stream.sock", ["frame"]))
        stack.enter_context(running_daemon(folder, "--config", site))
        stream.receive()
        change = CTL, "config", "set", "counts.interval_s=30", "--state-dir", folder
        yield Figure("`config set`, wall time", wall_s(finished, *change))
        for command in ("config check", "reload", "status"):
            seconds = quick_command_s(*command.split(), "--state-dir", folder)
            yield Figure(f"`{command}`, wall time", seconds)
        yield from _page(site)


def floor_points(count: int, folder: Path) -> Iterator[Figure]:
    places = np.random.default_rng(0).uniform((-2, 7, 0), (2, 14, 0), (count, 3))
    rows = np.column_stack([CAMERA.project(places)[0] / CAMERA.size, places[:, :2]])
    np.savetxt(
        folder / "points.csv", rows, "%.4f", ",", header="image_x,image_y,x_m,y_m", comments=""
    )
    command = "calibrate", folder / "points.csv", "--state-dir", folder
    yield Figure("`calibrate`, from points", finished(CTL, *command).cpu_s)
