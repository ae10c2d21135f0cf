"""Messages as they go to a broker."""

import re
from functools import lru_cache
from typing import ClassVar, Literal, NamedTuple

import msgspec

from camera_daemon.client import Gap
from camera_daemon.messages import JOURNALLED, VERSION, Message

LONGEST_NAME = 64
HEADER_BYTES = 2048  # room for the longest topic and id
_ENCODER = msgspec.json.Encoder()


class GapMessage(msgspec.Struct, kw_only=True):
    """Messages `first` to `last` of the topic `of` will never come."""

    topic: ClassVar[str] = "gap"
    v: int = VERSION
    sensor: str
    journal: str
    of: str
    first: int
    last: int | None
    reason: Literal["expired", "journal_lost", "unreachable", "too_large"]


class Parcel(NamedTuple):
    message: Message | GapMessage
    body: bytes
    id: str | None
    """The same at each delivery. None for `frame` and `health`, which are not sent again."""


@lru_cache(maxsize=1 << 14)
def escaped(name: str, kept: str = "", mark: str = "%") -> str:
    """One level of a topic or subject, whatever the name holds."""

    def in_hex(found: re.Match[str]) -> str:
        return "".join(f"{mark}{byte:02X}" for byte in found[0].encode())

    return re.sub(f"[^A-Za-z0-9{kept}-]", in_hex, name) or mark


def level(name: str, kept: str = "_") -> str:
    return escaped(name[:LONGEST_NAME], kept)


def pack(item: Message | Gap, sensor: str, journal: str, most_bytes: int) -> Parcel | None:
    """A broker would hang up on what is too large, again at each delivery, so that is a gap."""
    if isinstance(item, Gap):
        gap = GapMessage(sensor=sensor, journal=journal, **msgspec.structs.asdict(item))
    else:
        body, is_journalled = _ENCODER.encode(item), item.topic in JOURNALLED
        if len(body) + HEADER_BYTES <= most_bytes:
            name = f"{level(item.sensor)}.{journal}.{item.topic}.{item.seq}"
            return Parcel(item, body, name if is_journalled else None)
        if not is_journalled:
            return None
        seq = item.seq
        gap = GapMessage(
            sensor=sensor, journal=journal, of=item.topic, first=seq, last=seq, reason="too_large"
        )
    name = f"{level(sensor)}.{journal}.gap.{gap.of}.{gap.first}-{gap.last or ''}"
    return Parcel(gap, _ENCODER.encode(gap), name)
