"""A document's text as rows of cells in reading order, whatever order it was drawn in."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter

from chartside.core.folding import fold

_PLAIN_MARKS = dict.fromkeys("‐‑‒–—−\u00ad", "-") | dict.fromkeys("’‘´`", "'") | {"º": "°"}
_SPACED_OUT = re.compile(r"(?:[^\W\d] ){3,}[^\W\d]")  # A title set as I N V O I C E.


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    """Always one character, so that a match in a cell's key has the same position in its text."""
    if character.isalpha() and character not in _PLAIN_MARKS and len(folded := fold(character)) == 1:
        return folded
    return _PLAIN_MARKS.get(character) or character.lower()[0]


class Cell:
    """A run of words. `key` is the text folded for matching, and has the same length."""

    __slots__ = ("column", "height", "key", "left", "page", "right", "row", "text", "y")

    def __init__(self, text: str, left: float, right: float, y: float, height: float) -> None:
        if text[1:2] == " " and _SPACED_OUT.fullmatch(text):
            text = text.replace(" ", "")
        if text.isascii():
            self.text, self.key = text, text.lower()
        else:
            self.text = unicodedata.normalize("NFC", text)
            self.key = "".join(map(_fold_character, self.text))
        self.left, self.right, self.y, self.height = left, right, y, height
        self.page = self.row = self.column = 0

    def overlaps(self, other: "Cell") -> bool:
        return self.left < other.right and other.left < self.right


class Layout:
    def __init__(self, pages: list[list[Cell]]) -> None:
        self.rows: list[list[Cell]] = []
        self.pages: list[list[Cell]] = []
        for number, cells in enumerate(pages):
            self.pages.append([])
            for row in _rows(cells):
                for column, cell in enumerate(row):
                    cell.page, cell.row, cell.column = number, len(self.rows), column
                self.rows.append(row)
                self.pages[-1] += row
        self.cells = [cell for page in self.pages for cell in page]
        self.key = "\n".join([cell.key for cell in self.cells])

    def text(self) -> str:
        return "\n".join("\t".join(cell.text for cell in row) for row in self.rows)

    def right_of(self, cell: Cell) -> Cell | None:
        row = self.rows[cell.row]
        return row[cell.column + 1] if cell.column + 1 < len(row) else None

    def below(self, cell: Cell) -> Cell | None:
        return self._nearest(cell, self.rows[cell.row + 1 : cell.row + 5])

    def above(self, cell: Cell) -> Cell | None:
        return self._nearest(cell, self.rows[max(cell.row - 4, 0) : cell.row][::-1])

    def block_below(self, cell: Cell, lines: int) -> Iterator[Cell]:
        for _ in range(lines):
            if not (under := self.below(cell)):
                return
            yield (cell := under)

    @staticmethod
    def _nearest(cell: Cell, rows: list[list[Cell]]) -> Cell | None:
        for row in rows:
            if row[0].page != cell.page or abs(row[0].y - cell.y) > 3.2 * max(cell.height, row[0].height):
                break
            for other in row:
                if other.overlaps(cell):
                    return other
        return None


def _rows(cells: list[Cell]) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    for cell in sorted(cells, key=attrgetter("y")):
        if rows and cell.y - rows[-1][0].y < 0.45 * min(cell.height, rows[-1][0].height) + 0.5:
            rows[-1].append(cell)
        else:
            rows.append([cell])
    return [_joined(row) if len(row) > 1 else row for row in rows]


def _joined(row: list[Cell]) -> list[Cell]:
    """Sorts a row from left to right, and merges neighbouring words into one cell."""
    first, *rest = sorted(row, key=attrgetter("left"))
    joined = [first]
    for cell in rest:
        last = joined[-1]
        gap = (cell.left - last.right) / max(min(cell.height, last.height), 1)
        if cell.text == last.text and cell.left - last.left < 2:
            continue  # Printed twice to look bold.
        if -0.2 < gap < 0.5:
            text = last.text + " " * (gap > 0.1) + cell.text
            joined[-1] = Cell(text, last.left, cell.right, last.y, last.height)
        else:
            joined.append(cell)
    return joined
