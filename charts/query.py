"""Reads a source: a chart's numbers, its first rows, and the values in its text columns."""

from collections.abc import Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from chartside.core.errors import Failure, data_unavailable
from chartside.core.text import UNSTORABLE
from chartside.sources.files.load import INDEXED_ROWS, ROW_NUMBER
from chartside.sources.source import Cell, Column, ColumnType, Fetch, Source, Table

from .expressions import Expressions, quoted
from .shape import DATES
from .spec import ChartSpec
from .sql import compile_chart
from .validation import validate

MAX_ROWS = 10_000
SAMPLED_ROWS = 5_000
MAX_SAMPLE_LENGTH = 100
MAX_FOUND = 1_000


async def chart_data(
    fetch: Fetch,
    source: Source,
    spec: ChartSpec,
    time_zone: str,
    *,
    max_rows: int = MAX_ROWS,
    now: datetime | None = None,
) -> Table:
    """Columns: x, then the series if any, then each measure."""
    try:
        validate(spec, source.columns)
    except Failure as failure:
        # A spec that was valid when saved stops being so when its dataset changes.
        raise data_unavailable(failure.message, failure.field) from None
    statement = compile_chart(source, spec, time_zone, now or datetime.now(UTC), max_rows + 1)
    records = await fetch(statement.sql, statement.parameters)
    for index, refusal in enumerate(statement.refusals, len(statement.columns)):
        if records and records[0][index]:
            raise data_unavailable(refusal)
    return _table(statement.columns, records, max_rows)


async def preview_rows(fetch: Fetch, source: Source, first: int, time_zone: str) -> Table:
    """The first rows, in the file's order where there is one. `truncated` says that more follow."""
    sql = Expressions(source, time_zone)
    outputs = ", ".join(sql.shown(column) for column in source.columns)
    order = f" ORDER BY t.{quoted(source.order_key)}" if source.order_key else ""
    indexed = source.order_key == ROW_NUMBER and first < INDEXED_ROWS
    rows = sql.rows([f"t.{ROW_NUMBER} <= {INDEXED_ROWS}"] if indexed else [])
    records = await fetch(f"SELECT {outputs} {rows}{order} LIMIT {first + 1:d}", sql.parameters)
    return _table(tuple(Column(column.name, column.type) for column in source.columns), records, first)


async def find_values(fetch: Fetch, source: Source, phrases: Sequence[str]) -> dict[str, list[str]]:
    """For each text column that has any, its values that equal one of the phrases but for case."""
    columns = _text_columns(source)
    phrases = [phrase for phrase in phrases if not UNSTORABLE.search(phrase)]
    if not columns or not phrases:
        return {}
    sql = Expressions(source)
    wanted = f"SELECT lower(phrase) FROM unnest({sql.bind(phrases, 'text[]')}) AS phrase"
    # OFFSET 0 keeps the comparison, the slow part, after repeated values have been dropped.
    records = await fetch(
        f"SELECT * FROM (SELECT DISTINCT * FROM ({_cells(sql, columns)}) AS q"
        f" WHERE octet_length(value) <= {4 * max(map(len, phrases)):d} OFFSET 0) AS q"
        f" WHERE lower(value) IN ({wanted}) ORDER BY place, value LIMIT {MAX_FOUND}",
        sql.parameters,
    )
    return _by_column(columns, records)


async def sample_values(fetch: Fetch, source: Source, most: int = 20) -> dict[str, list[str]]:
    """For each text column that has any, the commonest short values among the first rows."""
    columns = _text_columns(source)
    if not columns:
        return {}
    sql = Expressions(source)
    records = await fetch(
        "SELECT place, value FROM (SELECT place, value,"
        " row_number() OVER (PARTITION BY place ORDER BY count(*) DESC, value) AS rank"
        f" FROM ({_cells(sql, columns, SAMPLED_ROWS)}) AS q"
        f" WHERE length(value) BETWEEN 1 AND {MAX_SAMPLE_LENGTH} GROUP BY place, value) AS q"
        f" WHERE rank <= {most:d} ORDER BY place, rank",
        sql.parameters,
    )
    return _by_column(columns, records)


def _text_columns(source: Source) -> list[Column]:
    return [column for column in source.columns if column.type is ColumnType.TEXT]


def _cells(sql: Expressions, columns: Sequence[Column], most_rows: int | None = None) -> str:
    """One row for each cell: its column's place in `columns`, and its value."""
    outputs = ", ".join(f"{sql.text(column)} AS c{place}" for place, column in enumerate(columns))
    cells = ", ".join(f"({place}, c{place})" for place in range(len(columns)))
    rows = f"SELECT {outputs} {sql.rows()} LIMIT {most_rows or 'ALL'}"
    return f"SELECT cell.* FROM ({rows}) AS q, LATERAL (VALUES {cells}) AS cell (place, value)"


def _by_column(columns: Sequence[Column], records: Sequence[Sequence[Any]]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for place, value in records:
        found.setdefault(columns[place].name, []).append(value)
    return found


def _table(columns: tuple[Column, ...], records: Sequence[Sequence[Any]], most: int) -> Table:
    by_column = map(_as_cells, columns, zip(*records[:most], strict=True))
    return Table(columns, list(map(list, zip(*by_column, strict=True))), truncated=len(records) > most)


def _as_cells(column: Column, values: Sequence[Any]) -> Sequence[Cell]:
    if column.type in DATES:
        texts = {value: value and value.isoformat() for value in set(values)}
        return [texts[value] for value in values]
    if column.type is ColumnType.NUMBER:
        # A number beyond a double's range would become infinity in whatever reads the JSON.
        return [
            None if type(value) is Decimal and not (value.is_finite() and value.adjusted() < 308) else value
            for value in values
        ]
    return values
