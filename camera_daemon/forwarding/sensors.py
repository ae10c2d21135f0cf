"""The sensors that are forwarded, and what the process needs to hold so many."""

import re
import resource
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import zmq

from camera_daemon.client import Keys
from camera_daemon.files import read_text
from camera_daemon.redaction import redacted
from camera_daemon.stream.keys import read_key
from camera_daemon.types import InputError

MOST_SENSORS = 10_000
DESCRIPTORS_A_LINK = 5  # two sockets, each with a mailbox and a connection, and the cursor
SPARE_DESCRIPTORS = 100
_ENDPOINT = re.compile(r"tcp://(\w[\w.-]*|\[[0-9a-fA-F:.]+\]):(?P<port>\d{1,5})|ipc://.+", re.ASCII)


class Sensor(NamedTuple):
    endpoint: str
    keys: Keys | None = None


def parse_sensor(text: str, own_key: Path | None, folder: Path = Path()) -> Sensor:
    """`ENDPOINT`, or `ENDPOINT,SENSOR.key` for an encrypted stream."""
    separator = r"\s*[,;\t]\s*" if text.startswith("ipc://") else r"\s*[,;\s]\s*"
    endpoint, *key = re.split(separator, text.strip().rstrip(",;"), maxsplit=1)
    found = _ENDPOINT.fullmatch(endpoint)
    if not found or not 0 < int(found["port"] or 1) < 65_536:
        raise InputError(f"{redacted(text)[:200]!r} is neither tcp://HOST:PORT nor ipc://PATH")
    if len(endpoint.removeprefix("ipc://").encode()) > zmq.IPC_PATH_MAX_LEN and not found["port"]:
        raise InputError(f"{endpoint}: too long for a socket's path")
    if not key:
        return Sensor(endpoint)
    if not own_key:
        raise InputError(f"{endpoint}: a sensor's key needs your own too; give --key")
    read_key(own_key, "secret")
    read_key(folder / key[0])
    return Sensor(endpoint, Keys(own_key, folder / key[0]))


def read_sensors(path: Path, own_key: Path | None) -> list[Sensor]:
    """One a line. Keys are found from the file's folder."""
    sensors = []
    text = read_text(path, 4 << 20).replace('"', "")  # a spreadsheet may quote each cell
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip(" \t,;") and not line.lstrip().startswith("#"):
            try:
                sensors.append(parse_sensor(line.strip(), own_key, path.parent))
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from None
    return sensors


def check_sensors(sensors: Sequence[Sensor]) -> None:
    if not 0 < len(sensors) <= MOST_SENSORS:
        raise InputError(f"give 1 to {MOST_SENSORS:,} sensors, with --from or --sensors")
    seen = set()
    for sensor in sensors:
        if sensor.endpoint in seen:
            raise InputError(f"{sensor.endpoint}: given twice")
        seen.add(sensor.endpoint)


def make_room(links: int) -> None:
    """Before the first socket. By default libzmq and the process each stop at about 1,024."""
    needed = DESCRIPTORS_A_LINK * links + SPARE_DESCRIPTORS
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if most < needed:
        raise InputError(f"these sensors need {needed:,} open files, and `ulimit -Hn` is {most:,}")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    zmq.Context.instance().set(zmq.MAX_SOCKETS, needed)
