"""Sums events into the counts of each interval, and keeps the rooms' in-minus-out."""

import bisect
import datetime

import msgspec

from camera_daemon.config import site_timezone
from camera_daemon.messages import (
    DWELL_EDGES_S,
    CountMessage,
    EntryEvent,
    Event,
    ExitEvent,
    LineCount,
    LineEvent,
    ZoneCount,
    ZoneNow,
)
from camera_daemon.settings import Config
from camera_daemon.stream.totals import FIRST_TRUE_S

NS = 1_000_000_000
DAY_NS = 86_400 * NS


class TallyMemory(msgspec.Struct):
    """What a restart goes on from."""

    running: CountMessage | None = None
    rooms: dict[str, int] = {}
    resets_ns: dict[str, int] = {}
    """When each room was last emptied."""


class Tally:
    def __init__(self, config: Config, memory: TallyMemory, run: str = "") -> None:
        self.memory, self._run = memory, run
        self.lines: dict[str, LineCount] = {}
        """Since the start."""
        self.configure(config)

    def configure(self, config: Config) -> None:
        self._config, self._zone = config, site_timezone(config)
        self.lines = {line.name: self.lines.get(line.name, LineCount()) for line in config.lines}
        self.memory.rooms = {
            room.name: self.memory.rooms.get(room.name, 0) for room in config.rooms
        }
        self._doors = {
            line.name: [room.name for room in config.rooms if line.name in room.lines]
            for line in config.lines
        }

    def running(self, now_ns: int) -> CountMessage:
        if not self.memory.running:
            length = self._config.counts.interval_s * NS
            start = now_ns - now_ns % length
            lines = {line.name: LineCount() for line in self._config.lines}
            zones = {zone.name: ZoneCount() for zone in self._config.zones}
            self.memory.running = CountMessage(
                run=self._run,  # after a crash, the next run's clock steps must not move it
                start_ns=start,
                end_ns=start + length,
                observed=0.0,
                lines=lines,
                zones=zones,
                rooms={},
            )
        return self.memory.running

    def add(self, event: Event, now_ns: int) -> None:
        count = self.running(now_ns)
        if isinstance(event, LineEvent):
            inward = event.direction == "in"
            for lines in (count.lines, self.lines):
                line = lines.setdefault(event.line, LineCount())
                line.inward, line.outward = line.inward + inward, line.outward + (not inward)
            for room in self._doors.get(event.line, ()):
                self.memory.rooms[room] = max(self.memory.rooms[room] + (1 if inward else -1), 0)
        elif isinstance(event, EntryEvent):
            count.zones.setdefault(event.zone, ZoneCount()).entries += 1
        elif isinstance(event, ExitEvent):
            zone = count.zones.setdefault(event.zone, ZoneCount())
            zone.exits += 1
            zone.dwell_s = round(zone.dwell_s + event.dwell_s, 3)
            zone.dwell_bins[bisect.bisect_right(DWELL_EDGES_S, event.dwell_s)] += 1

    def observe(self, seconds: float, now_ns: int) -> None:
        """The camera could see for these seconds, which end now."""
        count = self.running(now_ns)
        count.observed += seconds * NS / (count.end_ns - count.start_ns)

    def sample(self, zones: dict[str, ZoneNow], seconds: float, now_ns: int) -> None:
        """The zones have been like this for so many seconds."""
        count = self.running(now_ns)
        for name, now in zones.items():
            zone = count.zones.setdefault(name, ZoneCount())
            zone.occupancy, zone.wait_s = now.occupancy, now.wait_s
            zone.peak = max(zone.peak, now.occupancy)
            zone.person_s = round(zone.person_s + seconds * now.occupancy, 3)

    def close(self) -> list[CountMessage]:
        count, self.memory.running = self.memory.running, None
        if not count:
            return []
        count.observed = round(min(count.observed, 1.0), 4)
        count.rooms = dict(self.memory.rooms)
        return [count]

    def reset_rooms(self, now_ns: int) -> None:
        """Empties those whose hour has passed, also while the daemon was off."""
        if now_ns < FIRST_TRUE_S * NS:
            return
        resets_ns = self.memory.resets_ns
        for room in self._config.rooms:
            if room.reset_at is not None:
                if resets_ns.setdefault(room.name, now_ns) > now_ns + DAY_NS:
                    resets_ns[room.name] = now_ns  # the clock was far ahead
                if self._latest_ns(room.reset_at, now_ns) > resets_ns[room.name]:
                    self.memory.rooms[room.name], resets_ns[room.name] = 0, now_ns

    def _latest_ns(self, hour: datetime.time, now_ns: int) -> int:
        """When the site's clocks last showed that hour."""
        today = datetime.datetime.fromtimestamp(now_ns / NS, self._zone).date()
        days = (today - datetime.timedelta(ago) for ago in range(3))
        moments = (datetime.datetime.combine(day, hour, self._zone) for day in days)
        moments_ns = (round(moment.timestamp()) * NS for moment in moments)
        return next(moment_ns for moment_ns in moments_ns if moment_ns <= now_ns)
