"""What every reader hands over: named columns of text, a batch of rows at a time."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from . import limits

Row = list[str]
Advance = Callable[[float], None]
T = TypeVar("T")

NATIVE = "\udcff"
"""Leads a number that its format stores as one, so that no decimal mark is asked about.

No decoded text holds a lone surrogate, so a file cannot forge it.
"""
NATIVE_BYTE = b"\xff"
_BATCH_CELLS = 16_384  # small enough to stay in the processor's cache


@dataclass(slots=True)
class Grid:
    names: list[str]  # may grow while the batches are read
    batches: Iterable[list[Row]]  # the rows of one batch are equally long
    point_is_usual: bool = False  # whether this format's 1.234 is a decimal unless shown otherwise
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    total: Row | None = None  # a last row labelled as a total; known once the batches are read


def batch_size(width: int) -> int:
    return max(64, _BATCH_CELLS // max(width, 1))


def in_batches(items: Iterator[T], width: int) -> Iterator[list[T]]:
    while batch := list(islice(items, batch_size(width))):
        yield batch


def pack(cells: Sequence[str]) -> bytes:
    """Tidies a column and joins it with NULs, so that it can be worked on without a loop over its cells."""
    text = "\0".join(map(str.strip, cells))
    if text.count("\0") >= len(cells):
        text = "\0".join(cell.replace("\0", "").strip() for cell in cells)
    if len(text) > limits.CELL_CHARACTERS and max(map(len, cells)) > limits.CELL_CHARACTERS:
        raise limits.exceeded(limits.CELL_CHARACTERS, "characters in one cell")
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\u00a0", " ").replace("\u202f", " ")
    return text.encode(errors="surrogateescape")


def unpack(packed: bytes) -> str:
    return packed.decode(errors="surrogateescape")


def without_surrogates(text: str) -> str:
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def quoted(text: str) -> str:
    """A name or a value, short enough for a message."""
    text = without_surrogates(text.replace(NATIVE, "").replace("\0", ""))
    return f"'{text[:60]}…'" if len(text) > 60 else f"'{text}'"
