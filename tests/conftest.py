import os
import subprocess
from functools import partial

import pytest
from helpers import BIN, SHARED, free_port, write_video

from camera_daemon.cli.ctl import main as ctl_main
from camera_daemon.cli.daemon import main
from camera_daemon.sources.simulated import Camera, SimulatedScene
from camera_daemon.sources.walker import Walker


def _no_skips_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _no_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _no_skips_in_ci((yield))


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the research footage in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def two_walkers():
    """The first leaves after 3 s; the second is still in view at the end."""
    walkers = [
        Walker(((0, 0.8, 9), (3.2, 5, 9))),
        Walker(((0, -4, 11), (5, 1, 11)), (50, 50, 170), (45, 45, 45)),
    ]
    return SimulatedScene(walkers, seconds=4.6, rate=15)


@pytest.fixture(scope="session")
def clip(two_walkers, tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("clip") / "two.mp4", two_walkers.frames(), 15)


@pytest.fixture(scope="session")
def parade(tmp_path_factory):
    """Two minutes in which one person after another walks from left to right."""
    walkers = [Walker(((time - 4, -5.5, 9), (time + 4, 5.5, 9))) for time in (0, 4)]
    scene = SimulatedScene(walkers, 4, 10, Camera((320, 240), 380))
    return write_video(tmp_path_factory.mktemp("clip") / "all.mp4", [*scene.frames()] * 30, 10)


@pytest.fixture
def command(capsys):
    """Runs camera-daemon, and returns what it printed."""

    def run(*arguments):
        assert main([str(argument) for argument in arguments]) == 0, capsys.readouterr().err
        return capsys.readouterr().out

    return run


@pytest.fixture
def ctl(capsys):
    """Runs camera-ctl, and returns what it printed."""

    def run(*arguments):
        assert ctl_main([str(argument) for argument in arguments]) == 0, capsys.readouterr().err
        return capsys.readouterr().out

    return run


@pytest.fixture
def ctl_refusal(refusal):
    return partial(refusal, main=ctl_main)


@pytest.fixture
def refusal(capsys):
    """Runs camera-daemon, and returns the one line with which it refused."""

    def run(*arguments, main=main):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        lines = capsys.readouterr().err.splitlines()
        assert (status, len(lines)) == (2, 1), lines
        return lines[0]

    return run


@pytest.fixture
def state(tmp_path_factory):
    return tmp_path_factory.mktemp("s") / "new"  # a socket's path must be short


@pytest.fixture
def start():
    """Starts a program of the environment, or any by its full path, and ends it after the test."""
    processes = []

    def launch(program, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "text": True} | options
        processes.append(subprocess.Popen([BIN / program, *map(str, arguments)], **options))
        return processes[-1]

    yield launch
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def tcp():
    return f"tcp://127.0.0.1:{free_port()}"
