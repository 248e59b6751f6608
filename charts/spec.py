"""What a chart is: a typed spec, and the patch that changes one."""

from enum import StrEnum
from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class ChartType(StrEnum):
    BAR = "BAR"
    HORIZONTAL_BAR = "HORIZONTAL_BAR"
    LINE = "LINE"
    AREA = "AREA"
    PIE = "PIE"
    DOUGHNUT = "DOUGHNUT"
    SCATTER = "SCATTER"
    HEATMAP = "HEATMAP"
    KPI = "KPI"
    TABLE = "TABLE"
    TREND = "TREND"
    HISTOGRAM = "HISTOGRAM"
    FUNNEL = "FUNNEL"
    BUBBLE = "BUBBLE"
    PIVOT = "PIVOT"


class Aggregate(StrEnum):
    SUM = "SUM"
    AVERAGE = "AVERAGE"
    MEDIAN = "MEDIAN"
    MIN = "MIN"
    MAX = "MAX"
    COUNT = "COUNT"
    COUNT_DISTINCT = "COUNT_DISTINCT"


class TimeGrain(StrEnum):
    HOUR = "HOUR"
    DAY = "DAY"
    WEEK = "WEEK"
    MONTH = "MONTH"
    QUARTER = "QUARTER"
    YEAR = "YEAR"


class DatePart(StrEnum):
    YEAR = "YEAR"
    QUARTER = "QUARTER"
    MONTH = "MONTH"
    WEEK = "WEEK"
    DAY = "DAY"
    WEEKDAY = "WEEKDAY"
    HOUR = "HOUR"


class FilterOperator(StrEnum):
    IN = "IN"
    NOT_IN = "NOT_IN"
    GT = "GT"
    GTE = "GTE"
    LT = "LT"
    LTE = "LTE"
    BETWEEN = "BETWEEN"
    CONTAINS = "CONTAINS"
    LAST = "LAST"
    CURRENT = "CURRENT"
    PREVIOUS = "PREVIOUS"
    IS_MISSING = "IS_MISSING"
    IS_PRESENT = "IS_PRESENT"


class ChartSort(StrEnum):
    X_ASCENDING = "X_ASCENDING"
    X_DESCENDING = "X_DESCENDING"
    VALUE_ASCENDING = "VALUE_ASCENDING"
    VALUE_DESCENDING = "VALUE_DESCENDING"
    FILE_ORDER = "FILE_ORDER"


class Stacking(StrEnum):
    NONE = "NONE"
    STACKED = "STACKED"
    PERCENT = "PERCENT"


class CalculationKind(StrEnum):
    RUNNING_TOTAL = "RUNNING_TOTAL"
    MOVING_AVERAGE = "MOVING_AVERAGE"
    DIFFERENCE = "DIFFERENCE"
    PERCENT_CHANGE = "PERCENT_CHANGE"
    SHARE_OF_TOTAL = "SHARE_OF_TOTAL"


class NumberStyle(StrEnum):
    NUMBER = "NUMBER"
    CURRENCY = "CURRENCY"
    PERCENT = "PERCENT"


class MeasureMark(StrEnum):
    BAR = "BAR"
    LINE = "LINE"


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class NamedFormula(_Strict):
    name: str = Field(description="Usable as a column.")
    formula: str = Field(description='An SQL expression, such as revenue - "unit cost" * units.')


class Calculation(_Strict):
    kind: CalculationKind = Field(
        description="Runs along x, by calendar periods. It looks back past date filters."
    )
    periods: int | None = Field(
        default=None, description="An average's window, or how far a change looks back."
    )
    unit: TimeGrain | None = Field(
        default=None, description="Of periods; YEAR for the same period last year."
    )
    restart_every: TimeGrain | None = Field(default=None, description="For a running total.")


class NumberFormat(_Strict):
    style: NumberStyle = Field(default=NumberStyle.NUMBER, description="PERCENT shows 0.25 as 25%.")
    currency: str | None = Field(default=None, description="ISO code.")
    decimals: int | None = Field(default=None, description="Digits after the point.")
    compact: bool = Field(default=False, description="As in 1.2M.")


class Measure(_Strict):
    column: str | None = Field(default=None, description="Leave out, with COUNT, to count rows.")
    aggregate: Aggregate | None = Field(default=None, description="Leave out to plot each row's own value.")
    formula: str | None = Field(default=None, description="Instead of those two: sum(profit) / sum(sales).")
    name: str | None = Field(default=None, description="Its label.")
    calculation: Calculation | None = Field(default=None, description="Applied after aggregating.")
    format: NumberFormat | None = Field(default=None, description="How it is shown.")
    mark: MeasureMark | None = Field(default=None, description="To mix bars and lines.")
    second_axis: bool = Field(default=False, description="Draw it on a second axis.")


class Filter(_Strict):
    column: str = Field(description="Its name.")
    operator: FilterOperator = Field(description="IS_MISSING and IS_PRESENT take no values.")
    values: tuple[str, ...] = Field(
        default=(),
        description='Dates in ISO 8601. BETWEEN takes two, both included. Relative to today: LAST ["30", '
        '"DAY"] ends today, CURRENT ["MONTH"] is this month, PREVIOUS ["1", "MONTH"] is last month.',
    )


class ReferenceLine(_Strict):
    value: float | None = Field(default=None, description="A target. Leave out for the average.")
    label: str | None = Field(default=None, description="Its caption.")


