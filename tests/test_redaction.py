import numpy as np
import pytest

from camera_daemon.redaction import redacted

FORMS = [
    "rtsp://admin:{}@cam:554/a",
    "rtsp://joe@shop.example:{}@cam/a",
    "http://cam/video.cgi?user=a&pwd={}",
    "rtsp://cam:554/user=a_password={}_channel=1",
    "http://a:{0}@cam/?token={0}",
]


@pytest.mark.parametrize("form", FORMS)
def test_no_part_of_a_password_is_left(form):
    random = np.random.default_rng(0)
    for _ in range(300):
        password = "Z".join(random.choice([*"@:/#%? =&", "pwd=", "://"], random.integers(6)))
        assert "Z" not in redacted(form.format(f"Z{password}Z"))


@pytest.mark.parametrize("text", ["rtsp://cam:554/stream?channel=1", "/dev/video0", "a:b@c.mp4"])
def test_the_rest_is_left_alone(text):
    assert redacted(text) == text


@pytest.mark.parametrize(
    "options",
    [
        ["--source=admin:Z@127.0.0.1/a"],
        ["--source=rtsp://127.0.0.1:9/", "--set=video.credentials=admin:Z"],
    ],
)
def test_a_login_in_the_wrong_place_is_not_repeated(options, state, refusal):
    assert "Z" not in refusal("run", "--state-dir", state, *options)
