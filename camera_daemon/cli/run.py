"""`camera-daemon run`."""

import argparse
import os
import resource
import sys

from camera_daemon.cli.parsing import overrides_from
from camera_daemon.redaction import redacted
from camera_daemon.service.manager import start_logging


def run(arguments: argparse.Namespace) -> None:
    shown = [redacted(argument) for argument in sys.argv]
    if shown != sys.argv:
        from setproctitle import setproctitle

        setproctitle(" ".join(shown))  # any user can read a command line
    if resource.getrlimit(resource.RLIMIT_CORE)[0]:  # under the unit it is 0, and may not be set
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would hold frames
    os.umask(0o027)  # the state is for the daemon and its group
    start_logging()
    from camera_daemon.service.serving import serve

    serve(arguments.config, overrides_from(arguments))
