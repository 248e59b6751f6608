"""What every reader hands over: named columns of text, a batch of rows at a time."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from chartside.core.text import storable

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
    total: Row | None = None  # a last row labelled as a total; known once the batches are read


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


def quoted(text: str) -> str:
    """A name or a value, short enough for a message."""
    text = storable(text.replace(NATIVE, ""), nul="")
    return f"'{text[:60]}…'" if len(text) > 60 else f"'{text}'"
