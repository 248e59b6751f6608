"""What one cell could be, before its column is known."""

import re
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from .dates import parse_moment
from .grid import unpack
from .numbers import parse_number


class Kind(IntEnum):
    MISSING = auto()
    NUMBER = auto()
    MOMENT = auto()
    BOOLEAN = auto()
    CODE = auto()
    WORDS = auto()


VALUES = (Kind.NUMBER, Kind.MOMENT, Kind.BOOLEAN)

_MISSING = re.compile(
    r"|na|n/a|n\.a\.?|<na>|nat|null|\(null\)|none|nil|\\n|[-–—.?]|--|\.\.\.?|[-+]?(?:nan|inf|infinity|∞)"
    r"|#(?:n/a|div/0!|value!|ref!|name\?|num!|null!|spill!|calc!)|[$€£] *-|- *[$€£]|0000-00-00(?: 00:00:00)?",
    re.IGNORECASE,
)
_CODE = re.compile(r"(?=.*[0-9])[\w/-]+|[0+][0-9 ]+")
_MAX_VALUE_LENGTH = 200
REMEMBERED_VALUES = 8_192  # twenty years of days


class Cell(NamedTuple):
    kind: Kind
    readings: dict[str, str]  # by decimal mark or date order
    detail: str = ""  # a number's unit, or a moment's SQL type


_WORDS = Cell(Kind.WORDS, {})


def classify(value: bytes) -> Cell:
    return _WORDS if len(value) > _MAX_VALUE_LENGTH else _classify(value)


@lru_cache(maxsize=REMEMBERED_VALUES)
def _classify(value: bytes) -> Cell:
    text = unpack(value)
    if number := parse_number(text):
        return Cell(Kind.NUMBER, *number)
    if moment := parse_moment(text):
        return Cell(Kind.MOMENT, *moment)
    if _MISSING.fullmatch(text):
        return Cell(Kind.MISSING, {})
    if text.lower() in ("true", "false"):
        return Cell(Kind.BOOLEAN, {"": text.lower()})
    return Cell(Kind.CODE, {}) if _CODE.fullmatch(text) else _WORDS
