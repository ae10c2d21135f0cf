"""`camera-ctl setup`."""

import argparse
import getpass
import json
import os
import socket
from contextlib import suppress
from pathlib import Path

from camera_daemon.cli.config import config_file
from camera_daemon.cli.lines import printable_lines
from camera_daemon.cli.options import add_daemon_options, daemon_endpoint
from camera_daemon.cli.parsing import Commands, add_command, at_least
from camera_daemon.client.control import ask
from camera_daemon.requests import Command, Status
from camera_daemon.types import InputError


def _tunnel(port: int) -> str:
    """To the address by which the user came in, if they came by SSH."""
    connection = os.environ.get("SSH_CONNECTION", "").split()
    host, ssh_port = connection[2:] if len(connection) == 4 else (socket.gethostname(), "22")
    user = os.environ.get("SUDO_USER") or getpass.getuser()
    port_option = "" if ssh_port == "22" else f"-p {ssh_port} "
    return f"ssh -L {port}:127.0.0.1:{port} -N {port_option}{user}@{host}"


def _setup(arguments: argparse.Namespace) -> None:
    from camera_daemon.ops.setup.server import SetupServer
    from camera_daemon.ops.setup.site import Site

    def say(text: str, **fields: str) -> None:
        result = fields or {"message": text}
        print(json.dumps(result) if arguments.json else printable_lines(text), flush=True)

    endpoint = daemon_endpoint(arguments)
    running = ask(endpoint, Command("status"), Status).config_path
    if not running:
        raise InputError("the daemon has no file to save to; start it with --config FILE")
    if arguments.config and arguments.config.resolve() != Path(running).resolve():
        raise InputError(f"{arguments.config}: the daemon reads {running} instead")
    file = config_file(arguments, Path(running))
    if not os.access(file.path.resolve().parent, os.W_OK):  # said before the drawing, not after
        raise InputError(f"{file.path}: cannot be written by this user; try sudo")
    site = Site(file, endpoint, say)
    site.layout()
    with SetupServer(site, arguments.port) as server, suppress(KeyboardInterrupt):
        port = server.server_port
        url, tunnel = f"http://127.0.0.1:{port}{server.folder}", _tunnel(port)
        text = (
            f"On your own computer, start a tunnel:\n  {tunnel}\n"
            f"Then open this link. It admits one browser:\n  {url}\nCtrl-C stops the page."
        )
        say(text, url=url, tunnel=tunnel)
        server.serve_until_idle(arguments.idle)
        say(f"stopped after {arguments.idle} s without use")


def register(commands: Commands) -> None:
    summary = "draw lines, zones, masks and floor points in a browser"
    parser = add_command(commands, "setup", _setup, summary, "camera-ctl setup --port 8765")
    parser.add_argument(
        "--port", type=at_least(0), default=8765, help="on loopback; default 8765, 0 for a free one"
    )
    parser.add_argument(
        "--idle",
        type=at_least(1),
        default=1800,
        metavar="SECONDS",
        help="stop when the page has not been touched for so long; default 1800",
    )
    add_daemon_options(parser)
