"""Compiles a valid spec into one SELECT.

Each step reads the one before: the source's rows, their groups, the order of x values, the limit.
Columns are called x, series and m0, m1… until the result names them for people.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from chartside.sources.source import Column, ColumnType, Source

from .expressions import Expressions, quoted
from .shape import ADDITIVE, BARS, COUNTS, PIES, effective, measure_name, sort_order, stacking
from .spec import Aggregate, ChartSort, ChartSpec, Measure, Stacking, TimeGrain

_AGGREGATES = {
    Aggregate.SUM: "sum({0})",
    Aggregate.AVERAGE: "trim_scale(avg({0}))",
    # percentile_cont would round to a float. These two find both middle values, from one sort.
    Aggregate.MEDIAN: (
        "trim_scale(0.5 * (percentile_disc(0.5) WITHIN GROUP (ORDER BY {0})::numeric"
        " + percentile_disc(0.500000000001) WITHIN GROUP (ORDER BY {0})))"
    ),
    Aggregate.MIN: "min({0})",
    Aggregate.MAX: "max({0})",
    Aggregate.COUNT: "count({0})",
    Aggregate.COUNT_DISTINCT: "count(DISTINCT {0})",
}


@dataclass(frozen=True, slots=True)
class Statement:
    sql: str
    parameters: list[Any]
    columns: tuple[Column, ...]
    refusals: tuple[str, ...]  # one for each boolean after the columns: why the result is wrong if true


def compile_chart(
    source: Source, spec: ChartSpec, time_zone: str, now: datetime, most_rows: int
) -> Statement:
    return _Compiler(source, effective(spec), time_zone).statement(now, most_rows)


class _Compiler:
    def __init__(self, source: Source, spec: ChartSpec, time_zone: str) -> None:
        self.spec = spec
        self.sql = Expressions(source, time_zone)
        self.columns = {column.name: column for column in source.columns}
        named = {"x": spec.x, "series": spec.series}
        self.keys = {alias: self.columns[name] for alias, name in named.items() if name is not None}
        self.measures = {f"m{index}": self._result_column(each) for index, each in enumerate(spec.measures)}
        self.units = {alias: each.unit_column for alias, each in self.measures.items() if each.unit_column}
        self.grouped = spec.measures[0].aggregate is not None
        self.sort = sort_order(spec, self.keys.get("x"))
        self.by_value = self.sort in (ChartSort.VALUE_ASCENDING, ChartSort.VALUE_DESCENDING)
        self.ranks_totals = self.by_value and "series" in self.keys
        # The total of an average, say, is not the sum of its parts, so it is taken from the rows.
        self.needs_subtotals = self.ranks_totals and spec.measures[0].aggregate not in ADDITIVE

    def statement(self, now: datetime, most_rows: int) -> Statement:
        query = self._rows(now)
        if self.grouped:
            query = self._groups(query)
        if self.ranks_totals:
            query = self._with_totals(query)
        checks = self._unit_checks()
        if checks:
            # Checked before the limit, since a wrong total may be the reason that a row is left out.
            each = ", ".join(f"{sql} AS mixed{index}" for index, (sql, _) in enumerate(checks))
            some = ", ".join(
                f"bool_or(mixed{index}) OVER () AS refused{index}" for index in range(len(checks))
            )
            query = f"SELECT *, {some} FROM (SELECT *, {each} FROM ({query}) AS q) AS q"

        order, where = self._x_order(), ""
        if self.spec.limit is not None and "series" in self.keys:
            query = f"SELECT *, dense_rank() OVER (ORDER BY {', '.join(order)}) AS place FROM ({query}) AS q"
            where = f" WHERE place <= {self.spec.limit:d}"
        elif self.spec.limit is not None:
            most_rows = min(most_rows, self.spec.limit)
        if "series" in self.keys:
            order.append("series")
        if not self.grouped:
            order += ["position"] if self.sql.source.order_key else self.measures
        outputs = [*self.keys, *self.measures, *(f"refused{index}" for index in range(len(checks)))]
        order_by = f" ORDER BY {', '.join(order)}" if order else ""
        return Statement(
            f"SELECT {', '.join(outputs)} FROM ({query}) AS q{where}{order_by} LIMIT {most_rows:d}",
            self.sql.parameters,
            self._result_columns(),
            tuple(message for _, message in checks),
        )

    def _rows(self, now: datetime) -> str:
        outputs = [
            f"{self.sql.shown(column, self.spec.time_grain if alias == 'x' else None)} AS {alias}"
            for alias, column in self.keys.items()
        ]
        for alias, measure in zip(self.measures, self.spec.measures, strict=True):
            if measure.column is None:
                continue
            column = self.columns[measure.column]
            value = self.sql.value(column) if self.grouped else self.sql.shown(column)
            outputs.append(f"{value} AS {alias}")
            if alias in self.units:
                # An amount with no unit might be in any, so it has a unit of its own.
                unit = f"coalesce({self.sql.text(self.columns[self.units[alias]])}, '')"
                unit = f"CASE WHEN {value} IS NOT NULL THEN {unit} END"
                outputs += [f"{unit} AS {alias}_first_unit", f"{unit} AS {alias}_last_unit"]
        if not self.grouped and self.sql.source.order_key:
            outputs.append(f"t.{quoted(self.sql.source.order_key)} AS position")
        conditions = [self.sql.condition(rule, self.columns[rule.column], now) for rule in self.spec.filters]
        return f"SELECT {', '.join(outputs)} {self.sql.rows(conditions)}"

    def _groups(self, rows: str) -> str:
        outputs = list(self.keys)
        for alias, measure in zip(self.measures, self.spec.measures, strict=True):
            assert measure.aggregate is not None
            value = _AGGREGATES[measure.aggregate].format("*" if measure.column is None else alias)
            if measure.column is not None and measure.aggregate not in COUNTS:
                value = self.sql.wall_time(value, self.columns[measure.column])
            outputs.append(f"{value} AS {alias}")
        for alias in self.units:
            outputs.append(f"min({alias}_first_unit) AS {alias}_first_unit")
            outputs.append(f"max({alias}_last_unit) AS {alias}_last_unit")
        groups = ", ".join(self.keys) or "()"
        if self.needs_subtotals:
            outputs.append("grouping(series) = 1 AS subtotal")
            groups = "x, ROLLUP (series)"
        return f"SELECT {', '.join(outputs)} FROM ({rows}) AS q GROUP BY {groups}"

    def _with_totals(self, query: str) -> str:
        """Adds the first measure over all of an x value's rows, by which x values are ranked."""
        if self.needs_subtotals:
            total = "max(m0) FILTER (WHERE subtotal) OVER (PARTITION BY x)"
            return f"SELECT * FROM (SELECT *, {total} AS total FROM ({query}) AS q) AS q WHERE NOT subtotal"
        if self.measures["m0"].type is not ColumnType.NUMBER:
            return f"SELECT *, max(m0::text) OVER (PARTITION BY x) AS total FROM ({query}) AS q"
        return f"SELECT *, sum(m0) OVER (PARTITION BY x) AS total FROM ({query}) AS q"

    def _x_order(self) -> list[str]:
        descending = self.sort in (ChartSort.X_DESCENDING, ChartSort.VALUE_DESCENDING)
        direction = " DESC NULLS LAST" if descending else ""
        x = ["x"] if "x" in self.keys else []
        if self.by_value:
            return [("total" if self.ranks_totals else "m0") + direction, *x]
        return [each + direction for each in x]

    def _unit_checks(self) -> list[tuple[str, str]]:
        """Every place where the chart adds amounts up: SQL that is true if units differ, and what to say."""
        checks = []

        def check(aliases: list[str], window: str | None, subject: str, remedy: str) -> None:
            first = f"least({', '.join(f'{alias}_first_unit' for alias in aliases)})"
            last = f"greatest({', '.join(f'{alias}_last_unit' for alias in aliases)})"
            if window is not None:
                first, last = f"min({first}) OVER ({window})", f"max({last}) OVER ({window})"
            unit = self.units[aliases[0]]
            message = f'{subject} would combine amounts that differ in "{unit}". {remedy} "{unit}".'
            checks.append((f"{first} <> {last}", message))

        for alias in self.units:
            name = f'"{self.measures[alias].name}"'
            if self.grouped:
                check([alias], None, name, self._group_remedy())
            elif self.spec.type in BARS:
                check([alias], f"PARTITION BY {', '.join(self.keys)}", "A bar", "Split or filter by")
        if self.units and stacking(self.spec, list(self.measures.values())) is not Stacking.NONE:
            check(list(self.units), "PARTITION BY x", "A stack", "Turn stacking off, or filter by")
        if "m0" in self.units and self.spec.type in PIES:
            check(["m0"], "", "The pie's total", "Use a bar chart, or filter by")
        if "m0" in self.units and self.ranks_totals:
            check(["m0"], "PARTITION BY x", "Ranking by total", "Sort by x, or filter by")
        return checks

    def _group_remedy(self) -> str:
        if not self.keys or self.spec.type in PIES:
            return "Use a bar chart or table split by it, or filter by"
        return "Split or filter by"

    def _result_column(self, measure: Measure) -> Column:
        if measure.column is None or measure.aggregate in COUNTS:
            return Column(measure_name(measure), ColumnType.NUMBER)
        column = self.columns[measure.column]
        return Column(measure_name(measure), column.type, unit_column=column.unit_column)

    def _result_columns(self) -> tuple[Column, ...]:
        keys = [Column(column.name, column.type) for column in self.keys.values()]
        if self.spec.time_grain not in (None, TimeGrain.HOUR):
            keys[0] = Column(keys[0].name, ColumnType.DATE)
        distinct: dict[str, Column] = {}
        for column in [*keys, *self.measures.values()]:
            name, copy = column.name, 1
            while name in distinct:
                copy += 1
                name = f"{column.name} ({copy})"
            distinct[name] = Column(name, column.type, unit_column=column.unit_column)
        return tuple(distinct.values())