class ChartSpec(_Strict):
    type: ChartType = Field(
        description="KPI is one number. TREND adds its change, and needs time_grain. "
        "HISTOGRAM bins x. PIVOT has totals. BUBBLE needs two measures."
    )
    x: str | None = Field(default=None, description="The column to group by.")
    time_grain: TimeGrain | None = Field(default=None, description="Groups a date x into periods.")
    measures: tuple[Measure, ...] = Field(description="The numbers to show.")
    series: str | None = Field(default=None, description="A second column to group by.")
    filters: tuple[Filter, ...] = Field(default=(), description="Rows must pass all of them.")
    limit: int | None = Field(default=None, description="Keep this many x values, after sorting.")
    sort: ChartSort | None = Field(default=None, description="The order of x values.")
    stacking: Stacking | None = Field(default=None, description="For bars and areas.")
    show_values: bool = Field(default=False, description="Print values on the marks.")
    x_label: str | None = Field(default=None, description="Axis title.")
    y_label: str | None = Field(default=None, description="Axis title.")
    colors: tuple[str, ...] = Field(
        default=(), description="As #rrggbb, one for each series or measure in order."
    )
    fields: tuple[NamedFormula, ...] = Field(default=(), description="Columns worked out for each row.")
    result_filters: tuple[Filter, ...] = Field(
        default=(), description="On groups; column is a measure's name."
    )
    sort_by: str | None = Field(default=None, description="The measure to sort by, if not the first.")
    series_limit: int | None = Field(default=None, description="Keep this many of the largest series.")
    group_rest: bool = Field(default=False, description='What the limits leave out becomes "Other".')
    x_part: DatePart | None = Field(
        default=None, description="Group a date x by this part, in place of time_grain."
    )
    series_part: DatePart | None = Field(
        default=None, description="Likewise for series: YEAR gives a line for each year."
    )
    bin_width: float | None = Field(default=None, description="For a histogram.")
    reference_lines: tuple[ReferenceLine, ...] = Field(default=(), description="Lines across the chart.")
    panels: bool = Field(default=False, description="One small chart for each series.")


_PERIODS_IN_A_YEAR = {TimeGrain.DAY: 365, TimeGrain.WEEK: 52, TimeGrain.MONTH: 12, TimeGrain.QUARTER: 4}


def _year_on_year(measure: Measure, grain: TimeGrain | None) -> Measure:
    """A change from twelve months before is one from a year before, and stays so under another grain."""
    how = measure.calculation
    if how is None or how.kind not in (CalculationKind.DIFFERENCE, CalculationKind.PERCENT_CHANGE):
        return measure
    if how.unit or grain not in _PERIODS_IN_A_YEAR or how.periods != _PERIODS_IN_A_YEAR[grain]:
        return measure
    return measure.model_copy(
        update={"calculation": Calculation(kind=how.kind, periods=1, unit=TimeGrain.YEAR)}
    )


class ChartPatch(_Strict):
    """A change to a chart. What is left out is kept; null clears a field."""

    name: str | None = None
    type: ChartType | None = None
    x: str | None = None
    time_grain: TimeGrain | None = None
    measures: tuple[Measure, ...] | None = None
    series: str | None = None
    limit: int | None = None
    sort: ChartSort | None = None
    stacking: Stacking | None = None
    show_values: bool | None = None
    x_label: str | None = None
    y_label: str | None = None
    colors: tuple[str, ...] | None = None
    fields: tuple[NamedFormula, ...] | None = None
    result_filters: tuple[Filter, ...] | None = None
    sort_by: str | None = None
    series_limit: int | None = None
    group_rest: bool | None = None
    x_part: DatePart | None = None
    series_part: DatePart | None = None
    bin_width: float | None = None
    reference_lines: tuple[ReferenceLine, ...] | None = None
    panels: bool | None = None
    add_filters: tuple[Filter, ...] = Field(default=(), description="Added to the filters that remain.")
    remove_filters: tuple[str, ...] = Field(
        default=(), description="Columns whose present filters are dropped."
    )

    def apply(self, spec: ChartSpec) -> ChartSpec:
        changes = {
            name: getattr(self, name) for name in self.model_fields_set if name in ChartSpec.model_fields
        }
        for name, value in list(changes.items()):
            if value is None:
                field = ChartSpec.model_fields[name]
                changes[name] = getattr(spec, name) if field.is_required() else field.default
        kept = [each for each in spec.filters if each.column not in self.remove_filters]
        changes["filters"] = tuple(dict.fromkeys([*kept, *self.add_filters]))
        return spec.model_copy(update=_following(spec, changes) | changes)


def _following(spec: ChartSpec, changes: dict[str, Any]) -> dict[str, Any]:
    """The settings that belong to a changed one, and so change with it unless the patch sets them too."""

    def changed(name: str) -> bool:
        return name in changes and changes[name] != getattr(spec, name)

    follow: dict[str, Any] = {}
    if changed("x"):
        follow |= {"x_part": None, "bin_width": None}
    if changed("series"):
        follow["series_part"] = None
    if changed("time_grain"):
        follow["measures"] = tuple(_year_on_year(each, spec.time_grain) for each in spec.measures)
    if changes.get("time_grain"):
        follow["x_part"] = None
    if changes.get("x_part"):
        follow["time_grain"] = None
    return follow
