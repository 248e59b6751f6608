"""Turns a grid into typed columns and rows for COPY, in two passes that each hold one batch in memory."""

import marshal
import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from decimal import MAX_PREC, Decimal, localcontext
from typing import IO

from chartside.core.errors import invalid
from chartside.sources.source import Column, ColumnType

from . import conventions, limits
from .cells import Kind
from .dates import day_from_number
from .fields import Plan
from .grid import NATIVE, Advance, Grid, Row, pack, unpack
from .options import ReadOptions
from .survey import Survey

_TYPES = {
    "text": ColumnType.TEXT,
    "numeric": ColumnType.NUMBER,
    "boolean": ColumnType.BOOLEAN,
    "date": ColumnType.DATE,
    "timestamp": ColumnType.DATETIME,
    "timestamptz": ColumnType.DATETIME,
}
_SQL_TYPES = {Kind.WORDS: "text", Kind.NUMBER: "numeric", Kind.BOOLEAN: "boolean"}
_DATE_NAME = re.compile(r"(?i:day|week|month|datum|fecha|(?:.*(?<![ _]to)[ _])?date)|.*[a-z](?<!To)Date")


class _Spool:
    """The file's cells, surveyed and kept on disk until their types are known."""

    def __init__(self, file: IO[bytes]) -> None:
        self.surveys: list[Survey] = []
        self.row_count = 0
        self._file = file
        self._batches: list[tuple[int, int]] = []

    def widen(self, width: int) -> None:
        limits.check_size(self.row_count, width)
        self.surveys += [Survey() for _ in range(width - len(self.surveys))]

    def add(self, rows: list[Row]) -> None:
        self.row_count += len(rows)
        self.widen(len(rows[0]))
        columns = [pack(cells) for cells in zip(*rows, strict=True)]
        for survey, packed in zip(self.surveys, columns, strict=False):
            survey.add(packed)
        self._file.seek(0, 2)
        self._batches.append((len(rows), self._file.write(marshal.dumps(columns))))
        limits.check_unpacked(self._file.tell())

    def __iter__(self) -> Iterator[tuple[int, list[bytes]]]:
        self._file.seek(0)
        for count, size in self._batches:
            columns = marshal.loads(self._file.read(size))
            yield count, columns + [b"\0" * (count - 1)] * (len(self.surveys) - len(columns))


def convert(
    grid: Grid, options: ReadOptions, output: IO[bytes], advance: Advance
) -> tuple[list[Column], int]:
    """Writes the numbered rows to `output`, and returns the columns and the number of rows."""
    with tempfile.TemporaryFile() as file:
        spool = _Spool(file)
        for rows in filter(None, grid.batches):
            spool.add(rows)
        spool.widen(len(grid.names))
        if grid.total and not _adds_up(grid.total, spool, _plan(grid, spool, options)[1]):
            spool.add([grid.total])
        columns, plans = _plan(grid, spool, options)
        written = 0
        for count, packed in spool:
            numbers = (b"%d " * count % tuple(range(written + 1, written + count + 1))).split()
            fields = [plan.fields(packed[plan.position]) for plan in plans]
            output.write(b"\n".join(map(b"\t".join, zip(numbers, *fields, strict=True))))
            output.write(b"\n")
            written += count
            advance(written / spool.row_count)
        return columns, written


def _plan(grid: Grid, spool: _Spool, options: ReadOptions) -> tuple[list[Column], list[Plan]]:
    kept: list[tuple[str, str, Plan]] = []
    odd: list[tuple[str, str, Plan]] = []
    for position, (heading, survey) in enumerate(zip(grid.names, spool.surveys, strict=True)):
        name = " ".join(unpack(pack([heading])).replace(NATIVE, "").replace("\ufeff", "").split())
        if not name and survey.blank:
            continue
        if len(name) > limits.NAME_CHARACTERS:
            raise limits.exceeded(limits.NAME_CHARACTERS, "characters in a column's name")
        name, kind = name or f"Column {len(kept) + 1}", survey.kind
        convention = conventions.choose(name, survey, spool.surveys, options, grid.point_is_usual)
        sql_type = _SQL_TYPES.get(kind) or max(survey.details[kind], key=list(_TYPES).index)
        plan = Plan(position, kind, convention, survey.plain and not survey.odd(kind))
        if kind is Kind.NUMBER and _DATE_NAME.fullmatch(name) and _are_days(plan, spool):
            sql_type, plan = "date", replace(plan, numbered_days=True)
        kept.append((name, sql_type, plan))
        if kind is not Kind.WORDS and survey.odd(kind):
            odd.append((f"{name} (text)", "text", Plan(position, Kind.WORDS, odd_for=kind)))
    if not kept:
        raise invalid("file", "The file holds no table: it is empty.")
    limits.check_size(0, len(kept + odd))
    names, sql_types, plans = zip(*kept, *odd, strict=True)
    columns = [
        Column(name, _TYPES[sql_type], f"c{index}", sql_type)
        for index, (name, sql_type) in enumerate(zip(_distinct(list(names)), sql_types, strict=True))
    ]
    return columns, list(plans)


def _are_days(plan: Plan, spool: _Spool) -> bool:
    return all(day_from_number(f) for _, packed in spool for f in plan.fields(packed[plan.position]) if f)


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


def _adds_up(total: Row, spool: _Spool, plans: list[Plan]) -> bool:
    """Whether some column sums to its cell in `total`, as nearly as rounded values can."""
    with localcontext(prec=MAX_PREC):
        for plan in plans:
            is_measure = plan.kind is Kind.NUMBER and not plan.numbered_days
            if is_measure and (field := plan.field(pack([total[plan.position]]))):
                stated, actual = Decimal(field.decode()), Decimal(0)
                for _, packed in spool:
                    actual += sum(Decimal(f.decode()) for f in plan.fields(packed[plan.position]) if f)
                last_digit = Decimal(1).scaleb(int(stated.as_tuple().exponent))
                if stated and abs(stated - actual) <= min(last_digit * spool.row_count, abs(stated) / 1000):
                    return True
    return False
