import os

import pytest
from helpers import SHARED, write_video

from camera_daemon.cli.daemon import main
from camera_daemon.sources.simulated import SimulatedScene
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


@pytest.fixture
def command(capsys):
    """Runs camera-daemon, and returns what it printed."""

    def run(*arguments):
        assert main([str(argument) for argument in arguments]) == 0, capsys.readouterr().err
        return capsys.readouterr().out

    return run


@pytest.fixture
def refusal(capsys):
    """Runs camera-daemon, and returns the one line with which it refused."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        lines = capsys.readouterr().err.splitlines()
        assert (status, len(lines)) == (2, 1), lines
        return lines[0]

    return run
