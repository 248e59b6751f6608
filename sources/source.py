"""Where a chart's rows come from, and the table that a query gives back."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import Any


class ColumnType(StrEnum):
    TEXT = "TEXT"
    NUMBER = "NUMBER"
    BOOLEAN = "BOOLEAN"
    DATE = "DATE"
    DATETIME = "DATETIME"


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: ColumnType
    key: str = ""  # its name in SQL; empty in a result
    sql_type: str = ""  # such as numeric, timestamp or timestamptz
    unit_column: str | None = None  # values are combined only where this column (a currency) agrees
    precision: int | None = None  # of a fixed-point number: its digits in all,
    scale: int | None = None  # and those after the point


@dataclass(frozen=True, slots=True)
class Source:
    schema: str
    relation: str
    columns: tuple[Column, ...]
    order_key: str | None = None  # the SQL column that gives the file's order
    scope: tuple[str, str] | None = None  # a text SQL column and the value that every row read must have


Cell = str | int | float | Decimal | bool | None


@dataclass(frozen=True, slots=True)
class Table:
    columns: tuple[Column, ...]
    rows: list[list[Cell]]  # dates in ISO 8601
    truncated: bool = False


Fetch = Callable[[str, Sequence[Any]], Awaitable[Sequence[Sequence[Any]]]]
"""Runs SQL with $1-style parameters against the database that holds a source."""
