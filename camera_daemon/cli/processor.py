"""Refuses a processor on which importing numpy would crash without a word."""

import platform

from camera_daemon import _core
from camera_daemon.types import InputError


def check_processor() -> None:
    if platform.machine() == "x86_64" and "sse42" not in _core.kernel_sets():
        from importlib import metadata  # slow to import

        version = metadata.version("numpy")
        if tuple(map(int, version.split(".")[:2])) >= (2, 4):
            raise InputError(
                f"numpy {version} needs SSE4.2, which this processor lacks: pip install 'numpy<2.4'"
            )
