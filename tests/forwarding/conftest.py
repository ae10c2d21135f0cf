from contextlib import ExitStack, closing

import pytest
from brokers import BareSensor, Listener


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield lambda thing: stack.enter_context(closing(thing))


@pytest.fixture
def sensor(cleanup, tmp_path_factory):
    def make(name="door-1", endpoint=None, state=None, **settings):
        return cleanup(
            BareSensor(state or tmp_path_factory.mktemp("s"), name, endpoint, **settings)
        )

    return make


@pytest.fixture
def listen(cleanup):
    return lambda broker, **options: cleanup(Listener(broker.port, **options))


@pytest.fixture
def log(tmp_path):
    """What the test's forwarders have said."""
    return (tmp_path / "log").read_text


@pytest.fixture
def forward(start, tmp_path):
    def launch(*options, **settings):
        with (tmp_path / "log").open("a") as errors:
            command = "camera-ctl", "forward", "--state-dir", tmp_path / "cursors"
            return start(*command, *options, stderr=errors, **settings)

    return launch
