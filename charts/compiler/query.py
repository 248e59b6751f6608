"""What is asked of a source: groups or rows, in terms that no database owns.

A source only filters, groups and aggregates. Averages, the final order and all else that follows are worked out in
`charts.results`, so that they are the same for every kind of source.
"""

from decimal import Decimal
from enum import Enum, auto
from typing import NamedTuple

from chartside.charts.periods import Period
from chartside.charts.spec import FilterOperator, TimeGrain
from chartside.sources.source import Column


class Key(NamedTuple):
    """A column to group by."""

    column: Column
    grain: TimeGrain | None = None


class Function(Enum):
    RAW = auto()  # each row's own value: a query has only these, or none
    COUNT = auto()
    COUNT_DISTINCT = auto()
    SUM = auto()
    MIN = auto()
    MAX = auto()
    LOWER_MIDDLE = auto()
    UPPER_MIDDLE = auto()


class Value(NamedTuple):
    function: Function
    column: Column | None = None  # None counts rows


class UnitBound(NamedTuple):
    """The first or last unit (a currency) among the rows that have an amount. If they differ, units were mixed."""

    amount: Column
    unit: Column
    last: bool


class Condition(NamedTuple):
    """A filter whose values have been read. Dates that were relative to today are fixed periods here."""

    column: Column
    operator: FilterOperator
    operands: tuple[str | bool | Decimal | Period, ...]


class Order(NamedTuple):
    """Says which rows to keep when there are more than the limit. Ties go by the keys."""

    values: tuple[Value, ...] = ()  # none: by x. Two: a sum over a count, or the two middle values
    descending: bool = False


class XValues(NamedTuple):
    """Keeps the rows with one of these x values, which are in the chart's order."""

    values: tuple[object, ...]


class Query(NamedTuple):
    keys: tuple[Key, ...]
    values: tuple[Value | UnitBound, ...]
    time_zone: str
    limit: int
    conditions: tuple[Condition, ...] = ()
    order: Order = Order()
    only: XValues | None = None
    sample_rows: int | None = None  # reads no more of the source's rows than this
    max_text_length: int | None = None  # leaves out rows whose first key is longer, or missing

    @property
    def grouped(self) -> bool:
        return not any(isinstance(value, Value) and value.function is Function.RAW for value in self.values)
