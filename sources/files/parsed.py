"""A file that has been read: its columns in memory, its rows in a temporary file."""

import os
import re
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from typing import IO

from chartside.sources.source import Cell, Column, Table

_CHUNK_BYTES = 1 << 21
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "\\": "\\"}
_DECODERS: dict[str, Callable[[str], Cell]] = {
    "text": lambda field: re.sub(r"\\(.)", lambda escape: _ESCAPES[escape[1]], field),
    "numeric": Decimal,
    "boolean": lambda field: field == "true",
    "date": lambda field: field[:10],
    "timestamp": lambda field: datetime.fromisoformat(field).isoformat(),
    "timestamptz": lambda field: datetime.fromisoformat(field).astimezone(UTC).isoformat(),
}


@dataclass(frozen=True, eq=False)
class ParsedTable:
    columns: tuple[Column, ...]
    row_count: int
    sheets: tuple[str, ...]  # empty unless the file is a workbook
    sheet: str | None  # the one that was read
    _rows: IO[bytes]  # in COPY's text format; it has no name, so closing it frees the space

    def __post_init__(self) -> None:
        weakref.finalize(self, self._rows.close)

    @property
    def byte_count(self) -> int:
        return os.fstat(self._rows.fileno()).st_size

    def chunk(self, offset: int) -> bytes:
        return os.pread(self._rows.fileno(), _CHUNK_BYTES, offset)

    def preview(self, first: int) -> Table:
        count = max(0, min(first, self.row_count))
        data, found = bytearray(), 0
        while found < count:
            chunk = self.chunk(len(data))
            data += chunk
            found += chunk.count(b"\n")
        decoders = [_DECODERS[column.sql_type] for column in self.columns]
        rows = [
            [
                decode(field) if field else None
                for decode, field in zip(decoders, line.decode().split("\t")[1:], strict=True)
            ]
            for line in data.split(b"\n", count)[:count]
        ]
        return Table(self.columns, rows, truncated=count < self.row_count)
