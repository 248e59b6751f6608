"""Reads the names of Trino's types, as its information_schema prints them."""

import re
from typing import NamedTuple

_SIMPLE = re.compile(
    r"(boolean|tinyint|smallint|integer|bigint|real|double|decimal|varchar|char|varbinary|json|uuid|ipaddress"
    r"|date|time|timestamp|interval day to second|interval year to month)"
    r"(?:\((\d+)(?:, ?(\d+))?\))?( with time zone)?"
)
_NESTED = re.compile(r"(array|map|row)\((.+)\)", re.DOTALL)


class TrinoType(NamedTuple):
    name: str
    precision: int | None = None
    scale: int | None = None
    has_zone: bool = False
    parts: tuple["TrinoType", ...] = ()  # an array's element, a map's key and value, or a row's fields
    field_name: str = ""  # within a row


def parse_type(text: str) -> TrinoType | None:
    """None for a type whose values have no text, such as HyperLogLog."""
    if simple := _SIMPLE.fullmatch(text):
        name, precision, scale, zone = simple.groups()
        return TrinoType(
            name, int(precision) if precision else None, int(scale) if scale else None, bool(zone)
        )
    if nested := _NESTED.fullmatch(text):
        parts = [_field(part) for part in _split(nested[2])]
        if all(parts):
            return TrinoType(nested[1], parts=tuple(filter(None, parts)))
    return None


def _field(text: str) -> TrinoType | None:
    """A row's field has its name first. The name is not quoted, and may hold spaces."""
    for start in range(len(text)):
        begins_word = start == 0 or text[start - 1] == " "
        if begins_word and (_SIMPLE.fullmatch(text, start) or _NESTED.fullmatch(text, start)):
            found = parse_type(text[start:])
            return found and found._replace(field_name=text[:start].strip())
    return None


def _split(text: str) -> list[str]:
    """At the commas outside parentheses."""
    parts, depth, start = [], 0, 0
    for place, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if character == "," and depth == 0:
            parts.append(text[start:place].strip())
            start = place + 1
    return [*parts, text[start:].strip()]
