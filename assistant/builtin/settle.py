"""Turns a draft into one valid spec, or refuses all of it."""

from typing import Any

from chartside.charts.shape import COUNTS, effective
from chartside.charts.spec import (
    Aggregate,
    ChartPatch,
    ChartSort,
    ChartSpec,
    ChartType,
    Filter,
    FilterOperator,
    Measure,
    TimeGrain,
)
from chartside.charts.traits import TRAITS, Mark
from chartside.charts.validation import validate
from chartside.core.errors import Failure
from chartside.core.text import UNSTORABLE
from chartside.sources.source import Column

from .columns import is_number, is_time, is_year, usual_aggregate
from .conditions import present
from .draft import Draft, Refusal
from .units import measured_in, pins

MAX_NAME_LENGTH = 200
BLANK = ChartSpec(type=ChartType.BAR, measures=(), limit=None, colors=())

_ROW_COUNT = Measure(aggregate=Aggregate.COUNT, name="Rows in the period")
_HAS_ROWS = Filter(column="Rows in the period", operator=FilterOperator.GT, values=("0",))

_Fields = dict[str, Any]
_SETTING_WORDS = {"x": "x axis", "time_grain": "time grain", "series": "split"}


def chart_spec(draft: Draft) -> ChartSpec:
    """The chart that the draft asks for, with whatever it does not mention left as it was."""
    asked = {name: value for name, value in draft.asked.items() if name in ChartSpec.model_fields}
    asked |= _axes(draft)
    fields = dict(draft.start) | asked | {"filters": tuple(present(draft))}
    fields["measures"] = _measures(draft, fields)
    _follow_x(draft, asked, fields)
    _follow_type(draft, asked, fields)
    if not draft.start.measures or asked.keys() & {"measures", "x"} or draft.unfiltered:
        _keep_units_apart(draft, asked, fields)
    # Through a patch, so that the settings that belong to a changed one follow it.
    changes: _Fields = {name: value for name, value in fields.items() if value != getattr(draft.start, name)}
    changes.pop("filters", None)
    spec = _valid(draft, dict(ChartPatch(**changes).apply(draft.start)) | {"filters": fields["filters"]})
    _check_nothing_is_lost(draft, asked, spec)
    return spec


def question_spec(draft: Draft) -> ChartSpec:
    """A table that holds the answer. It keeps the chart's filters."""
    fields = _question_fields(draft)
    if draft.question != "value":
        axes = _axes(draft)
        if "series" in axes:
            raise Refusal("I can find the highest or lowest of one thing at a time.")
        fields["x"] = axes.get("x", draft.start.x)
        fields["time_grain"] = draft.asked.get("time_grain") if axes else draft.start.time_grain
        fields["x_part"] = None if axes else draft.start.x_part
        if fields["time_grain"]:  # a period with no rows is filled with zero, and would always be the lowest
            fields |= {"measures": (*fields["measures"], _ROW_COUNT), "result_filters": (_HAS_ROWS,)}
        # On a chart of one region, "which region…" is about all of them.
        fields["filters"] = tuple(
            rule for rule in fields["filters"] if rule in draft.filters or not pins(rule, fields["x"])
        )
    _keep_units_apart(draft, {}, fields)
    if draft.question != "value" and fields["series"] is None:
        highest = draft.question == "highest"
        fields["sort"] = ChartSort.VALUE_DESCENDING if highest else ChartSort.VALUE_ASCENDING
    return _valid(draft, fields)


def why_spec(draft: Draft) -> ChartSpec:
    """The measure along its dates, with the chart's filters."""
    fields = _question_fields(draft)
    if draft.groups:
        raise Refusal("I choose the columns to compare myself. Ask without naming one.")
    fields |= {"x": draft.time_column().name, "time_grain": draft.asked["time_grain"]}
    if draft.start.series != fields["x"]:
        fields["series"] = draft.start.series
    return _valid(draft, fields)


def _question_fields(draft: Draft) -> _Fields:
    if draft.asked.keys() - {"measures", "time_grain"}:
        raise Refusal("Ask a question, or ask for a change, but not both in one message.")
    measures = draft.setting("measures")
    if len(measures) != 1 or not draft.is_grouped(measures[0]):
        raise Refusal("Name the column that the question is about.")
    kept = {"measures": measures, "filters": tuple(present(draft)), "fields": draft.start.fields}
    return dict(BLANK) | {"type": ChartType.TABLE} | kept


