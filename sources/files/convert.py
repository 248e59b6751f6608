"""Gives each staged column a name and a type, and has DuckDB write them all as Parquet."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from decimal import Decimal, localcontext
from functools import partial
from typing import IO

from chartside.core.decimals import EXACT
from chartside.core.errors import invalid
from chartside.sources.source import Column, ColumnType
from chartside.sources.uploads.file_format import is_wide, stored_type

from . import conventions, limits, shapes
from .cells import Kind, classify
from .dates import day_from_number
from .grid import NATIVE, Grid, OnProgress, Row, tidy
from .options import ReadOptions
from .staging import THREADS, Staging, path_of, tidy_sql
from .survey import Survey

_DATE_NAME = re.compile(r"(?i:day|week|month|datum|fecha|(?:.*(?<![ _]to)[ _])?date)|.*[a-z](?<!To)Date")
_ROW_GROUP_ROWS = 122_880  # DuckDB's own unit of parallel work
_ROW_GROUP_BYTES = 32 << 20  # a row group is held in memory while it is written


@dataclass(frozen=True, slots=True)
class Plan:
    """How one stored column is made from one column of the file."""

    column: Column
    sql: str  # an expression over the staged cells
    position: int  # in the file
    convention: str = ""  # the decimal mark or date order, where one had to be chosen


def convert(
    grid: Grid, staging: Staging, options: ReadOptions, output: IO[bytes], on_progress: OnProgress
) -> list[Column]:
    staging.widen(len(grid.names))
    plans = _plan_table(grid, staging, options, on_progress)
    if grid.total and not _adds_up(grid.total, staging, plans):
        staging.add_rows([grid.total])
        plans = _plan_table(grid, staging, options, on_progress)
    row_bytes = staging.byte_count // max(staging.row_count, 1) + 16 * len(plans)
    staging.database.execute(
        f"COPY (SELECT {', '.join(f'{plan.sql} AS {plan.column.key}' for plan in plans)} FROM cells) "
        f"TO {path_of(output)} (FORMAT parquet, USE_TMP_FILE false, COMPRESSION snappy, "
        f"ROW_GROUP_SIZE {max(2_048, min(_ROW_GROUP_ROWS, _ROW_GROUP_BYTES // row_bytes))})"
    )
    on_progress(1)
    return [plan.column for plan in plans]


def _plan_table(grid: Grid, staging: Staging, options: ReadOptions, on_progress: OnProgress) -> list[Plan]:
    surveys = []
    filled = staging.one("SELECT count(COLUMNS(*)) FROM cells")
    with ThreadPoolExecutor(THREADS) as threads:  # Python reads one column while DuckDB scans another
        for survey in threads.map(partial(Survey, staging), [f"c{n}" for n in range(staging.width)], filled):
            surveys.append(survey)
            on_progress(len(surveys) / staging.width / 2)
    plans: list[Plan] = []
    added: list[Plan] = []
    for position, (heading, survey) in enumerate(zip(grid.names, surveys, strict=False)):
        name = " ".join(tidy(heading).replace(NATIVE, "").replace("\ufeff", "").split())
        if not name and survey.is_blank:
            continue
        if len(name) > limits.NAME_CHARACTERS:
            raise limits.exceeded(limits.NAME_CHARACTERS, "characters in a column's name")
        name = name or f"Column {len(plans) + 1}"
        convention = conventions.choose(name, survey, surveys, options, grid.point_is_usual)
        plans.append(Plan(*_plan_column(name, survey, convention, staging), position, convention))
        if survey.kind is not Kind.WORDS and survey.odd_count(survey.kind):
            added.append(Plan(*_odd_values(f"{name} (text)", survey, staging), position))
    if not plans:
        raise invalid("file", "The file holds no table: it is empty.")
    plans += added
    limits.check_size(0, len(plans))
    names = _distinct([plan.column.name for plan in plans])
    return [
        replace(plan, column=replace(plan.column, name=name, key=f"c{index}"))
        for index, (plan, name) in enumerate(zip(plans, names, strict=True))
    ]


def _plan_column(name: str, survey: Survey, convention: str, staging: Staging) -> tuple[Column, str]:
    kind = survey.kind
    if kind is Kind.WORDS:
        return Column(name, ColumnType.TEXT, sql_type="text"), tidy_sql(survey.column)
    if kind is Kind.NUMBER and _DATE_NAME.fullmatch(name) and (days := _as_days(survey, convention, staging)):
        return Column(name, ColumnType.DATE, sql_type="date"), staging.lookup(survey.column, days, "DATE")
    readings = {
        value: cell.reading(convention) if cell.kind is kind else None
        for value, cell in survey.single_values.items()
    }
    if kind is Kind.NUMBER:
        return _numbers(name, survey, convention, readings, staging)
    if kind is Kind.MOMENT:
        return _moments(name, survey, convention, readings, staging)
    sql = staging.lookup(survey.column, readings, "BOOLEAN")
    return Column(name, ColumnType.BOOLEAN, sql_type="boolean"), sql


def _numbers(
    name: str, survey: Survey, mark: str, readings: dict[str, str | None], staging: Staging
) -> tuple[Column, str]:
    examples = [classify(example).reading(mark) for example in survey.number_shapes.values()]
    numbers = [Decimal(text).normalize(EXACT) for text in (*examples, *readings.values()) if text]
    scale = max(0, *(-int(number.as_tuple().exponent) for number in numbers))
    whole_digits = max(0, *(number.adjusted() + 1 if number else 0 for number in numbers))
    precision = max(1, whole_digits + scale)
    column = Column(name, ColumnType.NUMBER, sql_type="numeric", precision=precision, scale=scale)

    def stored(text: str) -> str:
        return str(int(Decimal(text).scaleb(scale, EXACT))) if is_wide(column) else f"{Decimal(text):f}"

    sql = shapes.number_sql(survey.column, survey.number_shapes, mark, column) if examples else ""
    if survey.days:  # a stray date and time among the numbers
        sql = f"CASE WHEN NOT contains({survey.column}, ':') THEN {sql or 'NULL'} END"
    singles = {value: text and stored(text) for value, text in readings.items()}
    return column, staging.lookup(survey.column, singles, stored_type(column), sql)


def _moments(
    name: str, survey: Survey, order: str, readings: dict[str, str | None], staging: Staging
) -> tuple[Column, str]:
    if not survey.days and survey.details[Kind.MOMENT] == {"date"}:
        return Column(name, ColumnType.DATE, sql_type="date"), staging.lookup(survey.column, readings, "DATE")
    sql = ""
    if survey.days:
        days = {text: cell.reading(order)[:10] for text, cell in survey.days.items()}
        are_iso = all(text in (day, f"{day} ", f"{day}T") for text, day in days.items())
        day = None if are_iso else staging.lookup(shapes.day_part(survey.column), days, "DATE")
        sql = shapes.timestamp_sql(survey.column, survey.clock_shapes, day)
        if survey.number_shapes:  # a stray number among the dates
            sql = f"CASE WHEN contains({survey.column}, ':') THEN {sql} END"
    singles = {value: iso and shapes.in_utc(iso).isoformat() for value, iso in readings.items()}
    sql = staging.lookup(survey.column, singles, "TIMESTAMP", sql)
    if "timestamptz" in survey.details[Kind.MOMENT]:
        return Column(name, ColumnType.DATETIME, sql_type="timestamptz"), f"make_timestamptz(epoch_us({sql}))"
    has_times = f"SELECT 1 FROM cells WHERE ({sql})::TIME <> TIME '00:00' LIMIT 1"
    if "timestamp" in survey.details[Kind.MOMENT] or any(staging.rows(has_times)):
        return Column(name, ColumnType.DATETIME, sql_type="timestamp"), sql
    return Column(name, ColumnType.DATE, sql_type="date"), f"({sql})::DATE"


def _as_days(survey: Survey, mark: str, staging: Staging) -> dict[str, str] | None:
    """The date that each number stands for, if all of them stand for one."""
    days = {}
    for (value,) in staging.rows(
        f"SELECT DISTINCT {survey.column} FROM cells WHERE {survey.column} NOT NULL"
    ):
        cell = classify(value)
        if cell.kind is Kind.NUMBER:
            if not (day := day_from_number(cell.reading(mark))):
                return None
            days[value] = day
    return days


def _odd_values(name: str, survey: Survey, staging: Staging) -> tuple[Column, str]:
    """A text column that keeps the few values which do not fit their column's type."""
    source, kind = survey.column, survey.kind
    are_odd = {
        value: str(cell.kind not in (kind, Kind.MISSING)) for value, cell in survey.single_values.items()
    }
    # A value that was not read singly has a shape: a clock's if it holds a colon, or else a number's.
    shaped = {Kind.NUMBER: f"contains({source}, ':')", Kind.MOMENT: f"NOT contains({source}, ':')"}
    is_odd = staging.lookup(source, are_odd, "BOOLEAN", shaped.get(kind, "true"))
    return Column(name, ColumnType.TEXT, sql_type="text"), f"CASE WHEN {is_odd} THEN {tidy_sql(source)} END"


def _distinct(names: list[str]) -> Iterator[str]:
    """Numbers the repeats, without taking a name that another column has."""
    taken, seen = set(names), set()
    for name in names:
        candidate, number = name, 1
        while name in seen and candidate in taken:
            number += 1
            candidate = f"{name} ({number})"
        seen.add(name)
        taken.add(candidate)
        yield candidate


def _adds_up(total: Row, staging: Staging, plans: list[Plan]) -> bool:
    """Whether some column sums to its cell in `total`, as nearly as rounded values can."""
    with localcontext(EXACT):
        for plan in plans:
            cell = classify(total[plan.position])
            if plan.column.type is not ColumnType.NUMBER or cell.kind is not Kind.NUMBER:
                continue
            wide = is_wide(plan.column)
            (text,) = staging.one(f"SELECT sum(({plan.sql}){'::BIGNUM' * wide})::VARCHAR FROM cells")
            actual = Decimal(text).scaleb(-(plan.column.scale or 0) if wide else 0)
            stated = Decimal(cell.reading(plan.convention))
            last_digit = Decimal(1).scaleb(int(stated.as_tuple().exponent))
            if stated and abs(stated - actual) <= min(last_digit * staging.row_count, abs(stated) / 1000):
                return True
    return False
