"""Live sources that refuse, hang, die and come back."""

import contextlib
import itertools
import json
import os
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from cameras import PASSWORD, MjpegCamera, RtspCamera
from helpers import eventually, free_port, until, write_video

from camera_daemon.client import Cursor, Subscriber
from camera_daemon.messages import ConditionEvent, FrameMessage, HealthMessage, TrajectoryMessage
from camera_daemon.settings import VideoSettings
from camera_daemon.sources import feed as feed_module
from camera_daemon.sources.address import TIMEOUT_S, address_of
from camera_daemon.sources.feed import Feed
from camera_daemon.sources.live import CameraLostError, Connection
from camera_daemon.sources.simulated import SimulatedScene
from camera_daemon.sources.timing import FrameClock
from camera_daemon.sources.walker import Walker

SLOW_DAEMON = """
import sys, time
from camera_daemon import detectors, pipeline
from camera_daemon.cli.daemon import main

def slowed(method, seconds):
    return lambda *arguments, **options: (time.sleep(seconds), method(*arguments, **options))[1]

pipeline.Pipeline.step = slowed(pipeline.Pipeline.step, float(sys.argv[1]))
detectors.NetworkDetector.detect = slowed(detectors.NetworkDetector.detect, float(sys.argv[2]))
main(sys.argv[3:])
"""


@pytest.fixture(scope="module")
def pacing():
    """Someone who is always in view, in a loop without a seam."""
    return list(SimulatedScene([Walker(((0, -1, 9), (2, 1, 9), (4, -1, 9)))], 4, 10).frames())


@pytest.fixture
def rtsp(pacing, tmp_path):
    video = write_video(
        tmp_path / "loop.mp4", pacing, 10, prepare=lambda stream: setattr(stream, "gop_size", 10)
    )
    with RtspCamera(video, tmp_path) as camera:
        yield camera


def is_tracking(message):
    return isinstance(message, FrameMessage) and message.tracks


def ends(messages):
    return {m.id: m.reason for m in messages if isinstance(m, TrajectoryMessage)}


def is_lost(message):
    return isinstance(message, HealthMessage) and message.source_state == "lost"


@pytest.mark.parametrize("transport", ["tcp", "udp"])
def test_a_server_that_is_killed_or_frozen_is_reported_and_found_again(
    transport, rtsp, start, state, ctl
):
    settings = [f"--set=video.transport={transport}", f"--set=video.credentials={rtsp.credentials}"]
    run = "camera-daemon", "run", "--source", rtsp.url, "--state-dir", state
    daemon = start(*run, *settings, stderr=subprocess.PIPE)
    faults = [
        (rtsp.kill_server, rtsp.start_server),
        (
            lambda: rtsp.server.send_signal(signal.SIGSTOP),
            lambda: rtsp.server.send_signal(signal.SIGCONT),
        ),
    ]
    with Subscriber(f"ipc://{state}/stream.sock", cursor=Cursor()) as subscriber:
        seen, said = until(subscriber, is_tracking), ""
        for fault, recovery in faults:
            in_view = seen[-1].tracks[0].id
            fault()
            seen += until(subscriber, is_lost, patience_s=10)
            assert seen[-1].condition == "down"
            while in_view not in ends(seen):  # it may come before or after that health
                seen += until(subscriber, lambda m: isinstance(m, TrajectoryMessage))
            assert ends(seen)[in_view] == "source_lost"
            seen += until(subscriber, is_lost, patience_s=3)  # health goes on
            said += ctl("status", "--state-dir", state, "--json")
            recovery()
            seen += until(subscriber, is_tracking, patience_s=15)
            assert seen[-1].tracks[0].id > in_view
    conditions = [m.condition for m in seen if isinstance(m, ConditionEvent)]
    assert conditions[:3] == ["down", "ok", "down"]
    said += Path(f"/proc/{daemon.pid}/cmdline").read_text()
    daemon.terminate()
    said += daemon.communicate(timeout=5)[1]
    assert daemon.returncode == 0
    assert "trying again" in said
    assert "w0rd" not in said


@pytest.mark.parametrize("transport", ["tcp", "udp"])
def test_the_frame_that_ffmpeg_gives_up_at_a_timeout_does_not_pass_for_a_new_one(transport, rtsp):
    settings = VideoSettings(transport=transport, credentials=str(rtsp.credentials))
    connection = eventually(lambda: _connection_or_none(rtsp.url, settings))
    frames, arrivals = connection.frames(FrameClock(), lambda: None), []
    next(frames)
    rtsp.server.send_signal(signal.SIGSTOP)
    frozen = time.monotonic()
    time.sleep(0.2)  # a decoder that is behind waits for longer than the reader does
    with pytest.raises(CameraLostError):
        arrivals.extend(arrival for _, arrival in frames)
    assert max(arrivals, default=frozen) < frozen + TIMEOUT_S / 2


def _connection_or_none(url, settings):
    with contextlib.suppress(CameraLostError):  # the sender may not have begun
        return Connection(address_of(url, settings), settings)


