"""A spec's defaults and effective settings. A setting that its type ignores is kept for switching back."""

from collections.abc import Sequence

from chartside.sources.source import Column, ColumnType

from .spec import Aggregate, Calculation, CalculationKind, ChartSort, ChartSpec, Measure, Stacking
from .traits import TRAITS

DATES = frozenset({ColumnType.DATE, ColumnType.DATETIME})
COUNTS = frozenset({Aggregate.COUNT, Aggregate.COUNT_DISTINCT})
ADDITIVE = frozenset({Aggregate.SUM, Aggregate.COUNT, None})
FRACTIONS = frozenset({CalculationKind.PERCENT_CHANGE, CalculationKind.SHARE_OF_TOTAL})

_USUAL_WINDOW = 3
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
    if spec.x is None or "x" in ignored:
        ignored += ["time_grain", "x_part", "group_rest"]
    if spec.series is None or "series" in ignored:
        ignored += ["series_part", "series_limit", "panels"]
    return spec.model_copy(update={name: ChartSpec.model_fields[name].default for name in ignored})


def sort_order(spec: ChartSpec, x: Column | None) -> ChartSort:
    """By default, a limit on categories keeps those with the highest values."""
    if spec.sort is not None:
        return spec.sort
    is_top = spec.limit is not None and x is not None and x.type is ColumnType.TEXT
    if is_top or spec.sort_by is not None or TRAITS[spec.type].highest_first:
        return ChartSort.VALUE_DESCENDING
    return ChartSort.X_ASCENDING


def stacking(spec: ChartSpec, measures: Sequence[Column]) -> Stacking:
    """By default, series are stacked only if adding them up gives a meaningful total."""
    if not TRAITS[spec.type].uses("stacking"):
        return Stacking.NONE
    if spec.stacking is not None:
        return spec.stacking
    adds_up = len(measures) == 1 and adds_up_over_series(spec.measures[0]) and not measures[0].unit_column
    return Stacking.STACKED if spec.series is not None and adds_up else Stacking.NONE


def adds_up_over_series(measure: Measure) -> bool:
    is_fraction = measure.calculation is not None and measure.calculation.kind in FRACTIONS
    return measure.formula is None and measure.aggregate in ADDITIVE and not is_fraction


def measure_name(measure: Measure) -> str:
    name, how = base_name(measure), measure.calculation
    if measure.name or how is None:
        return measure.name or name
    unit = how.unit.lower() if how.unit else "period"
    count = length_of(how)
    back = f"the {unit} before" if count == 1 else f"{count} {unit}s before"
    return {
        CalculationKind.RUNNING_TOTAL: f"{name}, running total"
        + (f" by {how.restart_every.lower()}" if how.restart_every else ""),
        CalculationKind.MOVING_AVERAGE: f"{name}, {count}-{unit} average",
        CalculationKind.DIFFERENCE: f"{name}, change from {back}",
        CalculationKind.PERCENT_CHANGE: f"{name}, % change from {back}",
        CalculationKind.SHARE_OF_TOTAL: f"{name}, share of total",
    }[how.kind]


def length_of(how: Calculation) -> int:
    is_window = how.kind is CalculationKind.MOVING_AVERAGE and how.unit is None
    return how.periods or (_USUAL_WINDOW if is_window else 1)


def base_name(measure: Measure) -> str:
    """Without its calculation, and without any name that it was given."""
    if measure.formula is not None:
        return (
            f"{_AGGREGATE_WORDS[measure.aggregate]} {measure.formula}"
            if measure.aggregate
            else measure.formula
        )
    if measure.column is None:
        return "Count"
    if measure.aggregate is None:
        return measure.column
    return f"{_AGGREGATE_WORDS[measure.aggregate]} {measure.column}"
