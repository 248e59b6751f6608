"""A reader's place in a reply: how much of its text and how many of its log's entries they have."""

import re
from typing import NamedTuple

from chartside.core.errors import invalid

_CURSOR = re.compile(r"([0-9A-Za-z_]{1,8})\.(?:([0-9]{1,9})\.([0-9]{1,9})|end)")


class Place(NamedTuple):
    offset: int = 0
    entry_count: int = 0


def cursor_at(turn_id: str, place: Place | None) -> str:
    """None is the place after the turn's end."""
    return f"{turn_id[-8:]}.{place.offset}.{place.entry_count}" if place else f"{turn_id[-8:]}.end"


def read_cursor(turn_id: str, cursor: str | None) -> Place | None:
    if cursor is None:
        return Place()
    found = _CURSOR.fullmatch(cursor)
    if not found or found[1] != turn_id[-8:]:
        raise invalid("after", "after is not a cursor of this turn's events.")
    return Place(int(found[2]), int(found[3])) if found[2] else None
