"""What a spec means for its chart type. Settings that a type cannot use stay in the spec, unread."""

from collections.abc import Sequence

from chartside.sources.source import Column, ColumnType

from .spec import Aggregate, ChartSort, ChartSpec, ChartType, Measure, Stacking

BARS = frozenset({ChartType.BAR, ChartType.HORIZONTAL_BAR})
PIES = frozenset({ChartType.PIE, ChartType.DOUGHNUT})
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
_TYPE_WORDS = {ChartType.SCATTER: "scatter plot", ChartType.HEATMAP: "heatmap", ChartType.KPI: "KPI"}


def effective(spec: ChartSpec) -> ChartSpec:
    """The spec without the settings that its type ignores."""
    ignored: list[str] = []
    if spec.type is ChartType.KPI:
        ignored += ["x", "series", "limit", "sort"]
    if spec.type is ChartType.KPI or spec.x is None:
        ignored.append("time_grain")
    if spec.type in PIES:
        ignored.append("series")
    if spec.type not in BARS and spec.type is not ChartType.AREA:
        ignored.append("stacking")
    return spec.model_copy(update=dict.fromkeys(ignored))


def sort_order(spec: ChartSpec, x: Column | None) -> ChartSort:
    """A limit on categories means the top ones, unless the spec says otherwise."""
    if spec.sort is not None:
        return spec.sort
    if spec.limit is not None and x is not None and x.type is ColumnType.TEXT:
        return ChartSort.VALUE_DESCENDING
    return ChartSort.X_ASCENDING


def stacking(spec: ChartSpec, measures: Sequence[Column]) -> Stacking:
    """Unasked, a series is stacked only where the height of the stack is a true total."""
    if spec.type not in BARS and spec.type is not ChartType.AREA:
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


def type_name(chart_type: ChartType) -> str:
    if chart_type is ChartType.TABLE:
        return "table"
    return _TYPE_WORDS.get(chart_type) or f"{chart_type.lower().replace('_', ' ')} chart"
