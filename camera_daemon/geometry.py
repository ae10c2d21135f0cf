"""Refuses lines, zones, masks and rooms that could not count rightly."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence

from camera_daemon.settings import Config, Line, Mask, Room, Zone
from camera_daemon.types import InputError, Point

SHORTEST_EDGE, SMALLEST_AREA = 1e-4, 1e-6
Edge = tuple[Point, Point]


def _side(edge: Edge, point: Point) -> float:
    (x, y), (to_x, to_y) = edge
    return (to_x - x) * (point[1] - y) - (to_y - y) * (point[0] - x)


def _meet(first: Edge, second: Edge) -> bool:
    for axis in (0, 1):
        ours, theirs = (sorted(end[axis] for end in edge) for edge in (first, second))
        if ours[1] < theirs[0] or theirs[1] < ours[0]:
            return False
    return all(
        _side(edge, other[0]) * _side(edge, other[1]) <= 0
        for edge, other in ((first, second), (second, first))
    )


def _fault(points: Sequence[Point], closed: bool) -> str | None:
    edges = list(itertools.pairwise([*points, points[0]] if closed else points))
    if any(math.dist(*edge) < SHORTEST_EDGE for edge in edges):
        return "has no length" if len(edges) == 1 else "has the same point twice in a row"
    for first, second in itertools.combinations(range(len(edges)), 2):
        neighbours = second - first == 1 or (closed and second - first == len(edges) - 1)
        if not neighbours and _meet(edges[first], edges[second]):
            return "crosses itself"
    if closed and abs(sum(_side(edge, (0, 0)) for edge in edges)) < 2 * SMALLEST_AREA:
        return "has no area"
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
