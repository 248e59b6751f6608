"""The order of a column's values, which is the same whatever database they came from."""

import re
from collections.abc import Iterable
from typing import Any

from chartside.core.folding import fold
from chartside.sources.source import Column, ColumnType

from .calendar_order import calendar_places

_DIGITS = re.compile(r"([0-9]{1,100})")
_COMPARED_LENGTH = 500


def ranks(
    values: Iterable[Any], column: Column, descending: bool = False, plain: bool = False
) -> dict[Any, int]:
    """Each distinct value's place. A missing value is last either way. `plain` orders text by code point."""
    present = set(values) - {None}
    if column.labels:
        places = {label: place for place, label in enumerate(column.labels)}
        ordered = sorted(present, key=lambda label: (places.get(label, len(places)), label))
    elif column.type is ColumnType.TEXT and not plain:
        dated = calendar_places(present)
        ordered = sorted(present, key=lambda text: (text not in dated, dated.get(text), _natural_key(text)))
    else:
        ordered = sorted(present)
    return {value: place for place, value in enumerate([*(ordered[::-1] if descending else ordered), None])}


def _natural_key(text: str) -> tuple[list[str | int], str]:
    """Ignores case and accents, and compares runs of digits as numbers: "Week 2" comes before "week 10"."""
    folded = fold(text[:_COMPARED_LENGTH])
    return [int(part) if place % 2 else part for place, part in enumerate(_DIGITS.split(folded))], text
