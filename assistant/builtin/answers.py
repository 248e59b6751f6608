"""Writes the answer to a question as plain text, from the table that the question's query returned."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from chartside.charts.describe import changes
from chartside.charts.drawing.labels import category_label, value_label
from chartside.charts.drawing.numbers import format_of
from chartside.charts.shape import measure_name
from chartside.charts.spec import Aggregate, Measure, TimeGrain
from chartside.core.months import ENGLISH_MONTHS
from chartside.sources.source import Cell, Table

from .intents import DataQuestion

_TIES_LISTED = 5
_MEASURE_WORDS = {
    Aggregate.SUM: "total",
    Aggregate.AVERAGE: "average",
    Aggregate.MEDIAN: "median",
    Aggregate.MIN: "minimum",
    Aggregate.MAX: "maximum",
    Aggregate.COUNT: "count of",
    Aggregate.COUNT_DISTINCT: "number of different values of",
}


def answer(question: DataQuestion, table: Table) -> str:
    spec = question.spec
    measure = spec.measures[0]
    subject = _subject(measure)
    if len(spec.measures) > 1:  # the count of rows, by which empty periods were left out
        table = replace(table, columns=table.columns[:-1], rows=[row[:-1] for row in table.rows])
    filters = [each.after for each in changes(spec.model_copy(update={"filters": ()}), spec) if each.after]
    scope = f" where {' and '.join(filters)}" if filters else ""
    # Rows with no date or category are no answer to "which".
    rows = [
        row for row in table.rows if row[-1] is not None and (question.kind == "value" or row[0] is not None)
    ]
    if not rows:
        return f"There are no values{scope}, so I cannot give the {subject}."
    if table.truncated and spec.sort is None:
        return f"There are too many groups to compare by {subject}. Narrow the question."
    if question.kind == "value":
        amounts = [_amount(row, table, measure, unit_at=0 if spec.x else None) for row in rows]
        return f"The {subject}{scope} is {_joined(amounts)}."
    by_unit: dict[Cell, list[list[Cell]]] = {}
    for row in rows:
        by_unit.setdefault(row[1] if spec.series else None, []).append(row)
    return " ".join(_extreme(question, table, each, f"{subject}{scope}") for each in by_unit.values())


def _subject(measure: Measure) -> str:
    if measure.name or measure.formula or measure.calculation or measure.aggregate is None:
        return measure_name(measure)
    return f"{_MEASURE_WORDS[measure.aggregate]} {measure.column}" if measure.column else "number of rows"


def _extreme(question: DataQuestion, table: Table, rows: Sequence[list[Cell]], subject: str) -> str:
    spec = question.spec
    best = (max if question.kind == "highest" else min)(Decimal(str(row[-1])) for row in rows)
    tied = [row for row in rows if Decimal(str(row[-1])) == best]
    names = [_name(row[0], table, spec.time_grain) for row in tied[: _TIES_LISTED + 1]]
    if len(tied) > _TIES_LISTED + 1:
        at_least = "at least " if table.truncated and len(tied) == len(rows) else ""
        names[_TIES_LISTED:] = [f"{at_least}{len(tied) - _TIES_LISTED:,} more"]
    amount = _amount(tied[0], table, spec.measures[0], unit_at=1 if spec.series else None)
    return (
        f"{_joined(names)} {'has' if len(tied) == 1 else 'tie for'} the {question.kind} {subject}: {amount}."
    )


def _name(cell: Cell, table: Table, grain: TimeGrain | None) -> str:
    if grain is TimeGrain.MONTH:
        day = date.fromisoformat(str(cell))
        return f"{ENGLISH_MONTHS[day.month - 1]} {day.year}"
    label = category_label(cell, table.columns[0], grain, table.first_month)
    return f"Week of {label}" if grain is TimeGrain.WEEK else label


def _amount(row: Sequence[Cell], table: Table, measure: Measure, unit_at: int | None) -> str:
    amount = value_label(row[-1], table.columns[-1], format_of(measure))
    if unit_at is None:
        return amount
    return f"{amount} {row[unit_at] or f'with no {table.columns[unit_at].name}'}"


def _joined(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]
