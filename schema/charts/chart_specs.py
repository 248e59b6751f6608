"""A chart's spec, as output and as input."""

from typing import Any

import strawberry
from strawberry import Maybe, Parent

from chartside.charts import spec as plain
from chartside.charts.describe import SpecChange as SpecChangeRow
from chartside.charts.describe import describe
from chartside.charts.revert import ChangeStanding
from chartside.charts.snapshots import ChartPreview as ChartPreviewRow
from chartside.charts.spec import Aggregate, ChartSort, ChartType, FilterOperator, Stacking, TimeGrain
from chartside.charts.spec import ChartSpec as ChartSpecRow
from chartside.charts.spec import Filter as FilterRow
from chartside.charts.spec import Measure as MeasureRow
from chartside.schema.datasets.datasets import Table
from chartside.schema.fields import enum
from chartside.schema.rows import InstanceOf
from chartside.schema.scalars import JSON

enum(
    ChangeStanding,
    "Whether a change is in its chart now.",
    STANDS="It is, and revertChartChange takes it back.",
    UNDONE="All that it changed is as it was before.",
    OVERWRITTEN="A later change set the same thing in another way.",
)
enum(ChartType, "How a chart is drawn.")
enum(Aggregate, "How the rows of a group become one number.")
enum(TimeGrain, "The period that dates are grouped by, in the team's time zone. Weeks start on Monday.")
enum(ChartSort, "The order of the x values: by themselves, or by the first measure.")
enum(Stacking, "How the series of a bar or area chart combine.")
enum(
    FilterOperator,
    "How a filter compares.",
    BETWEEN="Two values, both included.",
    CONTAINS="Ignores letter case.",
    LAST='A rolling period that ends today, such as ["30", "DAY"].',
    CURRENT='The period that today is in, such as ["MONTH"].',
    PREVIOUS='Whole periods before the present one, such as ["1", "MONTH"].',
)

_COLUMN = "Null, with COUNT, counts rows."
_AGGREGATE = "Null plots each row's own value."
_VALUES = "Numbers in plain digits, dates in ISO 8601."
_SPEC = {
    "type": "How it is drawn.",
    "x": "The column on the category or time axis.",
    "time_grain": "Groups a date column x by this period.",
    "measures": "The numbers to plot.",
    "series": "The column whose values split the measure.",
    "filters": "A row must pass all of them.",
    "limit": "Keeps this many x values, after sorting.",
    "sort": "The order of the x values.",
    "stacking": "How series combine.",
    "show_values": "Whether values are printed on the marks.",
    "x_label": "The x axis's title.",
    "y_label": "The value axis's title.",
    "colors": "As #rrggbb, one for each series or measure in order.",
}


@strawberry.type(description="A number to plot.")
class Measure:
    is_type_of = InstanceOf(MeasureRow)

    column: str | None = strawberry.field(description=_COLUMN)
    aggregate: Aggregate | None = strawberry.field(description=_AGGREGATE)


@strawberry.type(description="A condition on one column.")
class Filter:
    is_type_of = InstanceOf(FilterRow)

    column: str = strawberry.field(description="The column.")
    operator: FilterOperator = strawberry.field(description="How it compares.")
    values: list[str] = strawberry.field(description=_VALUES)


@strawberry.type(description="What a chart shows.")
class ChartSpec:
    is_type_of = InstanceOf(ChartSpecRow)

    type: ChartType = strawberry.field(description=_SPEC["type"])
    x: str | None = strawberry.field(description=_SPEC["x"])
    time_grain: TimeGrain | None = strawberry.field(description=_SPEC["time_grain"])
    measures: list[Measure] = strawberry.field(description=_SPEC["measures"])
    series: str | None = strawberry.field(description=_SPEC["series"])
    filters: list[Filter] = strawberry.field(description=_SPEC["filters"])
    limit: int | None = strawberry.field(description=_SPEC["limit"])
    sort: ChartSort | None = strawberry.field(description=_SPEC["sort"])
    stacking: Stacking | None = strawberry.field(description=_SPEC["stacking"])
    show_values: bool = strawberry.field(description=_SPEC["show_values"])
    x_label: str | None = strawberry.field(description=_SPEC["x_label"])
    y_label: str | None = strawberry.field(description=_SPEC["y_label"])
    colors: list[str] = strawberry.field(description=_SPEC["colors"])

    @strawberry.field(description="The spec as one English sentence.")
    @staticmethod
    def description(row: Parent[ChartSpecRow]) -> str:
        return describe(row)


