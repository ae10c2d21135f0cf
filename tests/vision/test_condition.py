"""Tampering, on simulated and on real footage."""

import itertools
from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import picture_of, track, trajectories, write_video

from camera_daemon.arrays import Frame
from camera_daemon.sources.simulated import SimulatedScene
from camera_daemon.sources.video import Video
from camera_daemon.sources.walker import Walker
from camera_daemon.vision.condition import ConditionMonitor

RANDOM = np.random.default_rng(0)
NOISE = RANDOM.normal(0, 1.5, (700, 1100)).astype(np.float32)


def filmed(luma):
    noise = NOISE[RANDOM.integers(120) :, RANDOM.integers(140) :][: len(luma), : luma.shape[1]]
    return (luma + noise).clip(0, 255).astype(np.uint8)


def warped(luma, right=0.0, degrees=0, zoom=1.0):
    height, width = luma.shape
    transform = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, zoom)
    transform[0, 2] += right * width
    return cv2.warpAffine(luma, transform, (width, height), borderMode=cv2.BORDER_REFLECT)


def captioned(luma):
    return cv2.putText(luma, "2030-05-17 08:00", (8, 22), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 255)


FAULTS = {
    "lights off": ("dark", lambda luma: 16 + 0.06 * luma),
    "tape": ("covered", lambda luma: captioned(np.full_like(luma, 90))),
    "frosted": ("covered", lambda luma: cv2.blur(luma, (201, 201)) // 4 + 100),
    "out of focus": ("defocused", lambda luma: cv2.GaussianBlur(luma, (0, 0), len(luma) / 130)),
    "nudged": ("moved", lambda luma: warped(luma, right=0.04)),
    "rolled": ("moved", lambda luma: warped(luma, degrees=12)),
    "turned away": ("moved", lambda luma: luma[::-1, ::-1]),
    "dimmed": ("ok", lambda luma: 16 + 0.5 * (luma - 16.0)),
    "swaying": ("ok", lambda luma: warped(luma, right=RANDOM.uniform(-0.003, 0.003))),
}


def conditions(lumas):
    """One picture a second."""
    monitor, found = ConditionMonitor(), []
    for time, luma in enumerate(lumas):
        monitor.watch(time, picture_of(luma))
        found.append(monitor.condition)
    return found


def sequence(shared, name, count=30):
    video = Video(shared / f"data/score/{name}/video.mp4")
    frames = itertools.islice(video.frames(), 0, None, video.frame_count // count)
    return [frame.planes[0].copy() for frame in frames][:count]


@pytest.fixture(
    scope="module", params=["PETS09-S2L2", "MOT17-09", "CAVIAR-corridor", "TUD-Stadtmitte"]
)
def footage(request, shared):
    return sequence(shared, request.param)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_within_30_s_and_a_crowd_is_none(fault, footage):
    expected, spoil = FAULTS[fault]
    lumas = [*footage[:15], *map(spoil, footage), *footage[15:]]
    found = conditions(map(filmed, lumas))
    assert (set(found[:15]), found[44], found[-1]) == ({"ok"}, expected, "ok")
    assert set(found) == {"ok", expected}


def test_a_frozen_picture_is_told_from_a_still_scene_through_an_encoder(tmp_path):
    luma, *colour = SimulatedScene([], 1).frame(0).planes
    luma, colour = luma[:240, :320], [plane[:120, :160] for plane in colour]

    def ending(name, lumas):
        frames = (Frame((own, *colour), 0) for own in lumas)
        video = write_video(
            tmp_path / name, frames, 2, prepare=lambda stream: setattr(stream, "gop_size", 4)
        )
        return conditions(
            frame.planes[0].copy() for frame in itertools.islice(Video(video).frames(), 0, None, 2)
        )[-1]

    assert ending("still.mp4", [filmed(luma) for _ in range(60)]) == "ok"
    assert ending("frozen.mp4", [filmed(luma) for _ in range(20)] + [luma] * 60) == "frozen"


def test_footage_in_a_loop_is_not_frozen(footage):
    assert set(conditions(footage[::4] * 6)) == {"ok"}


def test_a_camera_that_stays_moved_is_accepted_in_the_end():
    luma = SimulatedScene([], 1).frame(0).planes[0][240:, :320]
    found = conditions(map(filmed, [luma] * 10 + [warped(luma, right=0.1)] * 630))
    assert (found[500], found[-1]) == ("moved", "ok")


def relit(frame, gain, grey):
    luma, *colour = frame.planes
    colour = [np.full_like(plane, 128) if grey else plane for plane in colour]
    return replace(
        frame, planes=((16 + gain * (luma - 16.0)).clip(0, 255).astype(np.uint8), *colour)
    )


LIGHTS = {
    "half": lambda time: (1 if time < 2 else 0.5, False),
    "half as much again": lambda time: (1 if time < 2 else 1.5, False),
    "ramp": lambda time: (np.interp(time, (1, 4), (1, 0.4)), False),
    "infrared": lambda time: (1, False) if time < 2 else (0.7, True),
}


@pytest.mark.parametrize("light", LIGHTS)
def test_a_change_of_light_starts_no_track_and_the_next_walker_is_found(light):
    scene = SimulatedScene([Walker(((5, -3, 9), (8, 1, 9)))], 7, 10)
    outcomes = track(relit(frame, *LIGHTS[light](frame.time)) for frame in scene.frames())
    [walker] = trajectories(outcomes)
    assert 5 <= walker.times[0] < 5.6


@pytest.mark.parametrize("light", LIGHTS)
def test_a_change_of_light_starts_no_track_on_a_real_street(light, shared):
    frames = itertools.islice(Video(shared / "data/clips/empty-highway.mp4").frames(), 0, 150, 2)
    assert trajectories(track(relit(frame, *LIGHTS[light](frame.time)) for frame in frames)) == []
