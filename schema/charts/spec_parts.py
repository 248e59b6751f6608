"""The parts of a chart's spec, each as output and as input."""

from typing import Any

import strawberry
from pydantic import BaseModel

from chartside.charts import spec
from chartside.charts.spec import (
    Aggregate,
    CalculationKind,
    FilterOperator,
    MeasureMark,
    NumberStyle,
    TimeGrain,
)
from chartside.schema.fields import enum
from chartside.schema.rows import InstanceOf

enum(Aggregate, "How the rows of a group become one number.")
enum(TimeGrain, "The period that dates are grouped by, in the team's time zone, weeks and fiscal year.")
enum(CalculationKind, "What a calculation works out.")
enum(NumberStyle, "What a number stands for.")
enum(MeasureMark, "How one measure of a bar or line chart is drawn.")
enum(
    FilterOperator,
    "How a filter compares.",
    BETWEEN="Two values, both included.",
    CONTAINS="Ignores letter case.",
    LAST='A rolling period that ends today, such as ["30", "DAY"].',
    CURRENT='The period that today is in, such as ["MONTH"].',
    PREVIOUS='Whole periods before the present one, such as ["1", "MONTH"].',
    IS_MISSING="Takes no values.",
    IS_PRESENT="Takes no values.",
)


_CALCULATION = {
    "": (
        "Applied along x, within each series. Changes in percent and shares are fractions in the "
        "data: 0.25 is drawn as 25%."
    ),
    "kind": "What is worked out.",
    "periods": (
        "Calendar periods, not rows: an average's window (3 by default), or how far back a change looks (1)."
    ),
    "unit": (
        "What `periods` counts, if not the chart's grain. With YEAR, a change is from the same "
        "period last year."
    ),
    "restart_every": "Starts a running total again in each such period.",
}


@strawberry.type(description=_CALCULATION[""])
class Calculation:
    is_type_of = InstanceOf(spec.Calculation)

    kind: CalculationKind = strawberry.field(description=_CALCULATION["kind"])
    periods: int | None = strawberry.field(description=_CALCULATION["periods"])
    unit: TimeGrain | None = strawberry.field(description=_CALCULATION["unit"])
    restart_every: TimeGrain | None = strawberry.field(description=_CALCULATION["restart_every"])


@strawberry.input(description=_CALCULATION[""])
class CalculationInput:
    kind: CalculationKind = strawberry.field(description=_CALCULATION["kind"])
    periods: int | None = strawberry.field(description=_CALCULATION["periods"])
    unit: TimeGrain | None = strawberry.field(description=_CALCULATION["unit"])
    restart_every: TimeGrain | None = strawberry.field(description=_CALCULATION["restart_every"])


_NUMBER_FORMAT = {
    "": "How a measure is written. The numbers in the data stay as they are.",
    "style": "PERCENT writes 0.25 as 25%.",
    "currency": "An ISO 4217 code, such as EUR.",
    "decimals": "0 to 12.",
    "compact": "Writes 2,297,200 as 2.3M.",
}


@strawberry.type(description=_NUMBER_FORMAT[""])
class NumberFormat:
    is_type_of = InstanceOf(spec.NumberFormat)

    style: NumberStyle = strawberry.field(description=_NUMBER_FORMAT["style"])
    currency: str | None = strawberry.field(description=_NUMBER_FORMAT["currency"])
    decimals: int | None = strawberry.field(description=_NUMBER_FORMAT["decimals"])
    compact: bool = strawberry.field(description=_NUMBER_FORMAT["compact"])


@strawberry.input(description=_NUMBER_FORMAT[""])
class NumberFormatInput:
    style: NumberStyle = strawberry.field(description=_NUMBER_FORMAT["style"], default=NumberStyle.NUMBER)
    currency: str | None = strawberry.field(description=_NUMBER_FORMAT["currency"])
    decimals: int | None = strawberry.field(description=_NUMBER_FORMAT["decimals"])
    compact: bool = strawberry.field(description=_NUMBER_FORMAT["compact"], default=False)


_MEASURE = {
    "": "A number to plot.",
    "column": "Null, with COUNT, counts rows.",
    "aggregate": "Null plots each row's own value.",
    "formula": "In place of column and aggregate: `sum(profit) / sum(sales)`, `count(*) filter (where late)`.",
    "name": "Its column's name in the data, and its label.",
    "calculation": "A running total, a moving average, a change or a share.",
    "format": "How it is written.",
    "mark": "Draws it as bars or as a line, whatever the other measures are.",
    "second_axis": "Gives it the axis on the other side.",
}