@strawberry.type(description="One difference between two states of a chart, in English.")
class SpecChange:
    is_type_of = InstanceOf(SpecChangeRow)

    field: str = strawberry.field(description="What differs.")
    before: str | None = strawberry.field(description="Null where it was not set.")
    after: str | None = strawberry.field(description="Null where it was cleared.")


@strawberry.type(description="A chart that is not saved, with its numbers as they were when it was made.")
class ChartPreview:
    is_type_of = InstanceOf(ChartPreviewRow)

    name: str = strawberry.field(description="Its name.")
    dataset_id: strawberry.ID = strawberry.field(description="Its dataset's id.")
    spec: ChartSpec = strawberry.field(description="What it shows.")
    data: Table | None = strawberry.field(description="Null where they could not be computed.")
    vega_lite: JSON | None = strawberry.field(
        description="A Vega-Lite 6 spec with the data inline; null for a TABLE."
    )


@strawberry.input(description="A number to plot.")
class MeasureInput:
    column: str | None = strawberry.field(description=_COLUMN)
    aggregate: Aggregate | None = strawberry.field(description=_AGGREGATE)


@strawberry.input(description="A condition on one column.")
class FilterInput:
    column: str = strawberry.field(description="The column.")
    operator: FilterOperator = strawberry.field(description="How it compares.")
    values: list[str] = strawberry.field(description=_VALUES)


@strawberry.input(
    description="What a chart shows. In an update, an optional field that is left out is kept, and null clears it."
)
class ChartSpecInput:
    type: ChartType = strawberry.field(description=_SPEC["type"])
    x: Maybe[str | None] = strawberry.field(description=_SPEC["x"])
    time_grain: Maybe[TimeGrain | None] = strawberry.field(description=_SPEC["time_grain"])
    measures: list[MeasureInput] = strawberry.field(description=_SPEC["measures"])
    series: Maybe[str | None] = strawberry.field(description=_SPEC["series"])
    filters: Maybe[list[FilterInput] | None] = strawberry.field(description=_SPEC["filters"])
    limit: Maybe[int | None] = strawberry.field(description=_SPEC["limit"])
    sort: Maybe[ChartSort | None] = strawberry.field(description=_SPEC["sort"])
    stacking: Maybe[Stacking | None] = strawberry.field(description=_SPEC["stacking"])
    show_values: Maybe[bool | None] = strawberry.field(description=_SPEC["show_values"])
    x_label: Maybe[str | None] = strawberry.field(description=_SPEC["x_label"])
    y_label: Maybe[str | None] = strawberry.field(description=_SPEC["y_label"])
    colors: Maybe[list[str] | None] = strawberry.field(description=_SPEC["colors"])

    def given(self) -> dict[str, Any]:
        """The fields that were sent, in the form of a plain spec's. They are validated against the dataset later."""
        fields = {name: each.value for name, each in vars(self).items() if isinstance(each, strawberry.Some)}
        if filters := fields.get("filters"):
            fields["filters"] = [
                plain.Filter.model_construct(
                    column=each.column, operator=each.operator, values=tuple(each.values)
                )
                for each in filters
            ]
        fields["measures"] = [plain.Measure.model_construct(**vars(each)) for each in self.measures]
        return {"type": self.type} | {
            name: tuple(each) if isinstance(each, list) else each for name, each in fields.items()
        }
