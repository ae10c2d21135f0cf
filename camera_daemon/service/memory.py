"""What a restart goes on from."""

import logging
from typing import Literal

import msgspec

from camera_daemon.config import state_dir
from camera_daemon.files import replacing
from camera_daemon.service.tally import TallyMemory
from camera_daemon.settings import FloorSettings
from camera_daemon.stream.store import Store, damaged_name

log = logging.getLogger(__name__)


class Memory(msgspec.Struct):
    """Saved with the journal's messages, so that a crash loses no count."""

    version: Literal[1] = 1
    tally: TallyMemory = msgspec.field(default_factory=TallyMemory)
    suspect_floor: FloorSettings | None = None


def load_memory(store: Store) -> Memory:
    """One that cannot be read is set aside, since the next transaction would overwrite it."""
    if not store.memory:
        return Memory()
    try:
        memory = msgspec.msgpack.decode(store.memory, type=Memory)
    except (ValueError, RecursionError) as error:
        aside = state_dir(store.config) / damaged_name(".msgpack")
        with replacing(aside) as draft:
            draft.write_bytes(store.memory)
        log.error(
            "the last interval's sums and the rooms' occupancy are unreadable (%s); "
            "they are now %s, and begin at zero",
            error,
            aside,
        )
        return Memory()
    if store.missed_counts:
        log.warning("the last run published counts that it could not write to the journal")
        memory.tally.running = None  # it was among them
    return memory