@strawberry.type(description=_MEASURE[""])
class Measure:
    is_type_of = InstanceOf(spec.Measure)

    column: str | None = strawberry.field(description=_MEASURE["column"])
    aggregate: Aggregate | None = strawberry.field(description=_MEASURE["aggregate"])
    formula: str | None = strawberry.field(description=_MEASURE["formula"])
    name: str | None = strawberry.field(description=_MEASURE["name"])
    calculation: Calculation | None = strawberry.field(description=_MEASURE["calculation"])
    format: NumberFormat | None = strawberry.field(description=_MEASURE["format"])
    mark: MeasureMark | None = strawberry.field(description=_MEASURE["mark"])
    second_axis: bool = strawberry.field(description=_MEASURE["second_axis"])


@strawberry.input(description=_MEASURE[""])
class MeasureInput:
    column: str | None = strawberry.field(description=_MEASURE["column"])
    aggregate: Aggregate | None = strawberry.field(description=_MEASURE["aggregate"])
    formula: str | None = strawberry.field(description=_MEASURE["formula"])
    name: str | None = strawberry.field(description=_MEASURE["name"])
    calculation: CalculationInput | None = strawberry.field(description=_MEASURE["calculation"])
    format: NumberFormatInput | None = strawberry.field(description=_MEASURE["format"])
    mark: MeasureMark | None = strawberry.field(description=_MEASURE["mark"])
    second_axis: bool = strawberry.field(description=_MEASURE["second_axis"], default=False)


_FILTER = {
    "": "A condition on one column.",
    "column": "The column.",
    "operator": "How it compares.",
    "values": "Numbers in plain digits, dates in ISO 8601.",
}


@strawberry.type(description=_FILTER[""])
class Filter:
    is_type_of = InstanceOf(spec.Filter)

    column: str = strawberry.field(description=_FILTER["column"])
    operator: FilterOperator = strawberry.field(description=_FILTER["operator"])
    values: list[str] = strawberry.field(description=_FILTER["values"])


@strawberry.input(description=_FILTER[""])
class FilterInput:
    column: str = strawberry.field(description=_FILTER["column"])
    operator: FilterOperator = strawberry.field(description=_FILTER["operator"])
    values: list[str] = strawberry.field(description=_FILTER["values"], default_factory=list)


_FIELD = {
    "": "A value worked out for each row.",
    "name": "Not that of a column.",
    "formula": "An SQL expression: `revenue - cost`, `min(ordered) over (partition by customer)`.",
}


@strawberry.type(description=_FIELD[""])
class Field:
    is_type_of = InstanceOf(spec.NamedFormula)

    name: str = strawberry.field(description=_FIELD["name"])
    formula: str = strawberry.field(description=_FIELD["formula"])


@strawberry.input(description=_FIELD[""])
class FieldInput:
    name: str = strawberry.field(description=_FIELD["name"])
    formula: str = strawberry.field(description=_FIELD["formula"])


_REFERENCE_LINE = {
    "": "A line across the chart.",
    "value": "A target. Null is the average of the first measure's values.",
    "label": "Written beside it.",
}


@strawberry.type(description=_REFERENCE_LINE[""])
class ReferenceLine:
    is_type_of = InstanceOf(spec.ReferenceLine)

    value: float | None = strawberry.field(description=_REFERENCE_LINE["value"])
    label: str | None = strawberry.field(description=_REFERENCE_LINE["label"])


@strawberry.input(description=_REFERENCE_LINE[""])
class ReferenceLineInput:
    value: float | None = strawberry.field(description=_REFERENCE_LINE["value"])
    label: str | None = strawberry.field(description=_REFERENCE_LINE["label"])


_MODELS: dict[type, type[BaseModel]] = {
    CalculationInput: spec.Calculation,
    NumberFormatInput: spec.NumberFormat,
    MeasureInput: spec.Measure,
    FilterInput: spec.Filter,
    FieldInput: spec.NamedFormula,
    ReferenceLineInput: spec.ReferenceLine,
}


def as_plain(value: Any) -> Any:
    """An input as part of a plain spec. It is checked later, against the dataset."""
    if isinstance(value, list):
        return tuple(map(as_plain, value))
    if model := _MODELS.get(type(value)):
        return model.model_construct(**{name: as_plain(each) for name, each in vars(value).items()})
    return value
