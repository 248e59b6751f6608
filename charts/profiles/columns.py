"""A dataset's profile: each column's range and common values, so that understanding a message needs no scan."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from chartside.charts.compiler.query import Function, Key, Order, Query, Value
from chartside.charts.results.groups import Groups, read_groups
from chartside.charts.results.tables import as_cells
from chartside.charts.shape import DATES
from chartside.sources.source import Cell, Column, ColumnType, Source

MAX_VALUE_LENGTH = 200
_ROW_COUNT = Value(Function.COUNT)
_COLUMNS_AT_ONCE = 100
_DISTINCT_AT_ONCE = 8


class Bounds(NamedTuple):
    """How much a profile may read and keep."""

    sample_rows: int | None  # None reads all rows, and also counts each column's distinct values
    values: int  # of all text columns together
    text_columns: int | None = None
    seconds: float | None = None  # for all of its queries together


UPLOAD_BOUNDS = Bounds(None, 20_000)
CONNECTION_BOUNDS = Bounds(500_000, 100_000, 40, seconds=10)


class ColumnProfile(NamedTuple):
    missing: int | None  # None where it was not counted
    distinct: int | None  # likewise
    minimum: Cell  # of numbers and dates. Times with a zone are in UTC
    maximum: Cell
    values: list[str]  # of text, the most common first
    has_more_values: bool


@dataclass(frozen=True)
class Profile:
    row_count: int  # that were read
    columns: dict[str, ColumnProfile]
    computed_at: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def byte_count(self) -> int:
        return sum(50 + sum(len(value) // 2 + 20 for value in each.values) for each in self.columns.values())

    def look_up(self, phrases: Sequence[str]) -> list[tuple[str, str]]:
        """The column names and values that equal one of the phrases but for case."""
        return [found for phrase in phrases for found in self._by_lower_case.get(phrase.lower(), ())]

    @cached_property
    def _by_lower_case(self) -> dict[str, list[tuple[str, str]]]:
        index: dict[str, list[tuple[str, str]]] = {}
        for name, column in self.columns.items():
            for value in column.values:
                index.setdefault(value.lower(), []).append((name, value))
        return index

    def to_json(self) -> dict[str, Any]:
        # As text, since a JSON reader would turn a decimal into a float.
        columns = {
            name: each._replace(minimum=_text(each.minimum), maximum=_text(each.maximum))._asdict()
            for name, each in self.columns.items()
        }
        return {"row_count": self.row_count, "columns": columns}

    @classmethod
    def from_json(cls, stored: dict[str, Any], columns: Sequence[Column]) -> "Profile":
        profiles = {}
        for column in columns:
            each = ColumnProfile(**stored["columns"][column.name])
            if column.type is ColumnType.NUMBER:
                each = each._replace(minimum=_number(each.minimum), maximum=_number(each.maximum))
            profiles[column.name] = each
        return cls(stored["row_count"], profiles)


def _text(cell: Cell) -> Cell:
    return None if cell is None else str(cell)


def _number(cell: Cell) -> Cell:
    return None if cell is None else Decimal(cell)


async def make_profile(source: Source, bounds: Bounds) -> Profile:
    """When the time is up, the profile holds what was read until then. Values matter most, so they come first."""
    columns = source.relation.columns
    base = Query((), (), "UTC", 1, sample_rows=bounds.sample_rows)
    common: dict[Column, Groups] = {}
    found: dict[Value, Any] = {}
    deadline = asyncio.timeout(bounds.seconds)
    try:
        async with deadline:
            await _read_common_values(source, base, bounds, common)
            await _read_statistics(source, base, found)
    except TimeoutError:
        if not deadline.expired():
            raise

    profiles = {}
    for column in columns:
        groups, present = common.get(column), found.get(Value(Function.COUNT, column))
        low, high = as_cells(
            column, [found.get(Value(each, column)) for each in (Function.MIN, Function.MAX)]
        )
        profiles[column.name] = ColumnProfile(
            missing=None if present is None else found[_ROW_COUNT] - present,
            distinct=found.get(Value(Function.COUNT_DISTINCT, column)),
            minimum=low,
            maximum=high,
            values=[row[0] for row in groups.rows] if groups else [],
            has_more_values=groups is not None and not groups.complete,
        )
    return Profile(found.get(_ROW_COUNT, 0), profiles)


async def _read_common_values(
    source: Source, base: Query, bounds: Bounds, found: dict[Column, Groups]
) -> None:
    texts = [each for each in source.relation.columns if each.type is ColumnType.TEXT][: bounds.text_columns]
    query = base._replace(
        values=(_ROW_COUNT,),
        order=Order(_ROW_COUNT, descending=True),
        limit=bounds.values // max(len(texts), 4),
        max_text_length=MAX_VALUE_LENGTH,
    )
    for column in texts:
        found[column] = await read_groups(source, query._replace(keys=(Key(column),)))


async def _read_statistics(source: Source, base: Query, found: dict[Value, Any]) -> None:
    columns = source.relation.columns

    async def compute(values: Sequence[Value]) -> None:
        [row] = (await read_groups(source, base._replace(values=tuple(values)))).rows
        found.update(zip(values, row, strict=True))

    for start in range(0, len(columns), _COLUMNS_AT_ONCE):
        some = columns[start : start + _COLUMNS_AT_ONCE]
        ranged = [column for column in some if column.type in (ColumnType.NUMBER, *DATES)]
        counts = [Value(Function.COUNT, column) for column in some]
        await compute(
            [_ROW_COUNT, *counts, *(Value(f, c) for c in ranged for f in (Function.MIN, Function.MAX))]
        )
    if base.sample_rows is None:
        # Counting distinct values takes memory, so a large table is counted a column at a time.
        step = max(1, min(_DISTINCT_AT_ONCE, 1_000_000 // max(1, found[_ROW_COUNT])))
        for start in range(0, len(columns), step):
            await compute(
                [Value(Function.COUNT_DISTINCT, column) for column in columns[start : start + step]]
            )
