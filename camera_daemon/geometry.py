"""Refuses lines, zones, masks and rooms that could not count rightly."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence

from camera_daemon.settings import Config, Line, Mask, Room, Zone
from camera_daemon.types import InputError, Point

SHORTEST_EDGE, SMALLEST_AREA, ROUNDING = 1e-4, 1e-6, 1e-12
Edge = tuple[Point, Point]


def _side(edge: Edge, point: Point) -> float:
    (x, y), (to_x, to_y) = edge
    return (to_x - x) * (point[1] - y) - (to_y - y) * (point[0] - x)


def _meet(first: Edge, second: Edge) -> bool:
    """Of edges whose bounds overlap."""
    return (
        _side(first, second[0]) * _side(first, second[1]) <= 0
        and _side(second, first[0]) * _side(second, first[1]) <= 0
    )


def _near_pairs(edges: Sequence[Edge]) -> Iterator[tuple[int, int]]:
    """A sweep from the left, since the daemon checks between two frames when it reloads."""
    bounds = sorted(
        (*sorted((start[0], end[0])), *sorted((start[1], end[1])), index)
        for index, (start, end) in enumerate(edges)
    )
    for place, (_, right, top, bottom, ours) in enumerate(bounds):
        for left, _, their_top, their_bottom, theirs in bounds[place + 1 :]:
            if left > right:
                break
            if their_top <= bottom and top <= their_bottom:
                yield int(ours), int(theirs)


def _doubles_back(first: Edge, second: Edge) -> bool:
    (start, turn), end = first, second[1]
    onward = sum((turn[axis] - start[axis]) * (end[axis] - turn[axis]) for axis in (0, 1))
    return onward < 0 and abs(_side(first, end)) < ROUNDING


def _fault(points: Sequence[Point], closed: bool) -> str | None:
    edges = list(itertools.pairwise([*points, points[0]] if closed else points))
    if any(math.dist(*edge) < SHORTEST_EDGE for edge in edges):
        return "has no length" if len(edges) == 1 else "has the same point twice in a row"
    for first, second in _near_pairs(edges):
        neighbours = abs(second - first) in (1, len(edges) - 1 if closed else 1)
        if not neighbours and _meet(edges[first], edges[second]):
            return "crosses itself"
    if closed and abs(sum(_side(edge, (0, 0)) for edge in edges)) < 2 * SMALLEST_AREA:
        return "has no area"
    if any(_doubles_back(*pair) for pair in itertools.pairwise(edges)):
        return "doubles back on itself"
    return None


def corners(shape: Zone | Mask) -> Sequence[Point]:
    """Many drawing tools end an outline with its first point."""
    return shape.points[:-1] if shape.points[0] == shape.points[-1] else shape.points


def _room_fault(room: Room, lines: Sequence[Line]) -> str | None:
    for name in set(room.lines) - {line.name for line in lines}:
        return f"has the line {name!r}, which does not exist"
    if room.reset_at and room.reset_at.tzinfo:
        return "has an offset in reset_at; set `timezone` instead"
    return "has a line twice" if len(set(room.lines)) < len(room.lines) else None


def _zone_fault(zone: Zone) -> str | None:
    if zone.calm_at is not None and zone.calm_at >= (zone.crowded_at or 0):
        return "needs a crowded_at above its calm_at"
    return _fault(corners(zone), closed=True)


def check_geometry(config: Config) -> None:
    faults = [
        *(("line", line.name, _fault(line.points, closed=False)) for line in config.lines),
        *(("zone", zone.name, _zone_fault(zone)) for zone in config.zones),
        *(("mask", mask.name, _fault(corners(mask), closed=True)) for mask in config.masks),
        *(("room", room.name, _room_fault(room, config.lines)) for room in config.rooms),
    ]
    uses = Counter((kind, name) for kind, name, _ in faults)
    for kind, name, fault in faults:
        if uses[kind, name] > 1:
            raise InputError(f"two {kind}s are named {name!r}")
        if fault:
            raise InputError(f"{kind} {name!r} {fault}")
