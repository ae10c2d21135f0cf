"""Imports a command's work, and with it numpy, only when the command runs."""

import argparse
import importlib
import platform

from camera_daemon import _core
from camera_daemon.cli.parsing import Command
from camera_daemon.types import InputError


def check_processor() -> None:
    """Importing a numpy that needs more than the processor has would crash without a word."""
    if platform.machine() == "x86_64" and "sse42" not in _core.kernel_sets():
        from importlib import metadata  # slow to import

        version = metadata.version("numpy")
        if tuple(map(int, version.split(".")[:2])) >= (2, 4):
            raise InputError(
                f"numpy {version} needs SSE4.2, which this processor lacks: pip install 'numpy<2.4'"
            )


def lazily(module: str) -> Command:
    def run(arguments: argparse.Namespace) -> None:
        check_processor()
        importlib.import_module(f"camera_daemon.cli.{module}").run(arguments)

    return run
