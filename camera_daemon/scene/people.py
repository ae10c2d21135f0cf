"""Turns tracks into people, each of whom is counted once however their track breaks.

A new track waits until it is known whom it continues, and that it moves. Its steps are then taken
all at once, so nothing is lost by the wait.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from camera_daemon.outcome import Outcome
from camera_daemon.types import Box, Point, foot

SETTLING_S = 1.05  # the trackers join ids only in a track's first second
LONGEST_GAP_S, LONGEST_OVERLAP_S = 4.0, 0.3
NEAR, STRAYING = 0.4, 0.2  # body heights, and more for each second unseen
KEPT_SPEED = 0.8
LARGEST_HEIGHT_RATIO = 1.35
MOST_WAITING_STEPS = 128


@dataclass(slots=True, eq=False)
class Person:
    id: int
    slot: int
    time: float
    box: Box
    velocity: Point = (0.0, 0.0)


@dataclass(slots=True)
class _Newcomer:
    steps: list[tuple[float, Box]] = field(default_factory=list)
    moved: bool = False
    settled: bool = False
    ended: bool = False


class People:
    def __init__(self, take_slot: Callable[[], int]) -> None:
        self._take_slot = take_slot
        self._people: dict[int, Person] = {}
        self._waiting: dict[int, _Newcomer] = {}
        self._leaving: dict[Person, float] = {}
        self.aspect = 1.0
        self.steps: list[tuple[Person, float, Box]] = []
        """Those of the last update, in order."""

    def update(self, time: float, outcome: Outcome) -> None:
        self.steps = []
        steps = self.steps
        for track, born, box, arrived in outcome.started:
            self._waiting[track] = _Newcomer([(born, box)], arrived)
        for kept, absorbed in outcome.joins:
            self._join(kept, absorbed)
        for track, box, velocity, _, moved in outcome.sightings:
            if person := self._people.get(track):
                person.time, person.box, person.velocity = time, box, velocity
                steps.append((person, time, box))
            else:
                newcomer = self._waiting.setdefault(track, _Newcomer())
                newcomer.moved |= moved
                newcomer.steps.append((time, box))
                del newcomer.steps[1:-MOST_WAITING_STEPS]
        for trajectory in outcome.finished:
            if trajectory.id in self._waiting:
                self._waiting[trajectory.id].ended = True
        for track, newcomer in list(self._waiting.items()):
            if newcomer.ended or time - newcomer.steps[0][0] >= SETTLING_S:
                self._admit(track, newcomer)
        for trajectory in outcome.finished:
            if person := self._people.get(trajectory.id):
                may_return = trajectory.reason == "lost"
                self._leaving[person] = person.time + may_return * (LONGEST_GAP_S + SETTLING_S)

    def gone(self, time: float) -> list[Person]:
        """Forgets and returns those whose track has ended, and whom no other has continued."""
        gone = [person for person, due in self._leaving.items() if due <= time]
        for person in gone:
            del self._leaving[person]
            if self._people.get(person.id) is person:
                del self._people[person.id]
        return gone

    def _join(self, kept: int, absorbed: int) -> None:
        if newcomer := self._waiting.pop(absorbed, None):
            if person := self._people.get(kept):
                self._walk(person, newcomer)
            else:
                self._waiting.setdefault(kept, _Newcomer()).steps += newcomer.steps
        elif person := self._people.pop(absorbed, None):
            if replaced := self._people.get(kept):
                self._leaving[replaced] = replaced.time
            self._waiting.pop(kept, None)
            self._people[kept], person.id = person, kept

    def _admit(self, track: int, newcomer: _Newcomer) -> None:
        person = None if newcomer.settled else self._predecessor(*newcomer.steps[0])
        newcomer.settled = True
        if person:
            del self._people[person.id]
            self._leaving.pop(person, None)
            person.id = track
        elif newcomer.moved:
            person = Person(track, self._take_slot(), *newcomer.steps[0])
        if person:
            self._people[track] = person
            self._walk(person, newcomer)
        if person or newcomer.ended:
            del self._waiting[track]

    def _walk(self, person: Person, newcomer: _Newcomer) -> None:
        self.steps += [(person, *step) for step in newcomer.steps]
        person.time, person.box = newcomer.steps[-1]

    def _predecessor(self, born: float, box: Box) -> Person | None:
        """Whoever vanished about when and where this track began."""
        best, least = None, 1.0
        (x, y), height = foot(box), box[3] - box[1]
        for person in self._people.values():
            gap = born - person.time
            if not -LONGEST_OVERLAP_S < gap < LONGEST_GAP_S:
                continue
            ratio = (person.box[3] - person.box[1]) / height
            was, ahead = foot(person.box), KEPT_SPEED * gap
            across = self.aspect * (was[0] + ahead * person.velocity[0] - x)
            down = was[1] + ahead * person.velocity[1] - y
            distance = math.hypot(across, 2 * down) / (height * (NEAR + STRAYING * max(gap, 0)))
            if distance < least and max(ratio, 1 / ratio) < LARGEST_HEIGHT_RATIO:
                best, least = person, distance
        return best
