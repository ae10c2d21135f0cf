"""Finds out whether a young track is a lost one that has come back."""

import math

import numpy as np

from camera_daemon.outcome import Join, Outcome
from camera_daemon.tracking.tracker import Likeness, Track, TrackKind

NEAR = 0.25  # heights: how far from its prediction someone reappears at once
STRAYING = 0.15  # and how much further for each second unseen
KEPT_SPEED = 0.85  # people who vanish have often slowed or turned
HEIGHT_SPREAD = 0.15
SAME_LOOK, LOOK_SPREAD = 0.8, 0.15
LEAST_FIT = -4.5


def _fit(old: Track, young: Track, distance: float) -> float:
    unseen = young.last_seen - old.last_seen
    left, top, right, bottom = old.path.boxes[-1]
    then, now = old.motion, young.motion
    reach = (NEAR + STRAYING * unseen) * now.height
    across = now.x.position - (left + right) / 2 - KEPT_SPEED * then.x.velocity * unseen
    down = now.y.position - (top + bottom) / 2 - KEPT_SPEED * then.y.velocity * unseen
    growth = math.log(now.height / then.height) / (HEIGHT_SPREAD * (1 + unseen / 5))
    surprise = (across / reach) ** 2 + (2 * down / reach) ** 2 + growth**2
    look = (SAME_LOOK - distance) / LOOK_SPREAD
    return look - surprise / 2 - math.log(reach / (NEAR * now.height))


def rejoin(tracks: list[TrackKind], young: TrackKind, likeness: Likeness, outcome: Outcome) -> None:
    """If a lost track fits, the young one takes over its id and path, and it leaves `tracks`."""
    lost = [track for track in tracks if track.id is not None and track.last_seen < young.born]
    if not lost:
        return
    looks = np.array([track.descriptor for track in lost])
    distances = likeness.distances(looks, young.descriptor[None]).ravel().tolist()
    fits = [_fit(track, young, distance) for track, distance in zip(lost, distances, strict=True)]
    old = lost[fits.index(max(fits))]
    if old.id is None or max(fits) < LEAST_FIT:
        return
    if young.id is not None:  # subscribers have seen it
        outcome.joins.append(Join(old.id, young.id))
        old.joined.append(young.id)
    old.path.extend(young.path)
    young.id = old.id
    young.born = old.born
    young.path = old.path
    young.joined = old.joined + young.joined
    young.moved |= old.moved
    tracks.remove(old)
