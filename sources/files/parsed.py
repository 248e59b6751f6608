"""A file that has been read: its columns and first rows in memory, and all its rows in a Parquet file."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import IO

from chartside.core.decimals import EXACT, trimmed
from chartside.sources.source import Cell, Column, ColumnType, Note, Table
from chartside.sources.uploads.file_format import is_wide

PREVIEW_ROWS = 20
LAST_ROWS = 5


@dataclass(frozen=True, eq=False)
class ParsedTable:
    columns: tuple[Column, ...]
    row_count: int
    sheets: tuple[str, ...]  # empty unless the file is a workbook
    sheet: str | None  # the one that was read
    encoding: str | None  # Python's name for the one that was used; None unless the file is text
    file: IO[bytes]  # Parquet; it has no name, so closing it frees the space
    first_rows: Sequence[Sequence[str | None]]  # the stored values, as DuckDB prints them
    last_rows: Sequence[Sequence[str | None]]
    notes: tuple[Note, ...]

    def __post_init__(self) -> None:
        weakref.finalize(self, self.file.close)

    def preview(self, first: int) -> Table:
        """The first rows, PREVIEW_ROWS at most."""
        return self._table(self.first_rows[: max(0, first)])

    def ending(self) -> Table:
        return self._table(self.last_rows)

    def _table(self, texts: Sequence[Sequence[str | None]]) -> Table:
        rows = [list(map(_value, self.columns, row)) for row in texts]
        return Table(self.columns, rows, truncated=len(rows) < self.row_count)


def _value(column: Column, text: str | None) -> Cell:
    if text is None:
        return None
    if column.type is ColumnType.NUMBER:
        number = Decimal(text).scaleb(-(column.scale or 0) if is_wide(column) else 0, EXACT)
        return trimmed(number)
    if column.type is ColumnType.DATETIME:
        return datetime.fromisoformat(text).isoformat()
    return text == "true" if column.type is ColumnType.BOOLEAN else text
