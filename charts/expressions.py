"""The SQL for one source's columns and filters. Names are quoted, and values are parameters."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from chartside.sources.source import Column, ColumnType, Source

from . import filters
from .periods import Period
from .shape import DATES
from .spec import Filter, FilterOperator, TimeGrain

# Chartside stores only finite numbers, so its own `numeric` skips a check that can double a sum's cost.
REMOTE_NUMERIC = "pg_catalog.numeric"

_INTEGERS = frozenset({"int2", "int4", "int8", "smallint", "integer", "bigint"})
_INSTANTS = frozenset({"timestamptz", "timestamp with time zone"})
_SIGNS = {FilterOperator.GT: ">", FilterOperator.GTE: ">=", FilterOperator.LT: "<", FilterOperator.LTE: "<="}
# PostgreSQL reads these four names as abbreviations, which have no summer time.
_ZONE_NAMES = {
    "CET": "Europe/Brussels",
    "MET": "Europe/Brussels",
    "EET": "Europe/Athens",
    "WET": "Europe/Lisbon",
}


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class Expressions:
    """Collects the parameters of one statement while its pieces are written."""

    def __init__(self, source: Source, time_zone: str = "UTC") -> None:
        self.source = source
        self.time_zone = _ZONE_NAMES.get(time_zone, time_zone)
        self.parameters: list[Any] = []

    def bind(self, value: object, sql_type: str) -> str:
        self.parameters.append(value)
        return f"${len(self.parameters)}::{sql_type}"

    def rows(self, conditions: Sequence[str] = ()) -> str:
        """The only FROM clause over the source, so that no statement can leave out its scope."""
        if self.source.scope is not None:
            key, value = self.source.scope
            conditions = [f"t.{quoted(key)} = {self.bind(value, 'text')}", *conditions]
        where = " WHERE " + " AND ".join(f"({each})" for each in conditions) if conditions else ""
        return f"FROM {quoted(self.source.schema)}.{quoted(self.source.relation)} AS t{where}"

    def value(self, column: Column) -> str:
        """A column as its chart type, where NaN and infinity are missing values."""
        stored = f"t.{quoted(column.key)}"
        if column.type is ColumnType.TEXT:
            return f"{stored}::text"
        if column.type in DATES:
            return f"CASE WHEN isfinite({stored}) THEN {stored} END"
        if column.type is ColumnType.BOOLEAN or column.sql_type in (*_INTEGERS, "numeric"):
            return stored
        if column.sql_type == "money":
            return f"{stored}::numeric"
        # A direct cast would round a real to six digits.
        exact = f"{stored}::text::numeric" if column.sql_type in ("float4", "real") else f"{stored}::numeric"
        return f"CASE WHEN {stored} > '-Infinity' AND {stored} < 'Infinity' THEN {exact} END"

    def text(self, column: Column) -> str:
        """Without the column's own collation, which may know no case beyond ASCII or clash with another's."""
        return f'{self.value(column)}::text COLLATE "default"'

    def wall_time(self, sql: str, column: Column) -> str:
        if column.sql_type not in _INSTANTS:
            return sql
        return f"({sql} AT TIME ZONE {self.bind(self.time_zone, 'text')})"

    def shown(self, column: Column, grain: TimeGrain | None = None) -> str:
        sql = self.wall_time(self.value(column), column)
        if grain is None:
            return sql
        if grain is TimeGrain.DAY:
            return f"({sql})::date"
        start = f"date_trunc('{grain.lower()}', ({sql})::timestamp)"
        return start if grain is TimeGrain.HOUR else f"{start}::date"

    def condition(self, rule: Filter, column: Column, now: datetime) -> str:
        is_date = column.type in DATES
        sql = self._date_condition(rule, column, now) if is_date else self._value_condition(rule, column)
        # A missing value is not one of the values named, so NOT_IN keeps it.
        return f"({sql}) IS NOT TRUE" if rule.operator is FilterOperator.NOT_IN else sql

    def _value_condition(self, rule: Filter, column: Column) -> str:
        value = self.value(column)
        if rule.operator is FilterOperator.CONTAINS:
            parts = (self.bind(text, "text") for text in rule.values)
            return " OR ".join(f"strpos(lower({self.text(column)}), lower({part})) > 0" for part in parts)
        values, sql_type = _typed_values(rule, column)
        if rule.operator is FilterOperator.BETWEEN:
            return f"{value} BETWEEN {self.bind(values[0], sql_type)} AND {self.bind(values[1], sql_type)}"
        if rule.operator in _SIGNS:
            return f"{value} {_SIGNS[rule.operator]} {self.bind(values[0], sql_type)}"
        return f"{value} = ANY({self.bind(values, sql_type + '[]')})"

    def _date_condition(self, rule: Filter, column: Column, now: datetime) -> str:
        """Compares the stored column itself with fixed bounds, so that its indexes apply."""
        stored = f"t.{quoted(column.key)}"
        periods = filters.periods(rule, column, now.astimezone(ZoneInfo(self.time_zone)))
        first = periods[0]
        match rule.operator:
            case FilterOperator.GT:
                return f"{stored} >= {self._bound(first.end, column)}"
            case FilterOperator.GTE:
                return f"{stored} >= {self._bound(first.start, column)}"
            case FilterOperator.LT:
                return f"{stored} < {self._bound(first.start, column)}"
            case FilterOperator.LTE:
                return f"{stored} < {self._bound(first.end, column)}"
            case FilterOperator.BETWEEN:
                periods = [Period(first.start, periods[1].end)]
        return " OR ".join(
            f"{stored} >= {self._bound(each.start, column)} AND {stored} < {self._bound(each.end, column)}"
            for each in periods
        )

    def _bound(self, moment: datetime, column: Column) -> str:
        zone = ZoneInfo(self.time_zone)
        try:
            if column.sql_type in _INSTANTS:
                instant = moment if moment.tzinfo else moment.replace(tzinfo=zone)
                return self.bind(instant.astimezone(UTC), "timestamptz")
            wall = moment.astimezone(zone).replace(tzinfo=None) if moment.tzinfo else moment
            return self.bind(wall, "timestamp")
        except OverflowError:
            return "'-infinity'" if moment.year == datetime.min.year else "'infinity'"


def _typed_values(rule: Filter, column: Column) -> tuple[Sequence[object], str]:
    if column.type is ColumnType.TEXT:
        return list(rule.values), "text"
    if column.type is ColumnType.BOOLEAN:
        return filters.booleans(rule), "boolean"
    numbers = filters.numbers(rule)
    if column.sql_type in _INTEGERS and all(abs(each) < 2**63 and each == int(each) for each in numbers):
        return [int(each) for each in numbers], "bigint"  # keeps the column's indexes usable
    return numbers, "numeric"
