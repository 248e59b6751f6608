"""Checks a spec against a dataset's columns, and names the cause of each refusal."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime

from chartside.core.errors import invalid
from chartside.core.text import UNSTORABLE
from chartside.sources.source import Column, ColumnType

from . import filters
from .shape import COUNTS, DATES, effective, measure_name
from .spec import Aggregate, ChartSpec, Filter, FilterOperator, Measure, TimeGrain
from .traits import TRAITS, Traits

MAX_MEASURES = 20
MAX_FILTERS = 50
MAX_FILTER_VALUES = 1_000
MAX_COLORS = 100
MAX_LIMIT = 10_000
MAX_LABEL_LENGTH = 200
MAX_TEXT_LENGTH = 1_000

_COLOR = re.compile("#[0-9a-fA-F]{6}")
_NAMES_LISTED = 50
_HOLDS = {
    ColumnType.TEXT: "text",
    ColumnType.NUMBER: "numbers",
    ColumnType.BOOLEAN: "true or false",
    ColumnType.DATE: "dates",
    ColumnType.DATETIME: "dates with times",
}
_MEMBERSHIP = (FilterOperator.IN, FilterOperator.NOT_IN)
_COMPARISONS = (FilterOperator.GT, FilterOperator.GTE, FilterOperator.LT, FilterOperator.LTE)
_ORDERED = (*_MEMBERSHIP, *_COMPARISONS, FilterOperator.BETWEEN)
_DATED = (*_ORDERED, FilterOperator.LAST, FilterOperator.CURRENT, FilterOperator.PREVIOUS)
_OPERATORS: dict[ColumnType, tuple[FilterOperator, ...]] = {
    ColumnType.TEXT: (*_MEMBERSHIP, FilterOperator.CONTAINS),
    ColumnType.BOOLEAN: _MEMBERSHIP,
    ColumnType.NUMBER: _ORDERED,
    ColumnType.DATE: _DATED,
    ColumnType.DATETIME: _DATED,
}


def validate(spec: ChartSpec, columns: Sequence[Column]) -> None:
    _check_sizes(spec)
    _check_texts(spec)
    by_name = {column.name: column for column in columns}
    for field, name in _named_columns(spec):
        if name not in by_name:
            raise invalid(field, f'There is no column "{name}". The columns are {_listed(columns)}.')
    _check_axes(effective(spec), by_name)
    for measure in spec.measures:
        _check_measure(measure, TRAITS[spec.type], by_name)
    if len({measure.aggregate is None for measure in spec.measures}) > 1:
        raise invalid("spec.measures", "Give every measure an aggregate, or none of them.")
    for rule in spec.filters:
        try:
            _check_filter(rule, by_name[rule.column])
        except filters.UnreadableFilter as error:
            raise invalid("spec.filters", str(error)) from None


def missing_columns(spec: ChartSpec, columns: Sequence[Column]) -> list[str]:
    present = {column.name for column in columns}
    return list(dict.fromkeys(name for _, name in _named_columns(spec) if name not in present))


def _named_columns(spec: ChartSpec) -> Iterator[tuple[str, str]]:
    named = [
        ("spec.x", spec.x),
        ("spec.series", spec.series),
        *(("spec.measures", measure.column) for measure in spec.measures),
        *(("spec.filters", rule.column) for rule in spec.filters),
    ]
    return ((field, name) for field, name in named if name is not None)


def _listed(columns: Sequence[Column]) -> str:
    names = ", ".join(f'"{column.name}"' for column in columns[:_NAMES_LISTED])
    return names if len(columns) <= _NAMES_LISTED else f"{names} and {len(columns) - _NAMES_LISTED} more"


def _check_sizes(spec: ChartSpec) -> None:
    if not spec.measures:
        raise invalid("spec.measures", "A chart needs at least one measure.")
    for field, noun, count, limit in (
        ("spec.measures", "measures", len(spec.measures), MAX_MEASURES),
        ("spec.filters", "filters", len(spec.filters), MAX_FILTERS),
        ("spec.filters", "filter values", sum(len(rule.values) for rule in spec.filters), MAX_FILTER_VALUES),
        ("spec.colors", "colours", len(spec.colors), MAX_COLORS),
    ):
        if count > limit:
            raise invalid(field, f"A chart takes at most {limit:,} {noun}; this one has {count:,}.")
    if spec.limit is not None and not 1 <= spec.limit <= MAX_LIMIT:
        raise invalid("spec.limit", f"The limit must be from 1 to {MAX_LIMIT:,}.")


def _check_texts(spec: ChartSpec) -> None:
    """Runs early, because later checks quote these texts in their messages."""
    for field, text, longest in (
        *((field, name, MAX_TEXT_LENGTH) for field, name in _named_columns(spec)),
        *(("spec.filters", value, MAX_TEXT_LENGTH) for rule in spec.filters for value in rule.values),
        *(("spec.colors", color, MAX_LABEL_LENGTH) for color in spec.colors),
        ("spec.xLabel", spec.x_label or "", MAX_LABEL_LENGTH),
        ("spec.yLabel", spec.y_label or "", MAX_LABEL_LENGTH),
    ):
        if len(text) > longest:
            raise invalid(field, f"Text in {field} takes at most {longest:,} characters.")
        if UNSTORABLE.search(text):
            raise invalid(field, f"Text in {field} cannot hold a NUL character or half a surrogate pair.")
    for color in spec.colors:
        if not _COLOR.fullmatch(color):
            raise invalid("spec.colors", f'Write a colour as #rrggbb, such as #4269d0, not "{color}".')


def _check_axes(spec: ChartSpec, columns: Mapping[str, Column]) -> None:
    if spec.x is None:
        if TRAITS[spec.type].needs_x:
            raise invalid("spec.x", f"The {TRAITS[spec.type].name} needs an x column.")
        if spec.series is not None:
            raise invalid("spec.x", f'A table split by "{spec.series}" needs an x column too.')
        return
    if spec.series == spec.x:
        raise invalid("spec.series", f'"{spec.x}" is already x; the series must be another column.')
    x = columns[spec.x]
    if spec.time_grain is not None and x.type not in DATES:
        raise invalid("spec.timeGrain", f'A time grain needs dates, but "{x.name}" holds {_HOLDS[x.type]}.')
    if spec.time_grain is TimeGrain.HOUR and x.type is ColumnType.DATE:
        raise invalid("spec.timeGrain", f'"{x.name}" holds dates without times, so it has no hours.')


def _check_measure(measure: Measure, traits: Traits, columns: Mapping[str, Column]) -> None:
    if measure.column is None:
        if measure.aggregate is not Aggregate.COUNT:
            raise invalid("spec.measures", "A measure needs a column, unless it is a COUNT of rows.")
        return
    if measure.aggregate is None and traits.needs_aggregate:
        raise invalid(
            "spec.measures", f'A {traits.name} is one number, so "{measure.column}" needs an aggregate.'
        )
    kind = columns[measure.column].type
    if kind is ColumnType.NUMBER or measure.aggregate in COUNTS:
        return
    holds = f'"{measure.column}" holds {_HOLDS[kind]}'
    extreme_date = kind in DATES and measure.aggregate in (Aggregate.MIN, Aggregate.MAX)
    if measure.aggregate is not None and not extreme_date:
        raise invalid("spec.measures", f"{measure.aggregate} needs numbers, but {holds}. COUNT takes any.")
    if traits.needs_numbers:
        raise invalid(
            "spec.measures",
            f"The {traits.name} draws numbers, but {holds}. "
            f'Count it, or show "{measure_name(measure)}" in a table.',
        )


def _check_filter(rule: Filter, column: Column) -> None:
    subject = f'The {rule.operator} filter on "{column.name}"'
    if rule.operator not in _OPERATORS[column.type]:
        usable = ", ".join(_OPERATORS[column.type])
        raise filters.UnreadableFilter(f"{subject} does not fit {_HOLDS[column.type]}. Use one of {usable}.")
    if rule.operator in _COMPARISONS and len(rule.values) != 1:
        raise filters.UnreadableFilter(f"{subject} takes exactly one value.")
    between = rule.operator is FilterOperator.BETWEEN
    if between and len(rule.values) != 2:
        raise filters.UnreadableFilter(f"{subject} takes exactly two values.")
    if not rule.values:
        raise filters.UnreadableFilter(f"{subject} needs at least one value.")
    backwards = False
    if column.type is ColumnType.BOOLEAN:
        filters.booleans(rule)
    elif column.type is ColumnType.NUMBER:
        numbers = filters.numbers(rule)
        backwards = numbers[0] > numbers[-1]
    elif column.type in DATES:
        periods = filters.periods(rule, column, datetime.now(UTC))
        start, end = periods[0].start, periods[-1].end
        backwards = (start.tzinfo is None) == (end.tzinfo is None) and start >= end
    if between and backwards:
        raise filters.UnreadableFilter(f"{subject} needs its lower value first.")
