"""Finds the periods that a chart covers only in part, whose totals look smaller than they are."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from chartside.charts.compiler.query import Condition, Function, Value
from chartside.charts.periods import Period, as_moment, periods_between, shifted, start_of
from chartside.charts.spec import TimeGrain
from chartside.core.errors import Failure
from chartside.sources.source import Column, Note

from .frames import Evaluator
from .spans import ALWAYS, allowed_spans, covers

# In days. A period's first or last rows may fall after a weekend or a holiday, and it is whole all the same.
_SLACK = {TimeGrain.WEEK: 2, TimeGrain.MONTH: 3, TimeGrain.QUARTER: 5, TimeGrain.YEAR: 5}


async def partial_periods(
    evaluator: Evaluator, column: Column, grain: TimeGrain, xs: Sequence[date | None], now: datetime
) -> list[date]:
    """Those that a filter cuts through, or in which the data starts or ends."""
    periods, base = sorted(x for x in xs if x is not None), evaluator.base
    if not periods:
        return []
    spans = allowed_spans(base.conditions, column, base.time_zone)
    partial = {each for each in periods if not covers(spans, each, grain)}
    with suppress(Failure):  # the chart is worth having without this
        wall_now = now.astimezone(ZoneInfo(base.time_zone)).replace(tzinfo=None)
        edges = {periods[0], periods[-1]} - partial
        # First under the filters on this column, which is quick. Rows beyond them may show that the data goes on.
        on_column = tuple(each for each in base.conditions if each.column == column)
        for conditions in dict.fromkeys([on_column, ()]):
            if edges:
                covered = await _data_span(evaluator, column, grain, conditions, wall_now)
                edges = {each for each in edges if not covers([covered], each, grain)}
        partial |= edges
    return sorted(partial)


async def _data_span(
    evaluator: Evaluator, column: Column, grain: TimeGrain, conditions: tuple[Condition, ...], now: datetime
) -> Period:
    """The time that the data covers. A row for each month, dated its first or last day, covers its month."""
    base = evaluator.base
    first, last = await evaluator.extent(column, conditions)
    if not (first and last):
        return ALWAYS
    start, end = as_moment(first), as_moment(last)
    for unit in (TimeGrain.YEAR, TimeGrain.QUARTER, TimeGrain.MONTH):
        for days in (0, 1):  # dated the first day, or the last
            edges = [shifted(each, days, TimeGrain.DAY) for each in (start, end)]
            if all(start_of(each, unit, base.calendar) == each for each in edges):
                # Daily rows may also happen to start and end on a first day.
                dates = base._replace(values=(Value(Function.COUNT_DISTINCT, column),), conditions=conditions)
                [(count,)] = (await evaluator.read(dates)).rows
                if count <= periods_between(edges[0], edges[1], unit) + 1:
                    last_start = start_of(end, unit, base.calendar)
                    return Period(start_of(start, unit, base.calendar), shifted(last_start, 1, unit))
    if grain not in _SLACK:  # a day's or an hour's rows say nothing about its edges
        return Period(datetime.min, now if end <= now else datetime.max)
    start = shifted(start_of(start, TimeGrain.DAY), -_SLACK[grain], TimeGrain.DAY)
    covered = shifted(start_of(end, TimeGrain.DAY), 1 + _SLACK[grain], TimeGrain.DAY)
    return Period(start, min(covered, now + timedelta(microseconds=1)) if end <= now else covered)


def partial_note(periods: Sequence[date], grain: str) -> Note:
    starts = [each.isoformat() for each in periods]
    listed = " and ".join(starts) if len(starts) <= 2 else f"{starts[0]} and {len(starts) - 1} more"
    noun = f"{grain.lower()} that starts" if len(starts) == 1 else f"{grain.lower()}s that start"
    message = f"The data covers only part of the {noun} on {listed}."
    return Note("partial_period", message, {"periods": starts[:20], "grain": grain})
