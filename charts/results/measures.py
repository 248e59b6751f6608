"""What a source must compute for each measure, and how the measure follows from that."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from chartside.charts.compiler.query import Function, UnitBound, Value
from chartside.charts.shape import COUNTS, measure_name
from chartside.charts.spec import Aggregate, Measure
from chartside.core.decimals import EXACT, divide
from chartside.sources.source import Column, ColumnType

from .groups import Groups

_FUNCTIONS = {
    None: (Function.RAW,),
    Aggregate.SUM: (Function.SUM,),
    Aggregate.AVERAGE: (Function.SUM, Function.COUNT),
    Aggregate.MEDIAN: (Function.LOWER_MIDDLE, Function.UPPER_MIDDLE),
    Aggregate.MIN: (Function.MIN,),
    Aggregate.MAX: (Function.MAX,),
    Aggregate.COUNT: (Function.COUNT,),
    Aggregate.COUNT_DISTINCT: (Function.COUNT_DISTINCT,),
}
_HALF = Decimal("0.5")


class PlannedMeasure(NamedTuple):
    aggregate: Aggregate | None
    column: Column  # of the result
    values: tuple[Value, ...]
    unit_bounds: tuple[UnitBound, ...]  # the first and the last, if its amounts have a unit

    def cells(self, groups: Groups) -> list[Any]:
        """Its value in each of the groups."""
        first, *rest = (values_of(groups, value) for value in self.values)
        if not rest:
            return first
        pairs = zip(first, rest[0], strict=True)
        if self.aggregate is Aggregate.AVERAGE:
            return [divide(total, count) if count else None for total, count in pairs]
        return [None if low is None else EXACT.multiply(EXACT.add(low, high), _HALF) for low, high in pairs]


def values_of(groups: Groups, value: Value | UnitBound) -> list[Any]:
    place = len(groups.query.keys) + groups.query.values.index(value)
    return [row[place] for row in groups.rows]


def plan_measure(measure: Measure, columns: Mapping[str, Column]) -> PlannedMeasure:
    column = None if measure.column is None else columns[measure.column]
    values = tuple(Value(function, column) for function in _FUNCTIONS[measure.aggregate])
    if column is None or measure.aggregate in COUNTS:
        return PlannedMeasure(measure.aggregate, Column(measure_name(measure), ColumnType.NUMBER), values, ())
    result = Column(measure_name(measure), column.type, unit_column=column.unit_column, labels=column.labels)
    units = [columns[column.unit_column]] if column.unit_column else []
    bounds = tuple(UnitBound(column, unit, last) for unit in units for last in (False, True))
    return PlannedMeasure(measure.aggregate, result, values, bounds)


def total_measure(measure: Measure, columns: Mapping[str, Column]) -> Measure:
    """The measure that ranks x values where each has several series."""
    if measure.aggregate is not None or measure.column is None:
        return measure
    is_number = columns[measure.column].type is ColumnType.NUMBER
    return Measure(column=measure.column, aggregate=Aggregate.SUM if is_number else Aggregate.MAX)
