"""`camera-ctl keys`."""

import argparse
import json
from pathlib import Path

from camera_daemon.cli.options import add_daemon_options, daemon_endpoint
from camera_daemon.cli.parsing import Commands, add_command, add_group
from camera_daemon.ops import keys
from camera_daemon.stream.keys import KeyFolder


def _folder(arguments: argparse.Namespace) -> KeyFolder:
    """Beside the sockets, so that a mistake in the configuration holds up no revocation."""
    return KeyFolder(Path(daemon_endpoint(arguments).removeprefix("ipc://")).parent)


def _create(arguments: argparse.Namespace) -> None:
    client = arguments.client
    if client:
        public, secret = keys.create_pair(client)
    else:
        public, secret = keys.create_sensor_pair(_folder(arguments))
    if arguments.json:
        print(json.dumps({"public": str(public), "secret": str(secret)}))
    elif client:
        print(f"Keep {secret}. On each sensor, run: camera-ctl keys add {public.name}")
    else:
        print(f"Give {public} to each client, and admit them with `camera-ctl keys add`")


def _list(arguments: argparse.Namespace) -> None:
    listed = keys.listed_clients(_folder(arguments))
    lines = "\n".join(f"{name:<24} {key or 'DAMAGED; revoke it'}" for name, key in listed.items())
    print(json.dumps(listed) if arguments.json else lines or "no client is listed")


def _add(arguments: argparse.Namespace) -> None:
    keys.add_client(_folder(arguments), arguments.name or arguments.file.stem, arguments.file)
    _list(arguments)


def _revoke(arguments: argparse.Namespace) -> None:
    keys.revoke_client(_folder(arguments), arguments.name)
    _list(arguments)


def register(commands: Commands) -> None:
    summary, example = "say who may read the stream over the network", "camera-ctl keys list"
    actions = add_group(commands, "keys", "ACTION", summary, example)
    create = add_command(
        actions,
        "create",
        _create,
        "make the sensor's key pair, or a client's",
        "camera-ctl keys create --client office",
    )
    create.add_argument(
        "--client", type=Path, metavar="NAME", help="write NAME.key and NAME.key_secret"
    )
    add = add_command(actions, "add", _add, "admit a client", "camera-ctl keys add office.key")
    add.add_argument("file", type=Path, metavar="NAME.key")
    add.add_argument("--name", help="default: the file's")
    revoke = add_command(
        actions, "revoke", _revoke, "cut a client off", "camera-ctl keys revoke office"
    )
    revoke.add_argument("name", metavar="NAME")
    listing = add_command(actions, "list", _list, "show the clients", example)
    for parser in (create, add, revoke, listing):
        add_daemon_options(parser)
