"""What every reader hands over: named columns of text, a batch of rows at a time."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

from chartside.core.text import storable
from chartside.sources.source import Note

Row = list[str]
OnProgress = Callable[[float], None]  # called with the fraction that is done
T = TypeVar("T")

NATIVE = "\ufdd0"
"""Put before a number that the file stores as a number, not as text, so that its decimal mark is known.

Unicode reserves this character for a program's own use.
"""
NO_BREAK_SPACES = "\u00a0\u202f"
SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))
_BATCH_ROWS = 8_192
_BATCH_CELLS = 200_000


@dataclass(slots=True)
class Grid:
    """A table of text, before its columns have types."""

    names: list[str]  # may grow while the batches are read
    batches: Iterable[list[Row]]  # the rows of one batch are equally long
    point_is_usual: bool = False  # whether this format's 1.234 is a decimal unless shown otherwise
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    rows_above: int = 0  # the rows before the data: titles, the header and units
    number_columns: list[int] = field(default_factory=list)  # going by the first rows
    kept_rows: frozenset[int] = frozenset()  # these stay, whatever they look like
    # These three grow while the batches are read.
    gaps: list[int] = field(default_factory=list)  # for each row that is not staged, the next one's rowid
    repeated_headers: list[int] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    source_row: Callable[[int], int] = int  # once columns are turned into rows: a rowid's earlier value

    def row_number(self, row_id: int) -> int:
        """Where a staged row is in the file, counted from 1 as a spreadsheet does."""
        row_id = self.source_row(row_id)
        return self.rows_above + 1 + row_id + bisect_right(self.gaps, row_id)

    def row_ids(self, numbers: Sequence[int], end: int) -> list[int]:
        """The rowids below `end` of those of the file's rows that were staged."""
        places = ((bisect_left(range(end), number, key=self.row_number), number) for number in numbers)
        return [row_id for row_id, number in places if row_id < end and self.row_number(row_id) == number]


def batch_size(width: int) -> int:
    return min(_BATCH_ROWS, _BATCH_CELLS // max(width, 1))


def in_batches(items: Iterator[T], width: int) -> Iterator[list[T]]:
    while batch := list(islice(items, batch_size(width))):
        yield batch


def tidy(cell: str) -> str:
    """Makes text that looks the same be the same."""
    cell = cell.replace("\0", "").strip()
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell)
        for space in NO_BREAK_SPACES:
            cell = cell.replace(space, " ")
    return cell


def shortened(text: str) -> str:
    """A name or a value, short enough for a message."""
    text = storable(text.replace(NATIVE, ""), nul="")
    return f"{text[:60]}…" if len(text) > 60 else text


def quoted(text: str) -> str:
    return f"'{shortened(text)}'"