def patch(draft: Draft, spec: ChartSpec) -> ChartPatch:
    changes = {name: value for name, value in spec if value != getattr(draft.start, name)}
    if changes.pop("filters", None) is not None:
        differing = {rule.column for rule in {*spec.filters} ^ {*draft.start.filters}}
        if removed := tuple(dict.fromkeys(r.column for r in draft.start.filters if r.column in differing)):
            changes["remove_filters"] = removed
        if added := tuple(rule for rule in spec.filters if rule.column in differing):
            changes["add_filters"] = added
    if (name := chart_name(draft)) not in (None, draft.title):
        changes["name"] = name
    return ChartPatch(**changes)


def chart_name(draft: Draft) -> str | None:
    name: str | None = draft.asked.get("name")
    if name is not None and (len(name) > MAX_NAME_LENGTH or UNSTORABLE.search(name)):
        raise Refusal(f"A name takes at most {MAX_NAME_LENGTH} characters of plain text.")
    return name


def _axes(draft: Draft) -> _Fields:
    """Of two columns to group by, dates go along x, and the other becomes the series."""
    groups = list(draft.groups)
    if x := draft.named(draft.asked.get("x")):
        groups = [x, *(column for column in groups if column != x)]
    if draft.asked.get("time_grain") and not any(map(is_time, groups)):
        groups.append(draft.time_column())
    if len(groups) > 2 or (len(groups) == 2 and draft.asked.get("series", groups[1].name) != groups[1].name):
        raise Refusal("A chart groups by two columns at most: one along x, and one as the series.")
    stacks = draft.asked.get("stacking") and not draft.setting("series") and draft.start.x
    if stacks and len(groups) == 1 and not is_time(groups[0]) and len(draft.setting("measures")) == 1:
        return {"series": groups[0].name}  # "stacked bars by region"
    if len(groups) == 2 and "limit" in draft.asked:
        raise Refusal("I can keep the top few overall, but not within each group.")
    if "x" not in draft.asked:
        if "measures" not in draft.asked and any(map(_could_be_measured, groups)):
            raise Refusal(
                'To measure a column, say "show" and its name. To group by it, put it "on the x axis".'
            )
        groups.sort(key=lambda column: not is_time(column) and not is_year(column))
    if any(map(is_time, groups[1:])):
        raise Refusal("Dates can go along x, but cannot split a chart into series.")
    return dict(zip(("x", "series"), (column.name for column in groups), strict=False))


def _could_be_measured(column: Column) -> bool:
    return is_number(column) and not is_year(column)


def _measures(draft: Draft, fields: _Fields) -> tuple[Measure, ...]:
    measures: tuple[Measure, ...] = fields["measures"]
    if not measures and TRAITS[fields["type"]].parts_of_whole and "aggregate" not in draft.asked:
        return (Measure(column=None, aggregate=Aggregate.COUNT),)
    if not measures:
        raise Refusal(
            "To draw a chart, name a column of numbers, or the number of rows. "
            "To change one, use its own conversation."
        )
    if aggregate := draft.asked.get("aggregate"):
        if "measures" in draft.asked:
            raise Refusal(f'Put each aggregate before its column, as in "{aggregate.lower()} of…".')
        if any(draft.is_grouped(each) and each.aggregate is None for each in measures):
            raise Refusal(
                "The chart shows a formula, which has its own aggregates. Edit it in the chart's settings."
            )
        if not any(measure.aggregate in COUNTS for measure in measures):
            return tuple(dict.fromkeys(each.model_copy(update={"aggregate": aggregate}) for each in measures))
        if aggregate is not Aggregate.SUM:
            raise Refusal(f"The chart counts, so name the column to take the {aggregate.lower()} of.")
    if draft.groups or draft.asked.get("time_grain") or TRAITS[fields["type"]].needs_aggregate:
        return tuple(_aggregated(draft, measure) for measure in measures)
    return measures


def _aggregated(draft: Draft, measure: Measure) -> Measure:
    column = draft.named(measure.column)
    if draft.is_grouped(measure) or column is None:
        return measure
    return measure.model_copy(update={"aggregate": usual_aggregate(column)})


