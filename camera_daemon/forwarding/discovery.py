"""Home Assistant's MQTT discovery: a device for each sensor, whose entities all read `health`."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple, get_args

import msgspec

from camera_daemon.forwarding.parcels import LONGEST_NAME, escaped
from camera_daemon.messages import HealthMessage
from camera_daemon.types import Condition

EXPIRY_S = 30
MOST_SHAPES = 256
PEOPLE = {"unit_of_measurement": "people", "state_class": "measurement"}
TOTAL = PEOPLE | {"state_class": "total_increasing"}  # a fall is read as the daemon's restart
DIAGNOSTIC = {"entity_category": "diagnostic"}
CONDITION = {"device_class": "enum", "options": get_args(Condition)}
BINARY = {"payload_on": "True", "payload_off": "False"}
PROBLEM = BINARY | {"device_class": "problem"}
SECONDS = {"device_class": "duration", "unit_of_measurement": "s", "state_class": "measurement"}
RATE = {"unit_of_measurement": "fps", "state_class": "measurement", "enabled_by_default": False}


class Entity(NamedTuple):
    key: str
    name: str
    expression: str
    settings: dict[str, Any]
    needs_sight: bool = False
    """A blind camera's zone is unknown, not empty."""


def _token(name: str) -> str:
    return escaped(name[:LONGEST_NAME], mark="_")


def _literal(name: str) -> str:
    """For a Jinja template, in which a name must stay text."""
    inert = (c if c.isascii() and c.isalnum() else f"\\U{ord(c):08x}" for c in name[:LONGEST_NAME])
    return f"'{''.join(inert)}'"


def _entities(health: HealthMessage) -> Iterator[Entity]:
    yield Entity("condition", "Camera condition", "['condition']", CONDITION)
    yield Entity("problem", "Camera problem", "['condition'] != 'ok'", PROBLEM | DIAGNOSTIC)
    yield Entity("rate", "Frame rate", "['frame_rate']", RATE | DIAGNOSTIC)
    for name in islice(health.lines, MOST_SHAPES):
        for way in ("in", "out"):
            place = f"['lines'][{_literal(name)}]['{way}']"
            yield Entity(f"{way}-{_token(name)}", f"{name} {way}", place, TOTAL)
    for name, zone in islice(health.zones.items(), MOST_SHAPES):
        key, place = _token(name), f"['zones'][{_literal(name)}]"
        yield Entity(f"zone-{key}", f"{name} occupancy", f"{place}['occupancy']", PEOPLE, True)
        yield Entity(f"crowded-{key}", f"{name} crowded", f"{place}['crowded']", BINARY, True)
        if zone.wait_s is not None:
            yield Entity(f"wait-{key}", f"{name} wait", f"{place}['wait_s']", SECONDS, True)
    for name in islice(health.rooms, MOST_SHAPES):
        place = f"['rooms'][{_literal(name)}]"
        yield Entity(f"room-{_token(name)}", f"{name} occupancy", place, PEOPLE)


class Discovery:
    def __init__(self, prefix: str) -> None:
        """An empty prefix turns it off."""
        self._prefix = prefix
        self._shapes: dict[str, int] = {}
        self._topics: dict[str, set[str]] = {}

    def begin(self) -> None:
        """The broker may have lost what it retained."""
        self._shapes.clear()

    def changes(self, health: HealthMessage, state: str, status: str) -> list[tuple[str, bytes]]:
        """Topics and payloads to retain. An empty payload removes the entity."""
        queues = [(name, zone.wait_s is None) for name, zone in health.zones.items()]
        shape = hash((*health.lines, None, *queues, None, *health.rooms))
        if not self._prefix or self._shapes.get(state) == shape:
            return []
        self._shapes[state] = shape
        configs = dict(self._config(entity, health, state, status) for entity in _entities(health))
        gone = self._topics.get(state, set()) - configs.keys()
        self._topics[state] = set(configs)
        return [*configs.items(), *((topic, b"") for topic in gone)]

    def _config(
        self, entity: Entity, health: HealthMessage, state: str, status: str
    ) -> tuple[str, bytes]:
        node = f"camera_{_token(health.sensor)}"
        sight = {
            "topic": state,
            "value_template": "{{ 'online' if value_json['condition'] == 'ok' else 'offline' }}",
        }
        config = entity.settings | {
            "name": entity.name,
            "unique_id": f"{node}__{entity.key}",
            "state_topic": state,
            "value_template": f"{{{{ value_json{entity.expression} }}}}",
            "expire_after": EXPIRY_S,
            "availability": [{"topic": status}, *[sight] * entity.needs_sight],
            "availability_mode": "all",
            "device": {"identifiers": [node], "name": health.sensor, "model": "camera-daemon"},
            "origin": {"name": "camera-daemon"},
        }
        component = "binary_sensor" if "payload_on" in config else "sensor"
        return f"{self._prefix}/{component}/{node}/{entity.key}/config", msgspec.json.encode(config)
