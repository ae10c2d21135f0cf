"""Speaks to systemd, if that is what started the daemon."""

import logging
import os

from camera_daemon.types import InputError

NAME = "camera-daemon"


def start_logging() -> None:
    handler: logging.Handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter(f"{NAME}: %(message)s"))
    errors = os.fstat(2)
    is_journal = os.environ.get("JOURNAL_STREAM") == f"{errors.st_dev}:{errors.st_ino}"
    if is_supervised() and is_journal:
        from systemd.journal import JournalHandler

        handler = JournalHandler(SYSLOG_IDENTIFIER=NAME)
    logging.basicConfig(level=logging.INFO, format="%(message)s", handlers=[handler])


def is_supervised() -> bool:
    if "NOTIFY_SOCKET" not in os.environ:
        return False
    try:
        import systemd.daemon  # noqa: F401
    except ImportError:
        raise InputError(
            "a unit of Type=notify needs systemd-python: install the extra `systemd`"
        ) from None
    return True


def notify(*states: str) -> None:
    if is_supervised():
        from systemd import daemon

        daemon.notify("\n".join(states))
