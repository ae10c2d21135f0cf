"""CLEAR MOT, IDF1 and HOTA, as TrackEval computes them."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.boxes import best_pairs, overlaps
from camera_daemon.evaluation.truth import TrackRows

MATCHING_OVERLAP = 0.5
HOTA_OVERLAPS = np.arange(0.05, 0.99, 0.05)


class _Comparison(NamedTuple):
    """One frame."""

    people: list[int]
    tracks: list[int]
    overlap: Array


def _compare(truth: TrackRows, result: TrackRows) -> list[_Comparison]:
    """A result box on a distractor counts neither for nor against. Scoring ends with the truth."""
    comparisons = []
    for frame in np.union1d(truth.frames, result.frames[result.frames <= truth.frames[-1]]):
        wanted, found = truth.at(frame), result.at(frame)
        overlap = overlaps(truth.boxes[wanted], result.boxes[found])
        considered = truth.considered[wanted]
        kept = np.ones(overlap.shape[1], bool)
        if not considered.all():
            for row, column in best_pairs(overlap * (overlap >= MATCHING_OVERLAP)):
                kept[column] = considered[row]
        people, tracks = truth.ids[wanted][considered].tolist(), result.ids[found][kept].tolist()
        comparisons.append(_Comparison(people, tracks, overlap[considered][:, kept]))
    return comparisons


def _clear(frames: list[_Comparison]) -> tuple[list[float], int]:
    """The overlap of every match, and the identity switches."""
    matched, switches = [], 0
    last_ever: dict[int, int] = {}
    last_frame: dict[int, int] = {}
    for people, tracks, overlap in frames:
        if not overlap.size:
            continue
        goes_on = np.array(
            [[last_frame.get(person) == track for track in tracks] for person in people]
        )
        pairs = best_pairs((1000 * goes_on + overlap) * (overlap >= MATCHING_OVERLAP))
        last_frame = {people[row]: tracks[column] for row, column in pairs}
        switches += sum(
            last_ever.get(person, track) != track for person, track in last_frame.items()
        )
        last_ever |= last_frame
        matched += [overlap[pair] for pair in pairs]
    return matched, switches


def _identity_matches(frames: list[_Comparison]) -> float:
    together = Counter(
        (people[row], tracks[column])
        for people, tracks, overlap in frames
        for row, column in np.argwhere(overlap >= MATCHING_OVERLAP).tolist()
    )
    if not together:
        return 0
    rows, columns = (np.unique(ids, return_inverse=True)[1] for ids in zip(*together, strict=True))
    counts = np.zeros((rows.max() + 1, columns.max() + 1))
    counts[rows, columns] = list(together.values())
    return float(sum(counts[pair] for pair in best_pairs(counts)))


def _hota(frames: list[_Comparison]) -> tuple[Array, Array]:
    """Detection and association accuracy at each overlap."""
    person_frames = Counter(person for frame in frames for person in frame.people)
    track_frames = Counter(track for frame in frames for track in frame.tracks)
    affinity: defaultdict[tuple[int, int], float] = defaultdict(float)
    for people, tracks, overlap in frames:
        shares = overlap / np.maximum(overlap.sum(0) + overlap.sum(1)[:, None] - overlap, 1e-12)
        for row, column in np.argwhere(overlap).tolist():
            affinity[people[row], tracks[column]] += shares[row, column]

    def length(pair: tuple[int, int]) -> int:
        return person_frames[pair[0]] + track_frames[pair[1]]

    matches = defaultdict(list)
    for people, tracks, overlap in frames:
        gains = overlap.copy()
        for row, column in np.argwhere(overlap).tolist():
            pair = people[row], tracks[column]
            gains[row, column] *= affinity[pair] / (length(pair) - affinity[pair])
        for row, column in best_pairs(gains):
            matches[people[row], tracks[column]].append(overlap[row, column])
    hits, association = np.zeros((2, len(HOTA_OVERLAPS)))
    for pair, found in matches.items():
        counts = (np.array(found)[:, None] >= HOTA_OVERLAPS - 1e-12).sum(0)
        hits += counts
        association += counts * counts / (length(pair) - counts)
    return hits / (person_frames.total() + track_frames.total() - hits), association / np.maximum(
        hits, 1
    )


def score_tracks(truth: TrackRows, result: TrackRows) -> dict[str, float]:
    """Percentages to one decimal, then counts."""
    frames = _compare(truth, result)
    wanted = sum(len(frame.people) for frame in frames)
    found = sum(len(frame.tracks) for frame in frames)
    matched, switches = _clear(frames)
    misses, false_positives = wanted - len(matched), found - len(matched)
    detection, association = _hota(frames)
    shares = {
        "HOTA": np.sqrt(detection * association).mean(),
        "DetA": detection.mean(),
        "AssA": association.mean(),
        "MOTA": 1 - (misses + false_positives + switches) / wanted,
        "IDF1": 2 * _identity_matches(frames) / (wanted + found),
        "MOTP": sum(matched) / max(len(matched), 1),
        "precision": len(matched) / max(found, 1),
        "recall": len(matched) / wanted,
    }
    counts = {"switches": switches, "misses": misses, "false_positives": false_positives}
    return {name: round(100 * float(share), 1) for name, share in shares.items()} | counts
