"""Computes a chart's table: asks the source for groups, then checks, sorts and limits them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import accumulate
from typing import Any
from zoneinfo import ZoneInfo

from chartside.charts import filters
from chartside.charts.compiler.query import Condition, Function, Key, Order, Query, UnitBound, Value, XValues
from chartside.charts.shape import DATES, sort_order
from chartside.charts.spec import ChartSort, ChartSpec, Filter, TimeGrain
from chartside.sources.source import Column, ColumnType, Source, Table

from .groups import GroupReader, Groups
from .measures import PlannedMeasure, plan_measure, total_measure, values_of
from .ordering import ranks
from .tables import table_of
from .units import check_units, refuse_mixed

MAX_ROWS = 10_000

# For a top N the source returns this many groups. The spare ones absorb its rounding when it sorts by an average,
# and they let a change of N reuse the result.
_TOP_GROUPS = 128
_MAX_TOP_LIMIT = 100
_ROW_COUNT = Value(Function.COUNT)


def read_conditions(
    rules: Sequence[Filter], columns: Sequence[Column], time_zone: str, now: datetime
) -> tuple[Condition, ...]:
    by_name = {column.name: column for column in columns}

    def operands(rule: Filter, column: Column) -> Sequence[Any]:
        if column.type in DATES:
            return filters.periods(rule, column, now.astimezone(ZoneInfo(time_zone)))
        if column.type is ColumnType.NUMBER:
            return filters.numbers(rule)
        return filters.booleans(rule) if column.type is ColumnType.BOOLEAN else rule.values

    return tuple(
        Condition(by_name[rule.column], rule.operator, tuple(operands(rule, by_name[rule.column])))
        for rule in rules
    )


class ChartComputation:
    """For a valid spec without the settings that its type ignores."""

    def __init__(
        self,
        reader: GroupReader,
        source: Source,
        spec: ChartSpec,
        conditions: tuple[Condition, ...],
        time_zone: str,
    ) -> None:
        self._reader, self._source, self._spec = reader, source, spec
        self._columns = {column.name: column for column in source.relation.columns}
        self._keys = tuple(
            Key(self._columns[name], grain)
            for name, grain in ((spec.x, spec.time_grain), (spec.series, None))
            if name is not None
        )
        self._measures = [plan_measure(measure, self._columns) for measure in spec.measures]
        sort = sort_order(spec, self._keys[0].column if self._keys else None)
        self._by_value = sort in (ChartSort.VALUE_ASCENDING, ChartSort.VALUE_DESCENDING)
        self._descending = sort in (ChartSort.X_DESCENDING, ChartSort.VALUE_DESCENDING)
        self._base = Query((), (), time_zone, MAX_ROWS + 1, conditions)

    async def table(self) -> Table:
        """Its columns are x, the series if there is one, and the measures."""
        if len(self._keys) == 2:
            groups, kept = await self._with_series()
        else:
            groups, kept = await self._ranked(self._keys, self._measures)
        check_units(self._spec, self._measures, groups)
        columns = [replace(key.column, type=_key_type(key)) for key in self._keys]
        values = [[row[place] for row in groups.rows] for place in range(len(self._keys))]
        values += [measure.cells(groups) for measure in self._measures]
        shown = [[cells[place] for place in kept[:MAX_ROWS]] for cells in values]
        columns += [measure.column for measure in self._measures]
        return table_of(columns, shown, len(kept) > MAX_ROWS, groups)

    def _query(self, keys: tuple[Key, ...], measures: Sequence[PlannedMeasure]) -> Query:
        values: list[Value | UnitBound] = []
        for measure in measures:
            values += measure.values
            values += measure.unit_bounds
        return self._base._replace(keys=keys, values=tuple(dict.fromkeys(values)) or (_ROW_COUNT,))

    async def _read(self, query: Query) -> Groups:
        return _with_one_spelling(await self._reader.read(self._source, query))

    async def _ranked(
        self, keys: tuple[Key, ...], measures: Sequence[PlannedMeasure], *extra: Value
    ) -> tuple[Groups, list[int]]:
        """For at most one key: the groups, and the places of those that the chart shows, in its order."""
        query = self._query(keys, measures)
        query = query._replace(
            values=tuple(dict.fromkeys((*query.values, *extra))),
            order=Order(measures[0].values if self._by_value else (), self._descending),
        )
        limit = self._spec.limit
        sorted_column = measures[0].column if self._by_value else keys[0].column if keys else None
        # No database sorts text as people do, and a check of units needs every group.
        source_can_rank = (sorted_column is None or sorted_column.type is not ColumnType.TEXT) and not any(
            measure.unit_bounds for measure in measures
        )
        if limit is not None and limit <= _MAX_TOP_LIMIT and source_can_rank:
            query = query._replace(limit=_TOP_GROUPS)
        groups = await self._read(query)
        kept = list(range(len(groups.rows)))
        if keys:
            # Ties between values must fall as they did in the source, which may have chosen the groups.
            xs = [row[0] for row in groups.rows]
            _sort(
                kept,
                xs,
                ranks(xs, keys[0].column, self._descending and not self._by_value, plain=self._by_value),
            )
        if self._by_value:
            cells = measures[0].cells(groups)
            _sort(kept, cells, ranks(cells, measures[0].column, self._descending))
        return groups, kept[:limit]

    async def _with_series(self) -> tuple[Groups, list[int]]:
        x, series = (key.column for key in self._keys)
        query = self._query(self._keys, self._measures)
        if self._spec.limit is None:
            groups = await self._read(
                query._replace(order=Order((), self._descending and not self._by_value))
            )
            # Read second, since it can often be added up from the first.
            xs = await self._ranked_xs() if self._by_value else None
        else:
            xs = await self._ranked_xs()
            groups = await self._read(query._replace(only=XValues(tuple(xs))))
        if xs is not None and not groups.complete:
            xs = await self._xs_that_fit(query.grouped)
            groups = await self._read(query._replace(only=XValues(tuple(xs))))

        kept = list(range(len(groups.rows)))
        of_series, of_x = [row[1] for row in groups.rows], [row[0] for row in groups.rows]
        _sort(kept, of_series, ranks(of_series, series))
        if xs is None:
            _sort(kept, of_x, ranks(of_x, x, self._descending))
        else:
            same = _identity(x)
            places = {same(value): place for place, value in enumerate(xs)}
            # A live table may have gained an x value between the two queries.
            kept.sort(key=lambda place: places.get(same(of_x[place]), len(places)))
        return groups, kept

    async def _ranked_totals(self, *extra: Value) -> tuple[Groups, list[int]]:
        """The x values in order, each with the first measure over all of its rows if that is what sorts them."""
        total = plan_measure(total_measure(self._spec.measures[0], self._columns), self._columns)
        measures = [total] if self._by_value else []
        groups, kept = await self._ranked(self._keys[:1], measures, *extra)
        refuse_mixed(groups, measures, 1, "Ranking by total", "Sort by x, or filter by")
        return groups, kept

    async def _ranked_xs(self) -> list[Any]:
        groups, kept = await self._ranked_totals()
        return [groups.rows[place][0] for place in kept]

    async def _xs_that_fit(self, grouped: bool) -> list[Any]:
        """The first x values, up to the one whose rows no longer fit into a table."""
        series = self._keys[1].column
        counts = (_ROW_COUNT, Value(Function.COUNT, series), Value(Function.COUNT_DISTINCT, series))
        groups, kept = await self._ranked_totals(*counts)
        sizes = [
            distinct + (present < rows) if grouped else rows
            for rows, present, distinct in zip(*(values_of(groups, count) for count in counts), strict=True)
        ]
        fitting = sum(total <= MAX_ROWS for total in accumulate(sizes[place] for place in kept))
        return [groups.rows[place][0] for place in kept[: fitting + 1]]


def _sort(places: list[int], cells: Sequence[Any], rank: dict[Any, int]) -> None:
    places.sort(key=lambda place: rank[cells[place]])


def _key_type(key: Key) -> ColumnType:
    return key.column.type if key.grain in (None, TimeGrain.HOUR) else ColumnType.DATE


def _identity(column: Column) -> Callable[[Any], Any]:
    return (lambda text: text and text.lower()) if column.ignores_case else lambda value: value


def _with_one_spelling(groups: Groups) -> Groups:
    """A database that ignores case may spell one series differently in each group."""
    rows = groups.rows
    for place, key in enumerate(groups.query.keys):
        if key.column.ignores_case:
            texts = sorted({row[place] for row in rows} - {None}, reverse=True)
            first = {text.lower(): text for text in texts}
            rows = [
                (*row[:place], row[place] and first[row[place].lower()], *row[place + 1 :]) for row in rows
            ]
    return replace(groups, rows=rows)
