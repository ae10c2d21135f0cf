"""A JSON Schema for each topic, generated from the message types."""

from typing import Any

import msgspec

from camera_daemon.forwarding.parcels import GapMessage
from camera_daemon.messages import TOPICS, VERSION

KINDS: dict[str, Any] = TOPICS | {GapMessage.topic: GapMessage}


def schema(topic: str) -> dict[str, Any]:
    generated = msgspec.json.schema(KINDS[topic])
    for definition in generated["$defs"].values():
        # A default here is the daemon's convenience: it sends every key, but for an unknown place.
        fields = definition["properties"]
        defaults = {name: field.pop("default", 0) for name, field in fields.items()}
        definition["required"] = [name for name in fields if defaults[name] is not None]
        if "v" in fields:
            fields["v"] = {"const": VERSION}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": topic} | generated
