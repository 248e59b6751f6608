"""The stretches of time that a chart's filters let through."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from zoneinfo import ZoneInfo

from chartside.charts.compiler.query import Condition
from chartside.charts.periods import Period, as_moment, filter_periods, shifted
from chartside.charts.spec import FilterOperator, TimeGrain
from chartside.sources.source import Column

ALWAYS = Period(datetime.min, datetime.max)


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
