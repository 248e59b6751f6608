"""What is asked of a source: groups or rows, in terms that no database owns.

A source only filters, groups and aggregates. Exact averages, calculations, the final order and all else that follows
are worked out in `charts.results`, so that they are the same for every kind of source.
"""

from decimal import Decimal
from enum import Enum, auto
from typing import NamedTuple

from chartside.charts.formulas.tree import Node, Op, as_column
from chartside.charts.periods import ISO_CALENDAR, Calendar, Period
from chartside.charts.spec import Aggregate, FilterOperator, TimeGrain
from chartside.sources.source import Column


class Key(NamedTuple):
    """A column to group by."""

    column: Column
    grain: TimeGrain | None = None


class Function(Enum):
    RAW = auto()  # each row's own value; a query with one of these is not grouped
    COUNT = auto()
    COUNT_DISTINCT = auto()
    SUM = auto()
    MIN = auto()
    MAX = auto()
    LOWER_MIDDLE = auto()
    UPPER_MIDDLE = auto()
    POSITION = auto()  # of the row, or of a group's first row, in the file


class Value(NamedTuple):
    function: Function
    column: Column | None = None  # None counts rows


class UnitBound(NamedTuple):
    """The first or last unit (a currency) among the rows that have an amount. If they differ, units were mixed."""

    amount: Column
    unit: Column
    last: bool


Output = Value | UnitBound | Node
"""A node is a formula for groups, which the source works out from its aggregates."""


class Condition(NamedTuple):
    """A filter whose values have been read. Dates that were relative to today are fixed periods here."""

    column: Column
    operator: FilterOperator
    operands: tuple[str | bool | Decimal | Period, ...]


class Members(NamedTuple):
    """Keeps the rows whose key has one of these values or, if `rest`, none of them."""

    key: Key
    values: tuple[object, ...]
    rest: bool = False


class Order(NamedTuple):
    """Says which rows to keep when there are more than the limit. Ties go by the keys."""

    by: Value | Node | None = None  # None: by the first key
    descending: bool = False
    last: Members | None = None  # these come after all others, so that the limit cuts only them


class Query(NamedTuple):
    keys: tuple[Key, ...]
    values: tuple[Output, ...]
    time_zone: str
    limit: int
    conditions: tuple[Condition, ...] = ()
    order: Order = Order()
    members: tuple[Members, ...] = ()
    having: Node | None = None  # spares the source sending groups that will be filtered out
    calendar: Calendar = ISO_CALENDAR
    sample_rows: int | None = None  # reads no more of the source's rows than this
    max_text_length: int | None = None  # leaves out rows whose first key is longer, or missing

    @property
    def grouped(self) -> bool:
        return not any(isinstance(value, Value) and value.function is Function.RAW for value in self.values)


_FUNCTIONS: dict[object, tuple[Function, ...]] = {
    Aggregate.SUM: (Function.SUM,),
    Aggregate.AVERAGE: (Function.SUM, Function.COUNT),
    Aggregate.MEDIAN: (Function.LOWER_MIDDLE, Function.UPPER_MIDDLE),
    Aggregate.MIN: (Function.MIN,),
    Aggregate.MAX: (Function.MAX,),
    Aggregate.COUNT: (Function.COUNT,),
    Aggregate.COUNT_DISTINCT: (Function.COUNT_DISTINCT,),
}


def column_of(node: Node) -> Column:
    """For a formula for rows."""
    return node.detail if isinstance(node.detail, Column) else as_column("", node)


def values_for(aggregate: Node) -> tuple[Value, ...]:
    """An average is a sum and a count, and a median lies between two middle values."""
    assert aggregate.op is Op.AGGREGATE
    column = column_of(aggregate.arguments[0]) if aggregate.arguments else None
    return tuple(Value(function, column) for function in _FUNCTIONS[aggregate.detail])
