"""A fault that lasts must not fill the log."""

import logging
import time

PERIOD_S = 60.0

log = logging.getLogger(__name__)


class Complaints:
    """Logs a fault of one thing at most once a minute."""

    def __init__(self, about: str) -> None:
        self._about, self._quiet_until = about, 0.0

    def add(self, problem: BaseException | str) -> None:
        if (now := time.monotonic()) >= self._quiet_until:
            self._quiet_until = now + PERIOD_S
            text = (str(problem) or type(problem).__name__).removeprefix(f"{self._about}: ")[:300]
            log.warning("%s: %s", self._about, text if text.isprintable() else ascii(text))

    def settle(self) -> None:
        self._quiet_until = 0.0