def test_a_password_in_the_url_works_and_shows_nowhere(rtsp, start, state, ctl):
    url = rtsp.url.replace("://", f"://viewer:{PASSWORD}@")
    daemon = start(
        "camera-daemon", "run", "--source", url, "--state-dir", state, stderr=subprocess.PIPE
    )
    with Subscriber(f"ipc://{state}/stream.sock") as subscriber:
        until(subscriber, is_tracking)
        rtsp.kill_server()
        until(subscriber, is_lost)
    said = ctl("status", "--state-dir", state) + Path(f"/proc/{daemon.pid}/cmdline").read_text()
    daemon.terminate()
    said += daemon.communicate()[1]
    assert "video.credentials" in said
    assert "w0rd" not in said
    assert not any(b"w0rd" in path.read_bytes() for path in state.iterdir() if path.is_file())


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
def test_a_camera_that_never_answers_is_reported_and_sigterm_still_works(scheme, start, state):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"{scheme}://127.0.0.1:{silent.getsockname()[1]}/"
        daemon = start("camera-daemon", "run", "--source", url, "--state-dir", state)
        with Subscriber(f"ipc://{state}/stream.sock", ["health"]) as subscriber:
            assert subscriber.receive(60).condition == "down"
            until(subscriber, is_lost, patience_s=10)
        daemon.terminate()
        assert daemon.wait(5) == 0


def test_200_reconnections_leak_no_thread_or_descriptor(pacing, monkeypatch):
    monkeypatch.setattr(feed_module, "LONGEST_RETRY_S", 0.001)
    with MjpegCamera(pacing[:2], 1000, limit=3) as camera:
        feed, used = Feed(camera.url, VideoSettings()), []
        feed.start()
        for connections in (5, 205):
            eventually(lambda: len(camera.logins) >= connections)  # noqa: B023
            used.append((threading.active_count(), len(os.listdir("/proc/self/fd"))))  # noqa: PTH208
        feed.stop()
    assert feed.take(0).frame.size == (640, 480)
    assert np.subtract(*used[::-1]).max() <= 3  # a connection may be open at either moment


def test_a_camera_that_hangs_up_at_once_is_not_hammered(pacing):
    with MjpegCamera(pacing[:2], 100, limit=3) as camera:
        feed = Feed(camera.url, VideoSettings())
        feed.start()
        time.sleep(3)
        feed.stop()
    assert len(camera.logins) <= 4


def test_a_password_arrives_as_it_was_typed(pacing, tmp_path):
    login = "viewer: @:/#%?%41 é"
    (tmp_path / "login").write_text(login + "\n")
    with MjpegCamera(pacing[:2], 10, login=login) as camera:
        feed = Feed(camera.url, VideoSettings(credentials=str(tmp_path / "login")))
        feed.start()
        assert feed.take(10)
        feed.stop()


def test_an_empty_frame_does_not_end_the_connection(pacing):
    with MjpegCamera(pacing[:20], 50) as camera:
        camera.jpegs[10] = b""
        feed = Feed(camera.url, VideoSettings())
        feed.start()
        assert all(feed.take(10) for _ in range(40))
        feed.stop()
    assert len(camera.logins) == 1


def test_the_environments_proxy_gets_no_password(pacing, monkeypatch):
    with (
        MjpegCamera(pacing[:2], 10, login="me:w0rd") as camera,
        MjpegCamera(pacing[:2], 10, login="me:w0rd") as proxy,
    ):
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.delenv("no_proxy", raising=False)
        feed = Feed(camera.url.replace("://", "://me:w0rd@"), VideoSettings())
        feed.start()
        assert feed.take(10)
        feed.stop()
    assert proxy.logins == []


def test_a_redirection_is_not_followed(pacing):
    with MjpegCamera(pacing[:2], 10) as other, MjpegCamera([], 10, redirect=other.url) as camera:
        feed = Feed(camera.url, VideoSettings())
        feed.start()
        eventually(lambda: feed.state != "connecting")
        assert (feed.state, other.logins) == ("lost", [])
        feed.stop()


@pytest.mark.parametrize(("each_frame", "each_detection"), [(0, 0.15), (0.3, 0)])
def test_overload_thins_the_detections_first_and_the_lag_does_not_grow(
    each_frame, each_detection, pacing, start, state
):
    with MjpegCamera(pacing, 10) as camera, Subscriber(f"ipc://{state}/stream.sock") as subscriber:
        slow = "python", "-c", SLOW_DAEMON, each_frame, each_detection
        start(*slow, "run", "--source", camera.url, "--state-dir", state)
        until(subscriber, is_tracking)
        first, *_, last = (until(subscriber, lambda m: m.topic == "health")[-1] for _ in range(6))
        [*_, frame] = until(subscriber, is_tracking)
    if each_frame:  # three times too slow
        assert last.drops - first.drops > 20
    else:
        assert last.hurried - first.hurried > max(last.drops - first.drops, 5)
    assert last.latency_ms < 1000
    assert time.time_ns() - frame.time_ns < 2e9


def test_doctor_names_a_dead_camera_and_times_a_live_one(pacing, start, state):
    def findings(url):
        (site := state.with_name("site.toml")).write_text(
            f'source = "{url}"\nstate_dir = "{state}"'
        )
        doctor = start("camera-ctl", "doctor", "--config", site, "--json")
        found = {finding["check"]: finding for finding in json.loads(doctor.communicate()[0])}
        assert all(finding["fix"] for finding in found.values() if finding["verdict"] != "ok")
        return doctor.returncode, found

    status, found = findings(f"rtsp://viewer:w0rd@127.0.0.1:{free_port()}/")
    assert (status, found["camera"]["verdict"]) == (1, "fault")
    assert "refused" in found["camera"]["found"]
    assert "w0rd" not in str(found)
    with MjpegCamera(itertools.islice(pacing, 0, None, 2), 4) as camera:
        status, found = findings(camera.url)
    assert list(found) == ["cpu", "permissions", "disk", "clock", "daemon", "camera", "frame rate"]
    assert (status, found["camera"]["verdict"]) == (0, "ok")
    assert found["frame rate"]["verdict"] == "warning"
    assert "640x480" in found["frame rate"]["found"]
