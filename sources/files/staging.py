"""The file's cells as text in a DuckDB table, where they wait until their types are known."""

import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count
from typing import IO, Any

import duckdb

from . import limits
from .grid import NATIVE, NO_BREAK_SPACES, SPACES, Row

THREADS = 2
_CHARACTERS_AT_ONCE = 4 << 20  # an insert copies its text several times
_FEW_KEYS = 8  # up to here, comparing with each key is faster than a hash table
# Characters that `tidy` never changes: most of Latin, Cyrillic, kana and Chinese.
_STABLE = r"!-~\x{a1}-\x{2ff}\x{400}-\x{482}\x{3041}-\x{3096}\x{30a1}-\x{30fc}\x{4e00}-\x{9fff}"


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def path_of(file: IO[bytes]) -> str:
    """A path, as an SQL literal, by which DuckDB can open a file that has no name."""
    return f"'/dev/fd/{file.fileno()}'"


def tidy_sql(column: str) -> str:
    """What `grid.tidy` does, for a whole column of text. Empty text becomes NULL."""
    spaced = f"translate({column}, {literal(NO_BREAK_SPACES + NATIVE)}, '  ')"
    return (
        f"CASE WHEN strlen({column}) = length({column}) AND {column} >= '!' AND {column}[-1] >= '!' THEN {column} "
        f"WHEN regexp_full_match({column}, '[{_STABLE}](?:[ {_STABLE}]*[{_STABLE}])?') THEN {column} "
        f"ELSE nullif(nfc_normalize(trim({spaced}, {literal(SPACES)})), '') END"
    )


class Staging:
    """Holds the table `cells`, with text columns c0, c1, ... Its `rowid` gives the file's order.

    An empty cell is NULL, and no cell holds a NUL character.
    """

    def __init__(self) -> None:
        self.database = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "enable_external_file_cache": False,
                "threads": THREADS,
            }
        )
        self.database.execute("SET GLOBAL TimeZone = 'UTC'")
        self.scratch = tempfile.TemporaryFile()  # noqa: SIM115
        self._lookups = count()
        self.clear()

    def close(self) -> None:
        self.database.close()
        self.scratch.close()

    def confine(self, files: Sequence[IO[bytes]], spill_folder: str, memory_bytes: int) -> None:
        """From here on DuckDB can open only these files, and load no extension."""
        # The rest of the memory is for Python, and for the buffers that DuckDB does not count.
        self.database.execute(
            f"SET memory_limit = '{memory_bytes * 2 // 5}B'; SET temp_directory = {literal(spill_folder)};"
            f"SET max_temp_directory_size = '{limits.SPILLED_BYTES}B';"
            f"SET allowed_paths = [{', '.join(map(path_of, [*files, self.scratch]))}];"
            "SET enable_external_access = false; SET lock_configuration = true"
        )

    def clear(self) -> None:
        self.database.execute("CREATE OR REPLACE TABLE cells (c0 VARCHAR)")
        self.width, self.row_count, self.byte_count = 1, 0, 0
        self.next_row_id = 0

    def widen(self, width: int) -> None:
        limits.check_size(self.row_count, width)
        if width <= self.width:
            return
        if self.row_count:
            for index in range(self.width, width):
                self.database.execute(f"ALTER TABLE cells ADD COLUMN c{index} VARCHAR")
        else:
            columns = ", ".join(f"c{index} VARCHAR" for index in range(width))
            self.database.execute(f"CREATE OR REPLACE TABLE cells ({columns})")
        self.width = width

    def add_rows(self, rows: list[Row]) -> None:
        """Adds rows of equal length."""
        if not rows:
            return
        size = sum(map(len, chain.from_iterable(rows)))
        if size > _CHARACTERS_AT_ONCE and len(rows) > 1:
            self.add_rows(rows[: len(rows) // 2])
            self.add_rows(rows[len(rows) // 2 :])
            return
        self.widen(len(rows[0]))
        # One long parameter for each column costs far less than one for each cell.
        columns = [_joined(cells) for cells in zip(*rows, strict=True)] or [_joined([""] * len(rows))]
        values = ["nullif(unnest(string_split(?, chr(0))), '')"] * len(columns)
        values += ["NULL"] * (self.width - len(columns))
        self.add_query(f"SELECT {', '.join(values)}", size + len(rows) * len(columns), columns)

    def add_query(self, query: str, byte_count: int, parameters: Sequence[str] = ()) -> None:
        self.byte_count += byte_count
        limits.check_unpacked(self.byte_count)
        added = self.database.execute(f"INSERT INTO cells {query}", parameters).fetchall()[0][0]
        self.row_count += added
        self.next_row_id += added
        limits.check_size(self.row_count, self.width)

    def remove_rows(self, row_ids: list[int]) -> None:
        if row_ids:
            listed = f"""SELECT unnest(from_json('{row_ids}', '["BIGINT"]'))"""
            self.row_count -= self.one(f"DELETE FROM cells WHERE rowid IN ({listed})")[0]

    def rewrite(self, column: str, values: Mapping[str, str]) -> None:
        if values:
            self.database.execute(
                f"UPDATE cells SET {column} = {self.lookup(column, values, 'VARCHAR', column)}"
            )

    def distinct(self, column: str, condition: str = "true") -> Iterator[str]:
        """A column's values, in the order of their first rows."""
        query = f"SELECT {column} FROM cells WHERE {column} NOT NULL AND {condition} GROUP BY 1 ORDER BY min(rowid)"
        return (value for (value,) in self.rows(query))

    def first_row(self, column: str, value: str) -> int:
        return int(self.one(f"SELECT min(rowid) FROM cells WHERE {column} = {literal(value)}")[0])

    def one(self, query: str) -> tuple[Any, ...]:
        return self.database.execute(query).fetchall()[0]

    def rows(self, query: str) -> Iterator[tuple[Any, ...]]:
        """Fetched a few at a time, so that stopping early is cheap. Any thread may call this."""
        with self.database.cursor() as cursor:
            cursor.execute(query)
            while batch := cursor.fetchmany(512):
                yield from batch

    def lookup(self, key: str, values: Mapping[str, str | None], sql_type: str, otherwise: str = "") -> str:
        """SQL that gives the entry of `values` for the expression `key`. A join would lose the rows' order."""
        fallback = otherwise or f"NULL::{sql_type}"
        if len(values) <= _FEW_KEYS:
            cases = [
                f"WHEN {key} = {literal(text)} THEN {'NULL' if value is None else literal(value)}::{sql_type}"
                for text, value in values.items()
            ]
            return f"CASE {' '.join(cases)} ELSE {fallback} END" if cases else fallback
        name = f"lookup_{next(self._lookups)}"
        with self.database.cursor() as cursor:
            cursor.execute(f"CREATE TYPE {name} AS ENUM (SELECT unnest({_list(list(values))}))")
        place = f"enum_code(TRY_CAST({key} AS {name}))"
        found = f"({_list(list(values.values()))}::{sql_type}[])[{place}::BIGINT + 1]"
        return f"CASE WHEN {place} IS NULL THEN {otherwise} ELSE {found} END" if otherwise else found


def _list(texts: Sequence[str | None]) -> str:
    return f"""from_json({literal(json.dumps(texts))}, '["VARCHAR"]')"""


def _joined(cells: Sequence[str]) -> str:
    text = "\0".join(cells)
    if text.count("\0") >= len(cells):
        text = "\0".join(cell.replace("\0", "") for cell in cells)
    if len(text) > limits.CELL_CHARACTERS:
        limits.check_cell(max(map(len, cells)))
    return text
