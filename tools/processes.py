"""Starts the product's programs, and reads what they use."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

DAEMON, CTL = (Path(sys.executable).with_name(name) for name in ("camera-daemon", "camera-ctl"))
Process = subprocess.Popen[str]


class Finished(NamedTuple):
    cpu_s: float
    printed: str


@contextmanager
def started(*command: object, **options: Any) -> Iterator[Process]:
    with subprocess.Popen(list(map(str, command)), text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def running_daemon(state: Path, *options: object) -> AbstractContextManager[Process]:
    return started(DAEMON, "run", "--state-dir", state, *options)


def finished(*command: object) -> Finished:
    with started(*command, stdout=subprocess.PIPE) as process:
        printed = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return Finished(usage.ru_utime + usage.ru_stime, printed)


def cpu_s(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def megabytes(pid: int, peak: bool = False) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:" if peak else "VmRSS:")[2].split()[0]) * 1024 / 1e6
