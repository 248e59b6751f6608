"""The stretches of time that a chart's filters let through, and the periods that they cover only in part."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from chartside.charts.compiler.query import Condition
from chartside.charts.periods import Calendar, Period, as_moment, filter_periods, shifted, start_of
from chartside.charts.spec import FilterOperator, TimeGrain
from chartside.sources.source import Column

ALWAYS = Period(datetime.min, datetime.max)

# A period's first or last rows may fall after a weekend or a holiday, and it is whole all the same.
_SLACK = {TimeGrain.WEEK: 2, TimeGrain.MONTH: 3, TimeGrain.QUARTER: 5, TimeGrain.YEAR: 5}


def allowed_spans(conditions: Iterable[Condition], column: Column, time_zone: str) -> list[Period]:
    """In the team's wall time, and in order."""
    zone, spans = ZoneInfo(time_zone), [ALWAYS]

    def wall(moment: datetime) -> datetime:
        try:
            return moment.astimezone(zone).replace(tzinfo=None) if moment.tzinfo else moment
        except OverflowError:
            return moment.replace(tzinfo=None)

    for condition in conditions:
        operands = [each for each in condition.operands if isinstance(each, Period)]
        if condition.column == column and operands:
            named = _merged(
                Period(wall(p.start), wall(p.end)) for p in filter_periods(condition.operator, operands)
            )
            spans = _shared(spans, _outside(named) if condition.operator is FilterOperator.NOT_IN else named)
    return spans


def _merged(periods: Iterable[Period]) -> list[Period]:
    merged: list[Period] = []
    for period in sorted(periods, key=lambda each: each.start):
        if merged and period.start <= merged[-1].end:
            merged[-1] = Period(merged[-1].start, max(merged[-1].end, period.end))
        else:
            merged.append(period)
    return merged


def _outside(periods: Sequence[Period]) -> list[Period]:
    edges = [datetime.min, *(edge for each in periods for edge in (each.start, each.end)), datetime.max]
    return [Period(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]


def _shared(some: Sequence[Period], others: Sequence[Period]) -> list[Period]:
    overlaps = (Period(max(a.start, b.start), min(a.end, b.end)) for a in some for b in others)
    return [each for each in overlaps if each.start < each.end]


def _span_of(start: date, grain: TimeGrain) -> Period:
    return Period(as_moment(start), shifted(as_moment(start), 1, grain))


def _first_ending_after(spans: Sequence[Period], moment: datetime) -> Period | None:
    place = bisect_right(spans, moment, key=lambda each: each.end)
    return spans[place] if place < len(spans) else None


def touches(spans: Sequence[Period], start: date, grain: TimeGrain) -> bool:
    period = _span_of(start, grain)
    span = _first_ending_after(spans, period.start)
    return span is not None and span.start < period.end


def covers(spans: Sequence[Period], start: date, grain: TimeGrain) -> bool:
    period = _span_of(start, grain)
    span = _first_ending_after(spans, period.start)
    return span is not None and span.start <= period.start and period.end <= span.end


def data_span(first: date, last: date, grain: TimeGrain, calendar: Calendar, now: datetime) -> Period:
    """What data from `first` to `last` covers. A row for each month, dated its first or last day, covers its month."""
    start, end = as_moment(first), as_moment(last)
    for unit in (TimeGrain.YEAR, TimeGrain.QUARTER, TimeGrain.MONTH):
        for days in (0, 1):
            edges = [shifted(each, days, TimeGrain.DAY) for each in (start, end)]
            if all(start_of(each, unit, calendar) == each for each in edges):
                return Period(
                    start_of(start, unit, calendar), shifted(start_of(end, unit, calendar), 1, unit)
                )
    if grain not in _SLACK:  # a day's or an hour's rows say nothing about its edges
        return Period(datetime.min, now if end <= now else datetime.max)
    start = shifted(start_of(start, TimeGrain.DAY), -_SLACK[grain], TimeGrain.DAY)
    covered = shifted(start_of(end, TimeGrain.DAY), 1 + _SLACK[grain], TimeGrain.DAY)
    return Period(start, min(covered, now + timedelta(microseconds=1)) if end <= now else covered)
