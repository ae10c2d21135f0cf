"""Times as users type them, and intervals of the site's calendar. Instants are UTC seconds."""

import re
from collections.abc import Callable, Hashable
from datetime import date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from camera_daemon.stream.totals import QUARTER_S
from camera_daemon.types import InputError

STEPS_S = {"1m": 60, "5m": 300, "15m": QUARTER_S}
# The offset is in the key so that an hour which the clocks repeat is two intervals.
KEYS: dict[str, Callable[[datetime], Hashable]] = {
    "30m": lambda local: (local.hour, local.minute // 30, local.utcoffset()),
    "hour": lambda local: (local.hour, local.utcoffset()),
    "day": lambda local: local.date(),
    "week": lambda local: local.isocalendar().week,
    "month": lambda local: local.month,
    "all": lambda _: None,
}
INTERVALS = (*STEPS_S, *KEYS)
MOST_INTERVALS, MOST_DAYS = 100_000, 3660
DAYS_AGO = {"today": 0, "yesterday": 1}
DATE = r"(\d{4})[-/](\d\d?)[-/](\d\d?)"
CLOCK = r"(\d\d?)(:\d\d(?::\d\d(?:\.0+)?)?)"
OFFSET = r"(Z|[-+][\d:]+)"
Zone = tzinfo | None
"""None is the system's."""


class Period(NamedTuple):
    start: int
    end: int


def local(instant: int, zone: Zone) -> datetime:
    moment = datetime.fromtimestamp(instant, zone)
    return moment if zone else moment.astimezone()


def _midnight(day: date, zone: Zone) -> int:
    return int(datetime.combine(day, time(), zone).timestamp())


def parse_time(text: str, zone: Zone, is_end: bool = False) -> int:
    """A date alone stands for the whole day. Raises ValueError with the cause."""
    # With slashes, a year at the end could follow either the day or the month.
    text = re.sub(r"^(\d\d?)\.(\d\d?)\.(\d{4})", r"\3-\2-\1", text.strip().upper())
    if not (found := re.fullmatch(f"{DATE}(?:[T ]+{CLOCK} ?{OFFSET}?)?", text)):
        raise ValueError("is not a time like 2026-03-29 14:00")
    year, month, day, hour, rest, offset = found.groups("")
    if not 1970 <= int(year) <= 2200:
        raise ValueError("is not between 1970 and 2200")
    try:
        whole_day = date(int(year), int(month), int(day))
        if not hour:
            return _midnight(whole_day + timedelta(is_end), zone)
        moment = datetime.fromisoformat(f"{whole_day}T{int(hour) % 24:02}{rest}{offset}")
        if int(hour) > 23 and (hour, moment.time()) != ("24", time()):
            raise ValueError
    except ValueError:
        raise ValueError("is not on the calendar or the clock") from None
    moment += timedelta(hour == "24")
    if offset:
        return int(moment.timestamp())
    first, second = (int(moment.replace(tzinfo=zone, fold=fold).timestamp()) for fold in (0, 1))
    if first > second:
        raise ValueError("did not happen, as the clocks went forward")
    if first < second:
        example = local(first, zone).isoformat(" ", "minutes")
        raise ValueError(f"happened twice, as the clocks went back; add the offset: {example}")
    return first


def typed_instant(text: str, zone: Zone, now: float, is_end: bool = False) -> int:
    """As `parse_time`, and also `today` and `yesterday`."""
    if (ago := DAYS_AGO.get(text.lower())) is not None:
        text = str(local(int(now), zone).date() - timedelta(ago))
    return parse_time(text, zone, is_end)


def period_of(first: str | None, last: str | None, zone: Zone, now: float) -> Period:
    """By default from the start of the last day, and until the end of the present quarter."""

    def instant(option: str, text: str, is_end: bool) -> int:
        try:
            return typed_instant(text, zone, now, is_end)
        except ValueError as error:
            raise InputError(f"{option}: {text!r} {error}") from None

    end = instant("--to", last, True) if last else (int(now) // QUARTER_S + 1) * QUARTER_S
    last_day = local(end - 1, zone).date()
    start = instant("--from", first, False) if first else _midnight(last_day, zone)
    if start >= end:
        raise InputError(f"--from must be before {'--to' if last else 'the present'}")
    if end - start > 86_400 * MOST_DAYS:
        raise InputError(f"the period is longer than the limit of {MOST_DAYS:,} days")
    return Period(start, end)


def edges_of(period: Period, interval: str, zone: Zone) -> list[int]:
    """The start of each interval, and the end of the last. Those two may be cut short."""
    step = STEPS_S.get(interval, QUARTER_S)
    instants = range(period.start - period.start % step, period.end, step)
    if key := KEYS.get(interval):
        keys = [key(local(instant, zone)) for instant in instants]
        changes = zip(instants[1:], keys, keys[1:], strict=False)
        return [period.start, *(at for at, old, new in changes if old != new), period.end]
    if len(instants) > MOST_INTERVALS:
        raise InputError(f"that is over {MOST_INTERVALS:,} intervals; choose longer ones with --by")
    return [period.start, *instants[1:], period.end]
