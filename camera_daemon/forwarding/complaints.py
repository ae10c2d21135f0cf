"""A fault that lasts must not fill the log."""

import logging
import time

PERIOD_S, MOST_LINES = 300.0, 8

log = logging.getLogger(__name__)


class Complaints:
    """Logs the first few lines about one thing in any five minutes, and none twice in a row."""

    def __init__(self, about: str) -> None:
        self._about, self._period_end = about, 0.0
        self._said: list[str] = []

    def add(self, problem: BaseException | str, level: int = logging.WARNING) -> None:
        if (now := time.monotonic()) >= self._period_end:
            self._said, self._period_end = [], now + PERIOD_S
        text = (str(problem) or type(problem).__name__).removeprefix(f"{self._about}: ")[:300]
        if len(self._said) < MOST_LINES and text not in self._said[-1:]:
            self._said.append(text)
            log.log(level, "%s: %s", self._about, text if text.isprintable() else ascii(text))
