"""What MQTT and NATS have in common: parcels go out, and acknowledgements come back."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn

from camera_daemon.forwarding.parcels import Parcel

CONNECT_PATIENCE_S = 4.0
ACK_PATIENCE_S, SLOWEST_BYTES_A_SECOND = 5, 8000
MOST_BYTES = 1 << 20  # the longest trajectory is under half of this


class BrokerError(Exception):
    pass


@dataclass
class Receipt:
    """For one batch."""

    missing: int = 0
    refusal: str | None = None
    mark: int = 0
    done: asyncio.Event = field(default_factory=asyncio.Event)

    def note(self, refusal: str | None, mark: int = 0) -> None:
        self.missing -= 1
        self.refusal, self.mark = self.refusal or refusal, max(self.mark, mark)
        if not self.missing:
            self.done.set()

    async def wait(self) -> int:
        if self.missing:
            await self.done.wait()
        if self.refusal:
            raise BrokerError(self.refusal)
        return self.mark


class Outgoing(NamedTuple):
    topic: str
    body: bytes
    retain: bool = False
    receipt: Receipt | None = None
    matters: bool = False
    """Whether a refusal must hold the cursor back."""


class Connection(ABC):
    """One connection to a broker. After a fault it is closed, and a new one is made."""

    def __init__(self) -> None:
        self.most_bytes = MOST_BYTES
        self.mark = 0
        """Where the broker's log ended when this connection began, if it keeps one."""
        self.unacknowledged: dict[int, Outgoing] = {}
        self.fault = ""
        self._failed = asyncio.Event()

    @abstractmethod
    async def open(self) -> None: ...

    @abstractmethod
    async def deliver(self, parcels: Sequence[Parcel]) -> int:
        """Waits until all with an id are acknowledged. Returns their place in the log, or 0."""

    @abstractmethod
    async def close(self) -> None: ...

    async def stored_after(self, sensor: str, mark: int) -> set[str]:
        """The ids that the broker has, though their acknowledgement was never saved."""
        return set()

    def fail(self, fault: str) -> None:
        self.fault = self.fault or fault
        self._failed.set()

    async def watch(self) -> NoReturn:
        """Raises when the connection is of no more use. One that is only slow is kept."""
        oldest: Outgoing | None = None
        silent_s = 0
        while not oldest or silent_s < ACK_PATIENCE_S + len(oldest.body) // SLOWEST_BYTES_A_SECOND:
            try:
                async with asyncio.timeout(1):
                    await self._failed.wait()
            except TimeoutError:
                before, oldest = oldest, next(iter(self.unacknowledged.values()), None)
                silent_s = silent_s + 1 if oldest is before else 0
            else:
                raise BrokerError(self.fault)
        raise BrokerError(f"no acknowledgement for {silent_s} s")
