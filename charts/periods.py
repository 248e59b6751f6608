"""Calendar arithmetic, and the span of time that a filter's value stands for."""

import re
from calendar import monthrange
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from .spec import FilterOperator, TimeGrain

_TICK = timedelta(microseconds=1)
_MONTHS = {TimeGrain.MONTH: 1, TimeGrain.QUARTER: 3, TimeGrain.YEAR: 12}
_LENGTHS = {
    TimeGrain.HOUR: timedelta(hours=1),
    TimeGrain.DAY: timedelta(days=1),
    TimeGrain.WEEK: timedelta(weeks=1),
}
_DATE = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?", re.ASCII)
_DATE_AND_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d.*", re.ASCII)


@dataclass(frozen=True, slots=True)
class Period:
    """From `start` up to, but without, `end`. Times without a zone are the team's wall time."""

    start: datetime
    end: datetime


class Calendar(NamedTuple):
    """A team's weeks and fiscal years."""

    first_weekday: int = 1  # from 1 for Monday to 7 for Sunday
    first_month: int = 1


ISO_CALENDAR = Calendar()


def start_of(moment: datetime, grain: TimeGrain, calendar: Calendar = ISO_CALENDAR) -> datetime:
    hour = moment.replace(minute=0, second=0, microsecond=0)
    if grain is TimeGrain.HOUR:
        return hour
    day = hour.replace(hour=0, fold=0)
    if grain in _MONTHS:
        return shifted(
            day.replace(day=1), -((day.month - calendar.first_month) % _MONTHS[grain]), TimeGrain.MONTH
        )
    if grain is TimeGrain.WEEK:
        return shifted(day, -((day.isoweekday() - calendar.first_weekday) % 7), TimeGrain.DAY)
    return day


def as_moment(value: date) -> datetime:
    return value if isinstance(value, datetime) else datetime.combine(value, time.min)


def period_key(value: date, grain: TimeGrain, calendar: Calendar) -> date:
    """The start of its period, as a source returns it: with a time only for an hour."""
    start = start_of(as_moment(value), grain, calendar)
    return start if grain is TimeGrain.HOUR else start.date()


def periods_between(first: date, last: date, grain: TimeGrain) -> int:
    """For the starts of two periods."""
    if grain in _LENGTHS:
        return (as_moment(last) - as_moment(first)) // _LENGTHS[grain]
    return ((last.year - first.year) * 12 + last.month - first.month) // _MONTHS[grain]


def shifted(moment: datetime, count: int, grain: TimeGrain) -> datetime:
    """`count` periods later, stopping at either end of the calendar."""
    try:
        if grain in _LENGTHS:
            return moment + count * _LENGTHS[grain]
        year, month = divmod(moment.year * 12 + moment.month - 1 + count * _MONTHS[grain], 12)
        return moment.replace(year, month + 1, min(moment.day, monthrange(year, month + 1)[1]))
    except (OverflowError, ValueError):
        return datetime.max if count > 0 else datetime.min


def named_period(text: str) -> Period:
    """A whole year, month or day, or one instant. Raises ValueError for anything but ISO 8601."""
    if match := _DATE.fullmatch(text):
        year, month, day = match.groups()
        start = datetime(int(year), int(month or 1), int(day or 1))
        grain = TimeGrain.DAY if day else TimeGrain.MONTH if month else TimeGrain.YEAR
        return Period(start, shifted(start, 1, grain))
    if not _DATE_AND_TIME.fullmatch(text):
        raise ValueError(text)
    instant = datetime.fromisoformat(text)
    return Period(instant, instant if instant.replace(tzinfo=None) == datetime.max else instant + _TICK)


def relative_period(
    operator: FilterOperator, count: int, grain: TimeGrain, now: datetime, calendar: Calendar
) -> Period:
    """`now` is in the team's zone. Hours are counted on the clock, longer periods on the calendar."""
    if grain is TimeGrain.HOUR:
        current = start_of(now, grain).astimezone(UTC)
        end = now.astimezone(UTC) + _TICK
        last = Period(shifted(end, -count, grain), end)
    else:
        today = start_of(now.replace(tzinfo=None), TimeGrain.DAY)
        current = start_of(today, grain, calendar)
        tomorrow = shifted(today, 1, TimeGrain.DAY)
        last = Period(shifted(tomorrow, -count, grain), tomorrow)
    if operator is FilterOperator.LAST:
        return last
    if operator is FilterOperator.CURRENT:
        return Period(current, shifted(current, 1, grain))
    return Period(shifted(current, -count, grain), current)


def filter_periods(operator: FilterOperator, named: Sequence[Period]) -> Sequence[Period]:
    """The periods that a filter lets through or, for NOT_IN, leaves out."""
    first = named[0]
    bounds = {
        FilterOperator.GT: (first.end, datetime.max),
        FilterOperator.GTE: (first.start, datetime.max),
        FilterOperator.LT: (datetime.min, first.start),
        FilterOperator.LTE: (datetime.min, first.end),
        FilterOperator.BETWEEN: (first.start, named[-1].end),
    }
    return [Period(*bounds[operator])] if operator in bounds else named
