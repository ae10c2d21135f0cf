"""Decodes what the journal holds."""

import sqlite3
from typing import TypeVar

import msgspec

Wanted = TypeVar("Wanted")


def decoded(body: bytes, kind: type[Wanted]) -> Wanted:
    """Damage is raised as the database's own, so that `reading_journal` names the file."""
    try:
        return msgspec.msgpack.decode(body, type=kind)
    except (msgspec.DecodeError, TypeError) as error:
        raise sqlite3.DatabaseError(f"a message is damaged: {error}") from None
