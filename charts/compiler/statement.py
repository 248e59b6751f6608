"""Compiles a query into one SELECT.

Each step reads the one before: the source's rows, their groups, then the order and the limit. Names from the data are
quoted identifiers and its values are literals of the syntax tree, so no user's text is ever parsed as SQL.
"""

from sqlglot import exp

from chartside.sources.dialect import Dialect, Sql, stored
from chartside.sources.source import Column, ColumnType, Relation

from .conditions import condition_sql, is_one_of
from .query import Function, Key, Query, UnitBound, Value

_MIDDLES = (Function.LOWER_MIDDLE, Function.UPPER_MIDDLE)


def compile_query(dialect: Dialect, relation: Relation, query: Query) -> str:
    """The result has a column for each key, then one for each value."""
    return dialect.write(_Compiler(dialect, relation, query).statement())


def _select(outputs: dict[str, Sql], source: exp.Select) -> exp.Select:
    named = [exp.alias_(sql, name, copy=False) for name, sql in outputs.items()]
    return exp.Select(expressions=named).from_(source.subquery("q", copy=False), copy=False)


def _ordered(sql: Sql, descending: bool = False) -> Sql:
    return exp.Ordered(this=sql, desc=descending, nulls_first=False)


class _Compiler:
    def __init__(self, dialect: Dialect, relation: Relation, query: Query) -> None:
        self.dialect, self.relation, self.query = dialect, relation, query
        self.row_outputs: dict[Sql, str] = {}  # what the first step selects, and under which name
        self.windows: dict[str, Sql] = {}  # for medians, where the database has no aggregate for them

    def statement(self) -> exp.Select:
        query = self.query
        groups = [self._from_rows(self._group_of(key)) for key in query.keys]
        outputs = {
            f"k{place}": self._shown_key(key, group)
            for place, (key, group) in enumerate(zip(query.keys, groups, strict=True))
        }
        for place, value in enumerate(query.values):
            sql = self._unit_bound(value) if isinstance(value, UnitBound) else self._value(value, groups)
            outputs[f"v{place}"] = sql
        names = list(outputs)
        if not query.grouped and self.relation.order_key:
            outputs["row_place"] = self._from_rows(stored(self.relation.order_key))
        result = _select(outputs, self._rows())
        if query.grouped and groups:
            result.group_by(*(group.copy() for group in groups), copy=False)
        final = _select({name: exp.column(name) for name in names}, result)
        if order := self._order():
            final.order_by(*order, copy=False)
        return final.limit(query.limit, copy=False)

    def _from_rows(self, sql: Sql) -> Sql:
        return exp.column(self.row_outputs.setdefault(sql, f"r{len(self.row_outputs)}"))

    def _rows(self) -> exp.Select:
        """The only FROM clause over the source, so that no statement can leave out its scope."""
        dialect, query = self.dialect, self.query
        conditions = [condition_sql(dialect, each, query.time_zone) for each in query.conditions]
        if self.relation.scope:
            key, value = self.relation.scope
            conditions.insert(0, stored(key).eq(exp.Literal.string(value)))
        if query.only:
            x = query.keys[0]
            conditions.append(
                is_one_of(dialect, self._shown_key(x, self._group_of(x)), x.column, query.only.values)
            )
        outputs = [exp.alias_(sql, name) for sql, name in self.row_outputs.items()]
        rows = exp.Select(expressions=outputs or [exp.alias_(exp.Literal.number(1), "r0")])
        rows.from_(dialect.table(self.relation), copy=False)
        if conditions:
            rows.where(*conditions, copy=False)
        if query.sample_rows:
            rows.limit(query.sample_rows, copy=False)
        passed_on: dict[str, Sql] = {name: exp.column(name) for name in self.row_outputs.values()}
        if query.max_text_length:
            short = exp.Length(this=exp.column("r0")).between(1, query.max_text_length)
            return _select(passed_on, rows).where(short, copy=False)
        return _select(passed_on | self.windows, rows) if self.windows else rows

    def _in_team_time(self, sql: Sql, column: Column) -> Sql:
        return self.dialect.wall_time(sql, self.query.time_zone) if self.dialect.is_instant(column) else sql

    def _group_of(self, key: Key) -> Sql:
        value = self._in_team_time(self.dialect.value(key.column), key.column)
        return self.dialect.period(value, key.grain.lower()) if key.grain else value

    def _shown_key(self, key: Key, group: Sql) -> Sql:
        return self.dialect.period_start(group.copy(), key.grain.lower()) if key.grain else group.copy()

    def _value(self, value: Value, groups: list[Sql]) -> Sql:
        function, column = value
        if column is None:
            return exp.Count(this=exp.Star())
        operand = self._from_rows(self.dialect.value(column))
        if function in _MIDDLES:
            return self._middle_value(operand, function is Function.UPPER_MIDDLE, groups)
        match function:
            case Function.RAW:
                return self._in_team_time(operand, column)
            case Function.COUNT:
                return exp.Count(this=operand)
            case Function.COUNT_DISTINCT:
                return exp.Count(this=exp.Distinct(expressions=[operand]))
            case Function.SUM:
                return self.dialect.sum(operand, column)
        if column.type is ColumnType.TEXT:
            operand = self.dialect.by_code_point(operand)
        elif column.type is ColumnType.BOOLEAN:
            operand = exp.cast(operand, "int")
        return self._in_team_time((exp.Min if function is Function.MIN else exp.Max)(this=operand), column)

    def _middle_value(self, number: Sql, upper: bool, groups: list[Sql]) -> Sql:
        if aggregate := self.dialect.middle_value(number, upper):
            return aggregate
        place, count = f"{number.name}_place", f"{number.name}_count"
        self.windows[place] = exp.Window(
            this=exp.RowNumber(),
            partition_by=[group.copy() for group in groups],
            order=exp.Order(expressions=[_ordered(number.copy())]),
        )
        self.windows[count] = exp.Window(
            this=exp.Count(this=number.copy()), partition_by=[group.copy() for group in groups]
        )
        is_middle = (exp.column(place) * 2 - exp.column(count)).isin(1, 2 if upper else 0)
        return exp.Max(this=exp.case().when(is_middle, number))

    def _unit_bound(self, bound: UnitBound) -> Sql:
        dialect = self.dialect
        # An amount with no unit might be in any, so it has a unit of its own.
        unit = exp.Coalesce(this=dialect.value(bound.unit), expressions=[exp.Literal.string("")])
        has_amount = exp.not_(dialect.value(bound.amount).is_(exp.null()))
        operand = self._from_rows(exp.case().when(has_amount, dialect.by_code_point(unit)))
        return (exp.Max if bound.last else exp.Min)(this=operand) if self.query.grouped else operand

    def _output(self, value: Value | UnitBound) -> Sql:
        return exp.column(f"v{self.query.values.index(value)}", "q")

    def _sortable(self, sql: Sql, column: Column | None) -> Sql:
        if column is None or column.type is not ColumnType.TEXT:
            return sql
        if not column.labels:
            return self.dialect.by_code_point(sql)
        places = exp.case(exp.cast(sql, "text"))
        for place, label in enumerate(column.labels):
            places.when(exp.Literal.string(label), exp.Literal.number(place), copy=False)
        return places

    def _order(self) -> list[Sql]:
        query = self.query
        if query.grouped and not query.keys:
            return []
        keys = [
            self._sortable(exp.column(f"k{place}", "q"), key.column) for place, key in enumerate(query.keys)
        ]
        order = [_ordered(key) for key in keys]
        if query.only:
            # Only the last x value can be cut short by the limit.
            x = query.keys[0].column
            is_last = is_one_of(self.dialect, exp.column("k0", "q"), x, query.only.values[-1:])
            order.insert(0, _ordered(exp.case().when(is_last, "1").else_("0")))
        elif query.order.values:
            order.insert(0, _ordered(self._sort_value(), query.order.descending))
        elif keys:
            order[0] = _ordered(keys[0].copy(), query.order.descending)
        if query.grouped:
            return self._mixed_units_first() + order
        if self.relation.order_key:
            return [*order, _ordered(exp.column("row_place", "q"))]
        if not order:
            return []  # a preview of a table that has no order of its own
        raw = (value for value in query.values if isinstance(value, Value))
        return order + [_ordered(self._sortable(self._output(value), value.column)) for value in raw]

    def _sort_value(self) -> Sql:
        first, *rest = self.query.order.values
        if first.function is Function.SUM and first.column and not rest:
            return self.dialect.approximate_sum(self._output(first), first.column)
        if not rest:
            is_count = first.function in (Function.COUNT, Function.COUNT_DISTINCT)
            return self._sortable(self._output(first), None if is_count else first.column)
        assert first.column is not None
        if first.function is Function.SUM:
            number = self.dialect.approximate_sum(self._output(first), first.column)
            count = exp.Nullif(this=self._output(rest[0]), expression=exp.Literal.number(0))
            return exp.Div(this=number, expression=count, typed=True)
        number = self.dialect.approximate(self._output(first), first.column)
        return number + self.dialect.approximate(self._output(rest[0]), first.column)

    def _mixed_units_first(self) -> list[Sql]:
        """A group that mixes units is refused later, so the limit must not hide it."""
        firsts = [value for value in self.query.values if isinstance(value, UnitBound) and not value.last]
        mixed = [self._output(first).neq(self._output(first._replace(last=True))) for first in firsts]
        return [_ordered(exp.case().when(exp.or_(*mixed), "0").else_("1"))] if mixed else []
