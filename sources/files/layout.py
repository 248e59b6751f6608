"""Finds the table among rows laid out for people: under titles, above notes and totals."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, pairwise

from chartside.core.errors import invalid

from . import limits
from .cells import VALUES, Kind, classify
from .grid import NATIVE, Grid, Row, in_batches, quoted

_LOOKAHEAD = 100  # the rows among which the header is looked for
FOOTER_ROWS = 20  # the last rows, among which notes and a total are looked for
_TOTAL = re.compile(
    r"(?:grand )?(?:totals?|totale|totaal|sum|summe|gesamt(?:summe|ergebnis)?|celkem|razem|suma"
    r"|итого|合計|合计)(?: [^\d\W]+)? ?:?",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"```|# .*|\([0-9]+ rows?(?: affected)?\)")
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")
_UNIT = re.compile(r"[(\[].{1,12}[)\]]|[^\d\s]{1,5}[23]?")


def find_table(rows: Iterator[Row]) -> Grid:
    skipped = 0
    for first in rows:
        if _filled(first):
            break
        skipped += 1
    else:
        raise invalid("file", "The file holds no table: it is empty.")
    limits.check_size(0, len(first))
    top = [first, *islice(rows, _LOOKAHEAD)]
    limits.check_size(0, max(map(len, top)))
    names, start = _header(top)
    grid = Grid(names, (), rows_above=skipped + start)
    grid.batches = data_batches(grid, chain(top[start:], rows))
    return grid


def _filled(row: Row) -> list[int]:
    """The positions of the cells that are not blank."""
    return [index for index, cell in enumerate(row) if cell and cell.strip().strip("\0\x1a")]


def _cell(row: Row, index: int) -> str:
    return row[index].strip().removeprefix(NATIVE) if index < len(row) else ""


def _kind(row: Row, index: int) -> Kind:
    return classify(row[index] if index < len(row) else "").kind


def _header(top: list[Row]) -> tuple[Row, int]:
    """The column names, and the index of the first row of data."""
    filled = {index: cells for index, row in enumerate(top) if (cells := _filled(row))}
    # The commonest width, of the rows that are more than a title.
    widths = Counter(len(cells) for cells in filled.values() if len(cells) > 1)
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    candidates = [index for index in filled if not _is_title(top[index], filled[index], width)] or [0]
    at = candidates[0]
    typed = _typed_columns([top[index] for index in filled if index > at])
    widest = len(filled[at])
    for index in candidates[1:]:
        if widest >= max(widths, default=1):
            break
        labelled = all(_is_label(top[index], column, kind) for column, kind in typed.items())
        set_apart = index - 1 not in filled and 0 in filled[at] and widest <= 2
        if labelled and len(filled[index]) > widest and (typed or set_apart):
            return _with_units(_with_groups(top, index), top, index, typed)
        if typed and all(_kind(top[index], column) is kind for column, kind in typed.items()):
            break
        widest = max(widest, len(filled[index]))
    if _is_data(top[at], typed, top[-1]):
        return [""] * max(map(len, top[at:])), at
    return _with_units(top[at], top, at, typed)


def _is_title(row: Row, filled: list[int], width: int) -> bool:
    if row[0].startswith("#") and len(filled) < width and len(row) < width:
        return True
    # Above two columns, a lone name on the right is a header whose first name is blank.
    return len(filled) == 1 and (width > 2 or (width == 2 and any(filled[0] == i for i in (0, len(row) - 2))))


def _typed_columns(rows: list[Row]) -> dict[int, Kind]:
    """The columns whose last rows mostly hold numbers, dates or booleans."""
    rows = [row for row in rows if len(_filled(row)) > 1] or rows
    typed = {}
    for column in range(max(map(len, rows), default=0)):
        kinds = Counter(_kind(row, column) for row in rows[-12:])
        del kinds[Kind.MISSING]
        kind = max(VALUES, key=kinds.__getitem__)
        if kinds[kind] and kinds[kind] * 2 >= kinds.total():
            typed[column] = kind
    return typed


def _is_label(row: Row, column: int, kind: Kind) -> bool:
    is_year = kind is Kind.NUMBER and bool(_YEAR.fullmatch(_cell(row, column)))
    return is_year or _kind(row, column) not in (kind, Kind.MISSING)


def _is_data(row: Row, typed: dict[int, Kind], later: Row) -> bool:
    """Whether the file starts without a header."""
    alike = [column for column, kind in typed.items() if _kind(row, column) is kind]
    if not alike or any(_cell(row, column) for column in typed if column not in alike):
        return False
    cells = [_cell(row, column) for column in alike]
    if all(map(_YEAR.fullmatch, cells)):
        return all(_YEAR.fullmatch(_cell(later, column)) for column in alike)
    if not all(cell.isdecimal() for cell in cells):
        return True
    # Columns may be numbered: 0, 1, 2, or a name and then 10, 20, 30.
    steps = {int(right) - int(left) for left, right in pairwise(cells)}
    return not (len(steps) == 1 and min(steps) > 0 and (cells[0] == "0" or len(row) > len(cells) > 2))


def _with_groups(top: list[Row], at: int) -> Row:
    """Tells repeated names apart, and fills blank ones, from the row of group names above them."""
    names, repeats, group = [], Counter(top[at]), ""
    for column, name in enumerate(top[at]):
        above = _cell(top[at - 1], column)
        group = above or group
        names.append(above if not name else f"{group} {name}" if repeats[name] > 1 else name)
    return names


def _with_units(names: Row, top: list[Row], at: int, typed: dict[int, Kind]) -> tuple[Row, int]:
    """Folds a row of units, which has text under numbers and nothing under text, into the names."""
    below = top[at + 1] if at + 2 < len(top) else []
    units = {column: _cell(below, column) for column in _filled(below)}
    are_units = all(
        typed.get(column) is Kind.NUMBER
        and _UNIT.fullmatch(unit)
        and (unit == "-" or _kind(below, column) in (Kind.WORDS, Kind.CODE))
        for column, unit in units.items()
    )
    if not units or not are_units or len(names) < 2:
        return list(names), at + 1
    return [
        name if units.get(column, "-") == "-" else f"{name} ({units[column].strip('()[]')})"
        for column, name in enumerate(names)
    ], at + 2


def data_batches(grid: Grid, rows: Iterator[Row]) -> Iterator[list[Row]]:
    """The rows of data among those below the header. Sets `grid.total` if the last is labelled as one."""
    before = grid.rows_above
    held: list[Row] = []
    for batch in in_batches(rows, len(grid.names)):
        held += batch
        limits.check_size(before, 0)
        # The end of the table is held back, with the empty rows after it, as it may be a footer.
        if len(held) > FOOTER_ROWS * 2:
            end = len(held)
            if not any(map(any, batch)):
                end = next((i + 1 for i in range(end - len(batch) - 1, -1, -1) if any(held[i])), 0)
                del held[end + 1 :]
            ready, held = held[: max(0, end - FOOTER_ROWS)], held[max(0, end - FOOTER_ROWS) :]
            yield _fitted_to_header(ready, grid.names, before)
            before += len(ready)
    last = _fitted_to_header(_without_notes(held, grid.names), grid.names, before)
    if last and _TOTAL.fullmatch(_cell(last[-1], _filled(last[-1])[0])):
        grid.total = last.pop()
    yield last


def _without_notes(rows: list[Row], names: Row) -> list[Row]:
    """Drops closing markup, and lone sentences that an empty row sets apart from the table."""
    end = len(rows)
    if len(_filled(names)) > 1:
        for index in range(len(rows) - 1, 0, -1):
            filled = _filled(rows[index])
            if not filled or (filled == [0] and _MARKUP.fullmatch(_cell(rows[index], 0))):
                end = index
            elif len(filled) > 1 or not _is_note(rows[index], filled[0]):
                break
    return rows[:end]


def _is_note(row: Row, column: int) -> bool:
    text = _cell(row, column)
    return _kind(row, column) is Kind.WORDS and (text[0] in "#*©(" or ": " in text or text.count(" ") > 3)


def _fitted_to_header(rows: list[Row], names: Row, before: int) -> list[Row]:
    """Rows as long as the header, without the empty ones and the header's repeats."""
    width = len(names)
    if set(map(len, rows)) != {width}:
        for index, row in enumerate(rows):
            if len(row) > width and (extra := _filled(row[width:])):
                raise invalid(
                    "file",
                    f"Row {before + index + 1:,} has a value, {quoted(row[width + extra[0]])}, beyond the "
                    f"header's {width} column(s). Put quotes around values that hold the separator.",
                )
            if len(row) != width:
                rows[index] = row[:width] + [""] * (width - len(row))
    return [row for row in rows if not is_filler(row, names)]


def is_filler(row: Row, names: Row) -> bool:
    """Whether a row is empty, or repeats the header."""
    return not "".join(row).strip().strip("\0\x1a") or (row == names and len(names) > 1)
