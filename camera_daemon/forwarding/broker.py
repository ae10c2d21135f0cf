"""What MQTT and NATS have in common: parcels go out, and acknowledgements come back."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic, NoReturn, TypeVar

from camera_daemon.forwarding.parcels import Parcel

CONNECT_PATIENCE_S = 4.0
ACK_PATIENCE_S = 5
MOST_BYTES = 1 << 20  # the longest trajectory is under half of this
Pending = TypeVar("Pending")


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


class Connection(ABC, Generic[Pending]):
    """One connection to a broker. After a fault it is closed, and a new one is made."""

    def __init__(self) -> None:
        self.most_bytes = MOST_BYTES
        self.mark = 0
        """Where the broker's log ended when this connection began, if it keeps one."""
        self.unacknowledged: dict[int, Pending] = {}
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
        oldest, silent_s = None, 0
        while silent_s < ACK_PATIENCE_S:
            try:
                async with asyncio.timeout(1):
                    await self._failed.wait()
            except TimeoutError:
                before, oldest = oldest, next(iter(self.unacknowledged), None)
                silent_s = silent_s + 1 if oldest is not None and oldest == before else 0
            else:
                raise BrokerError(self.fault)
        raise BrokerError(f"no acknowledgement for {ACK_PATIENCE_S} s")
