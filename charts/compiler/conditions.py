"""Filters as SQL conditions."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Any
from zoneinfo import ZoneInfo

from sqlglot import exp

from chartside.charts.periods import Period
from chartside.charts.spec import FilterOperator
from chartside.core.decimals import EXACT
from chartside.sources.dialect import Dialect, Sql, stored
from chartside.sources.source import Column, ColumnType

from .query import Condition

_COMPARISONS = {
    FilterOperator.GT: (exp.GT, ROUND_FLOOR),
    FilterOperator.GTE: (exp.GTE, ROUND_CEILING),
    FilterOperator.LT: (exp.LT, ROUND_CEILING),
    FilterOperator.LTE: (exp.LTE, ROUND_FLOOR),
}


def condition_sql(dialect: Dialect, condition: Condition, time_zone: str) -> Sql:
    column, operator, operands = condition
    values: Sequence[Any] = operands
    if column.type in (ColumnType.DATE, ColumnType.DATETIME):
        sql = _in_periods(dialect, column, operator, values, ZoneInfo(time_zone))
        sql = exp.and_(sql, dialect.is_valid_date(column), copy=False)
    elif operator is FilterOperator.CONTAINS:
        sql = any_of([dialect.contains(dialect.value(column), part) for part in values])
    elif operator is FilterOperator.BETWEEN:
        sql = exp.and_(
            _compared(dialect, column, FilterOperator.GTE, values[0]),
            _compared(dialect, column, FilterOperator.LTE, values[1]),
        )
    elif operator in _COMPARISONS:
        sql = _compared(dialect, column, operator, values[0])
    else:
        sql = is_one_of(dialect, dialect.value(column), column, values)
        if column.type is ColumnType.TEXT and operator is FilterOperator.IN:
            sql = exp.and_(dialect.index_condition(column, values), sql, copy=False)
    if operator is FilterOperator.NOT_IN:
        # A missing value is not one of the values named, so it is kept.
        return exp.not_(exp.Coalesce(this=exp.paren(sql, copy=False), expressions=[exp.false()]), copy=False)
    return sql


def any_of(conditions: Sequence[Sql]) -> Sql:
    """A balanced tree, since a chain of a thousand ORs is too deep for most parsers."""
    if len(conditions) <= 1:
        return conditions[0] if conditions else exp.false()
    half = len(conditions) // 2
    return exp.or_(any_of(conditions[:half]), any_of(conditions[half:]), copy=False)


def is_one_of(dialect: Dialect, sql: Sql, column: Column, values: Sequence[Any]) -> Sql:
    """None among the values matches a missing one."""
    literals: list[Sql] = []
    for value in values:
        if isinstance(value, date):
            literals.append(dialect.moment(value))
        elif isinstance(value, str) and column.ignores_case:
            literals.append(dialect.lower(exp.Literal.string(value)))
        elif isinstance(value, bool | str):
            literals.append(exp.convert(value))
        elif value is not None and _nearest(Decimal(value), column, ROUND_FLOOR) == value:
            literals.append(dialect.number(Decimal(value), column))
    compared = dialect.lower(sql) if column.ignores_case else sql
    tests: list[Sql] = [exp.In(this=exp.paren(compared), expressions=literals)] if literals else []
    return any_of(tests + [exp.paren(sql).is_(exp.null())] * (None in values))


def _nearest(number: Decimal, column: Column, rounding: str) -> Decimal | None:
    """The next number that a fixed-point column can hold, or None if the number is beyond its range."""
    if column.precision is None or column.scale is None:
        return number
    rounded = number.quantize(Decimal(f"1e{-column.scale}"), rounding, EXACT)
    return rounded if rounded.copy_abs() < Decimal(f"1e{column.precision - column.scale}") else None


def _compared(dialect: Dialect, column: Column, operator: FilterOperator, number: Decimal) -> Sql:
    """The number is fitted to the column first: a database would overflow, or compare them as floats."""
    comparison, rounding = _COMPARISONS[operator]
    bound = _nearest(number, column, rounding)
    if bound is not None:
        return comparison(this=dialect.value(column), expression=dialect.number(bound, column))
    all_pass = (number < 0) == (operator in (FilterOperator.GT, FilterOperator.GTE))
    return _is_present(dialect.value(column)) if all_pass else exp.false()


def _is_present(sql: Sql) -> Sql:
    return exp.not_(exp.paren(sql).is_(exp.null()))


def _in_periods(
    dialect: Dialect, column: Column, operator: FilterOperator, periods: Sequence[Period], zone: ZoneInfo
) -> Sql:
    """Compares the stored column itself with fixed bounds, so that its indexes apply."""

    def before(moment: datetime) -> Sql:
        try:
            return stored(column.key) < dialect.moment(_bound(dialect, column, moment, zone))
        except OverflowError:  # beyond the calendar's first or last day
            return exp.false() if moment.year == datetime.min.year else _is_present(stored(column.key))

    def since(moment: datetime) -> Sql:
        try:
            return stored(column.key) >= dialect.moment(_bound(dialect, column, moment, zone))
        except OverflowError:
            return _is_present(stored(column.key)) if moment.year == datetime.min.year else exp.false()

    first = periods[0]
    match operator:
        case FilterOperator.GT:
            return since(first.end)
        case FilterOperator.GTE:
            return since(first.start)
        case FilterOperator.LT:
            return before(first.start)
        case FilterOperator.LTE:
            return before(first.end)
        case FilterOperator.BETWEEN:
            periods = [Period(first.start, periods[1].end)]
    return any_of([exp.and_(since(each.start), before(each.end), copy=False) for each in periods])


def _bound(dialect: Dialect, column: Column, moment: datetime, zone: ZoneInfo) -> date:
    """The moment in the column's own type."""
    if dialect.is_instant(column):
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    wall = moment.astimezone(zone).replace(tzinfo=None) if moment.tzinfo else moment
    if column.type is ColumnType.DATETIME:
        return wall
    # A date stands for its midnight, so a later time of that day is first reached by the next date.
    return wall.date() + timedelta(days=wall.time() != time.min)
