"""A spec's defaults and effective settings. A setting that its type ignores is kept for switching back."""

from collections.abc import Sequence

from chartside.sources.source import Column, ColumnType

from .spec import Aggregate, ChartSort, ChartSpec, Measure, Stacking
from .traits import TRAITS

DATES = frozenset({ColumnType.DATE, ColumnType.DATETIME})
COUNTS = frozenset({Aggregate.COUNT, Aggregate.COUNT_DISTINCT})
ADDITIVE = frozenset({Aggregate.SUM, Aggregate.COUNT, None})

_AGGREGATE_WORDS = {
    Aggregate.SUM: "Sum of",
    Aggregate.AVERAGE: "Average",
    Aggregate.MEDIAN: "Median",
    Aggregate.MIN: "Minimum",
    Aggregate.MAX: "Maximum",
    Aggregate.COUNT: "Count of",
    Aggregate.COUNT_DISTINCT: "Distinct count of",
}


def effective(spec: ChartSpec) -> ChartSpec:
    """The spec without the settings that its type ignores."""
    ignored = [*TRAITS[spec.type].ignores]
    if spec.x is None:
        ignored.append("time_grain")
    return spec.model_copy(update=dict.fromkeys(ignored))


def sort_order(spec: ChartSpec, x: Column | None) -> ChartSort:
    """By default, a limit on categories keeps those with the highest values."""
    if spec.sort is not None:
        return spec.sort
    if spec.limit is not None and x is not None and x.type is ColumnType.TEXT:
        return ChartSort.VALUE_DESCENDING
    return ChartSort.X_ASCENDING


def stacking(spec: ChartSpec, measures: Sequence[Column]) -> Stacking:
    """By default, series are stacked only if adding them up gives a meaningful total."""
    if not TRAITS[spec.type].uses("stacking"):
        return Stacking.NONE
    if spec.stacking is not None:
        return spec.stacking
    adds_up = len(measures) == 1 and spec.measures[0].aggregate in ADDITIVE and not measures[0].unit_column
    return Stacking.STACKED if spec.series is not None and adds_up else Stacking.NONE


def measure_name(measure: Measure) -> str:
    if measure.column is None:
        return "Count"
    if measure.aggregate is None:
        return measure.column
    return f"{_AGGREGATE_WORDS[measure.aggregate]} {measure.column}"
