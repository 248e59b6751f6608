"""Checks on text before it is stored."""

import re

from .errors import invalid

MAX_NAME_LENGTH = 255
MAX_MESSAGE_LENGTH = 50_000
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def check_text(value: str, field: str, longest: int = MAX_MESSAGE_LENGTH) -> str:
    if len(value) > longest:
        raise invalid(field, f"{field} has {len(value):,} characters; the limit is {longest:,}.")
    if not value or value.isspace():
        raise invalid(field, f"{field} is empty.")
    if found := UNSTORABLE.search(value):
        what = "a NUL character" if found[0] == "\0" else "half of a surrogate pair"
        raise invalid(field, f"{field} has {what} at position {found.start() + 1}.")
    return value


def check_name(value: str, field: str) -> str:
    return check_text(value.strip(), field, MAX_NAME_LENGTH)


def storable(value: str) -> str:
    """For text that no person typed, and so cannot be sent back for mending."""
    return UNSTORABLE.sub("\ufffd", value)
