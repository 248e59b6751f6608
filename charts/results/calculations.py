"""Running totals, moving averages and changes along one series.

On an axis of dates or numbers they count steps of the axis, whether or not those have rows.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from decimal import Decimal
from functools import reduce
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Protocol

from chartside.charts.periods import Calendar, as_moment, period_key, periods_between, shifted
from chartside.charts.shape import length_of
from chartside.charts.spec import Calculation, CalculationKind, TimeGrain
from chartside.core.decimals import EXACT, Number, divide


class Axis(Protocol):
    def back(self, x: Any, steps: int, unit: TimeGrain | None) -> Any: ...

    def steps(self, first: Any, last: Any) -> int: ...

    def restart(self, x: Any, every: TimeGrain) -> Any: ...


class TimeAxis(NamedTuple):
    grain: TimeGrain | None  # None only for a running total
    calendar: Calendar
    zone: tzinfo = UTC  # for hours of moments in time: the team's, whose clocks may skip or repeat one

    def back(self, x: date, steps: int, unit: TimeGrain | None) -> date:
        grain = self.grain or TimeGrain.DAY
        if grain is TimeGrain.HOUR and unit in (None, grain):
            with suppress(OverflowError):
                earlier = (self._in_utc(x) - timedelta(hours=steps)).astimezone(self.zone)
                return period_key(earlier.replace(tzinfo=None), grain, self.calendar)
        if grain is TimeGrain.WEEK and unit in (TimeGrain.QUARTER, TimeGrain.YEAR):
            steps, unit = steps * (52 if unit is TimeGrain.YEAR else 13), None
        return period_key(shifted(as_moment(x), -steps, unit or grain), grain, self.calendar)

    def steps(self, first: date, last: date) -> int:
        if self.grain is TimeGrain.HOUR:
            with suppress(OverflowError):
                first, last = self._in_utc(first), self._in_utc(last)
        return periods_between(first, last, self.grain or TimeGrain.DAY)

    def exists(self, x: date) -> bool:
        """False for the hour that the clocks skip in spring."""
        return self.grain is not TimeGrain.HOUR or self.back(x, 0, None) == x

    def _in_utc(self, x: date) -> datetime:
        return as_moment(x).replace(tzinfo=self.zone).astimezone(UTC)

    def restart(self, x: date, every: TimeGrain) -> date:
        start = as_moment(period_key(x, every, self.calendar))
        return start if isinstance(x, datetime) else start.date()


class NumberAxis(NamedTuple):
    """Also for text, whose values are numbered in the chart's order."""

    step: Number = 1

    def back(self, x: Number, steps: int, unit: TimeGrain | None) -> Number:
        return EXACT.subtract(x, EXACT.multiply(steps, self.step))

    def steps(self, first: Number, last: Number) -> int:
        return int(EXACT.divide_int(EXACT.subtract(last, first), self.step))

    def restart(self, x: Number, every: TimeGrain) -> Number:
        return Decimal("-Infinity")


def common_step(values: Sequence[Number]) -> Number:
    """The longest step that reaches all of them: 1 for years, and 10 for ages in tens."""

    def divisor(one: Number, other: Number) -> Number:
        while other:
            one, other = other, EXACT.remainder(one, other)
        return one

    gaps: list[Number] = [EXACT.subtract(later, earlier) for earlier, later in pairwise(sorted(set(values)))]
    return reduce(divisor, gaps) if gaps else 1


def earliest_needed(how: Calculation, axis: Axis, x: Any) -> Any:
    """How far back the calculation looks from x."""
    if how.kind is CalculationKind.RUNNING_TOTAL:
        return axis.restart(x, how.restart_every) if how.restart_every else x
    return axis.back(x, length_of(how), how.unit)


def calculator(
    how: Calculation, axis: Axis, values: Mapping[Any, Number | None], first: Any, when_empty: int | None
) -> Callable[[Any], Number | None]:
    """`values` are one series' by x. The data starts at `first`, and a later x with no rows is `when_empty`."""
    xs = sorted(values)
    sums: list[Number] = list(accumulate((values[x] or 0 for x in xs), EXACT.add, initial=Decimal(0)))
    present = list(accumulate((values[x] is not None for x in xs), initial=0))

    def at(x: Any) -> Number | None:
        return values.get(x, when_empty if x >= first else None)

    def running_total(x: Any) -> Number | None:
        start = bisect_left(xs, axis.restart(x, how.restart_every)) if how.restart_every else 0
        end = bisect_right(xs, x)
        return EXACT.subtract(sums[end], sums[start]) if present[end] > present[start] else at(x)

    def moving_average(x: Any) -> Number | None:
        before = axis.back(x, length_of(how), how.unit)
        if axis.steps(before, first) > 1:
            return None  # the window reaches back before the data
        start, end = bisect_right(xs, before), bisect_right(xs, x)
        count = present[end] - present[start]
        if when_empty is not None:
            count += axis.steps(before, x) - (end - start)
        return divide(EXACT.subtract(sums[end], sums[start]), count) if count else None

    def change(x: Any) -> Number | None:
        now, then = at(x), at(axis.back(x, length_of(how), how.unit))
        if now is None or then is None:
            return None
        difference = EXACT.subtract(now, then)
        return difference if how.kind is CalculationKind.DIFFERENCE else ratio(difference, EXACT.abs(then))

    by_kind = {CalculationKind.RUNNING_TOTAL: running_total, CalculationKind.MOVING_AVERAGE: moving_average}
    return by_kind.get(how.kind, change)


def ratio(part: Number | None, whole: Number | None) -> Number | None:
    return divide(part, whole) if part is not None and whole else None
