"""The events at lines and zones."""

import math
from collections.abc import Sequence

from camera_daemon.messages import EntryEvent, Event, ExitEvent, LineEvent, ZoneNow
from camera_daemon.outcome import Outcome
from camera_daemon.scene.boundaries import Boundaries
from camera_daemon.scene.occupancy import Occupancy
from camera_daemon.scene.people import People, Person
from camera_daemon.settings import Line, Zone


class Counter:
    def __init__(self) -> None:
        self._boundaries = Boundaries()
        self._people = People(self._boundaries.take_slot)
        self._zones: dict[str, Occupancy] = {}
        self._watched: list[Occupancy] = []
        self._time = 0.0

    def reshape(self, lines: Sequence[Line], zones: Sequence[Zone], aspect: float) -> None:
        """People stay where they are, and keep their dwell in a zone that keeps its name."""
        self._boundaries.reshape(lines, zones, aspect)
        self._people.aspect = aspect
        self._zones = {zone.name: self._zones.get(zone.name) or Occupancy(zone) for zone in zones}
        for zone in zones:
            self._zones[zone.name].zone = zone
        self._watched = [own for own in self._zones.values() if own.zone.crowded_at or own.crowded]

    def update(self, time: float, outcome: Outcome, final: bool = False) -> list[Event]:
        """`final` says that every track has ended, and that none will be continued."""
        self._time = time
        self._people.update(time, outcome)
        events = self._passages() if self._people.steps else []
        for person in self._people.gone(math.inf if final else time):
            self._boundaries.release(person.slot)
            events += [
                self._exit(occupancy, person, person.time)
                for occupancy in self._zones.values()
                if person in occupancy.entered
            ]
        for occupancy in self._watched:
            if event := occupancy.judge_crowding(time, at_once=final):
                events.append(event)
        return events

    def zones_now(self) -> dict[str, ZoneNow]:
        return {name: occupancy.now(self._time) for name, occupancy in self._zones.items()}

    def _passages(self) -> list[Event]:
        steps = self._people.steps
        events: list[Event] = []
        slots, boxes = [step[0].slot for step in steps], [step[2] for step in steps]
        for index, shape, inward in self._boundaries.advance(slots, boxes):
            person, time, _ = steps[index]
            if isinstance(shape, Line):
                events.append(
                    LineEvent(line=shape.name, direction="in" if inward else "out", id=person.id)
                )
            elif inward:
                self._zones[shape.name].entered[person] = time
                events.append(EntryEvent(zone=shape.name, id=person.id))
            else:
                events.append(self._exit(self._zones[shape.name], person, time))
        return events

    @staticmethod
    def _exit(occupancy: Occupancy, person: Person, time: float) -> ExitEvent:
        dwell = round(occupancy.leave(person, time), 3)
        return ExitEvent(zone=occupancy.zone.name, id=person.id, dwell_s=dwell)
