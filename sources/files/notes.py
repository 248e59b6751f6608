"""The notes that reading a file can leave. The web client words the same codes in its own languages."""

from collections.abc import Sequence
from typing import Any

from chartside.sources.source import Note

from .grid import quoted, shortened

_MAX_ROWS = 1_000  # listed in a note's values
_MAX_NAMED = 5  # in its message

_MESSAGES = {
    "sheet_chosen": "The workbook has other sheets. Only {sheet} was read.",
    "encoding_guessed": "The file is not Unicode, and was read as {encoding}. Check its accented letters.",
    "rows_above": "Skipped above the table: {rows}, starting with {text}.",
    "no_header": "No header was found, so the columns are numbered.",
    "header_joined": "The columns' names were joined from {rows}.",
    "header_repeated": "Skipped as a repeat of the header: {rows}.",
    "rows_below": "Skipped below the table: {rows}, starting with {text}.",
    "total_rows": "Skipped as a total or summary of other rows: {rows}.",
    "possible_totals": "Kept, but possibly a total of other rows: {rows}.",
    "merged_cells": "The value of a merged cell was repeated in each of its rows.",
    "merged_numbers": "A number in a merged cell is in its first row only, so that it counts once.",
    "missing_marks": "In {columns}, these were read as missing: {marks}.",
    "flags": "Marks in {columns} were moved to {into}.",
    "values_set_aside": "Values that do not fit {column} were moved to {into}: {count}, such as {text}.",
    "durations": "Durations in {columns} were read as hours: 7:30 is 7.5.",
    "kept_as_labels": "Values such as {text} in {column} were kept as text: they look like labels.",
    "numbers_as_dates": "The numbers in {columns} were read as dates.",
    "date_order_guessed": "Dates in {column} were read in the order {order}, which few values show.",
    "decimal_mark_guessed": "In {column}, {text} was read as {number}, going by the other columns.",
    "currencies": "Amounts in {columns} are combined only where {into} is the same.",
    "periods_as_columns": "The columns {columns} are periods. To chart them over time, turn them into rows.",
    "values_repeated": "The numbers in {columns} are repeated in each new row, so their sums are too large.",
}


def note(code: str, **values: Any) -> Note:
    if "text" in values:
        values["text"] = shortened(values["text"])
    if "rows" in values:
        values |= {"count": len(values["rows"]), "rows": sorted(values["rows"])[:_MAX_ROWS]}
    worded = {name: _worded(value) for name, value in values.items()}
    if rows := values.get("rows"):
        worded["rows"] = ("row " if len(rows) == 1 else "rows ") + _listed(rows, values["count"])
    return Note(code, _MESSAGES[code].format_map(worded), values)


def _worded(value: Any) -> str:
    if isinstance(value, list):
        return _listed(value, len(value))
    return quoted(value) if isinstance(value, str) else f"{value:,}"


def _listed(items: Sequence[Any], count: int) -> str:
    named = ", ".join(quoted(item) if isinstance(item, str) else str(item) for item in items[:_MAX_NAMED])
    return f"{named} and {count - _MAX_NAMED:,} more" if count > _MAX_NAMED else named


def merged(notes: Sequence[Note]) -> tuple[Note, ...]:
    """Notes about `columns` that differ only in their lists become one, or a wide table would have dozens."""
    found: dict[object, Note] = {}
    for index, each in enumerate(notes):
        texts = [value for value in each.values.values() if isinstance(value, str)]
        key = (each.code, *texts) if "columns" in each.values else index
        if earlier := found.get(key):
            values = {
                name: list(dict.fromkeys(earlier.values[name] + value)) if isinstance(value, list) else value
                for name, value in each.values.items()
            }
            found[key] = note(each.code, **values)
        else:
            found[key] = each
    return tuple(found.values())