def _follow_x(draft: Draft, asked: _Fields, fields: _Fields) -> None:
    """Drops the settings that belonged to the earlier x column."""
    has_no_x = fields["x"] is None or (not TRAITS[fields["type"]].uses("series") and "x" not in asked)
    if asked.get("series") and has_no_x:  # one number, or a pie, is split along x
        fields["x"] = asked["x"] = asked.pop("series")
        fields["series"] = None
    x = draft.named(fields["x"])
    if x is None or x.name == draft.start.x:
        return
    draft.replaces = True
    dropped: _Fields = {"time_grain": None, "x_label": None}
    if is_time(x):
        dropped |= {"limit": None, "sort": None}
        if draft.is_grouped(fields["measures"][0]):
            dropped["time_grain"] = draft.start.time_grain or TimeGrain.MONTH
    if fields["series"] == x.name:
        dropped["series"] = None
    fields |= {name: value for name, value in dropped.items() if name not in asked}


def _follow_type(draft: Draft, asked: _Fields, fields: _Fields) -> None:
    if "type" not in asked:
        if fields["x"] is None and not draft.start.measures:
            fields["type"] = ChartType.KPI
        elif not TRAITS[fields["type"]].uses("x") and "x" in asked:
            fields["type"] = ChartType.BAR
        if asked.get("stacking") and TRAITS[fields["type"]].mark is Mark.LINE and asked["stacking"] != "NONE":
            raise Refusal('Lines do not stack. Ask for "stacked bars" or a "stacked area chart".')
    if (
        asked.get("type") is ChartType.BAR
        and TRAITS[draft.start.type].mark is Mark.BAR
        and "stacking" in asked
    ):
        fields["type"] = draft.start.type  # "stacked bars" keeps horizontal bars horizontal
    if (
        fields["series"] is None
        and len(fields["measures"]) == 1
        and draft.start.series
        and "stacking" not in asked
    ):
        fields["stacking"] = None
    if fields["measures"] != draft.start.measures and "y_label" not in asked:
        fields["y_label"] = None  # it named the earlier measure


def _keep_units_apart(draft: Draft, asked: _Fields, fields: _Fields) -> None:
    """Gives each currency its own series. Where that is not enough, the reply narrows the chart to one."""
    amount = measured_in(fields["measures"], draft.columns)
    unit = amount.unit_column if amount else None
    if unit in (None, fields["x"]) or any(pins(rule, unit) for rule in fields["filters"]):
        return
    if fields["x"] is None:
        fields |= {"type": ChartType.TABLE, "x": unit}
    elif fields["series"] is None and "series" not in asked:
        fields["series"] = unit


def _valid(draft: Draft, fields: _Fields) -> ChartSpec:
    spec = ChartSpec(**fields)
    try:
        validate(spec, draft.columns)
    except Failure as failure:
        raise Refusal(failure.message) from None
    return spec


def _check_nothing_is_lost(draft: Draft, asked: _Fields, spec: ChartSpec) -> None:
    drawn, traits = effective(spec), TRAITS[spec.type]
    for name, value in asked.items():
        if value not in (None, "NONE") and getattr(drawn, name) is None:
            raise Refusal(f"A {traits.name} has no {_SETTING_WORDS.get(name, name)}.")
    several = drawn.series is not None or len(spec.measures) > 1 or traits.parts_of_whole
    if asked.get("stacking") not in (None, "NONE") and not several:
        raise Refusal("Stacking needs a split, or several measures. Say which column to split by.")
    if len(asked.get("colors", ())) == 1 and several and not traits.colors_by_value:
        raise Refusal('This chart needs a colour for each series, as in "use red and blue".')
    summed = {measure.column for measure in spec.measures if measure.aggregate}
    if draft.groups and any(
        rule.column in summed and rule not in draft.start.filters for rule in spec.filters
    ):
        raise Refusal("I can filter rows, but not groups by their result. To filter rows, ask for it alone.")
    series_replaced = draft.start.series not in (None, spec.series) and spec.series is not None
    if draft.is_addition and (draft.replaces or series_replaced):
        raise Refusal('I cannot tell whether to add that or to replace what is there. Say "add" or "only".')
