"""A table as a model is told it: one page of its rows, with its notes, totals and partial periods."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from chartside.charts.shape import DATES, effective, sort_order
from chartside.charts.spec import ChartSort, ChartSpec
from chartside.core.json_encoding import to_json
from chartside.sources.source import Cell, Note, Table, Totals

PAGE_ROWS = 200
_PAGE_CHARACTERS = 12_000
_MAX_NOTES = 20


class Page(NamedTuple):
    table: Table
    output: dict[str, Any]


def notes_output(notes: Sequence[Note]) -> dict[str, Any]:
    return {"notes_to_tell_the_person": [note.message for note in notes[:_MAX_NOTES]]} if notes else {}


async def page_of(
    whole: Table, spec: ChartSpec, skip: int, compute: Callable[[ChartSpec], Awaitable[Table]] | None
) -> Page:
    """Along dates, and unless the spec says what comes first, pages go from the latest rows back."""
    from_end = _runs_along_dates(whole, effective(spec)) and (compute is not None or not whole.truncated)
    rows = whole.rows[::-1] if from_end else whole.rows
    if from_end and whole.truncated and compute:  # the table itself ends before the latest rows
        whole = await compute(spec.model_copy(update={"sort": ChartSort.X_DESCENDING}))
        rows = whole.rows
    # Totals by x and by series each take no more room than the rows that they belong to.
    room = _PAGE_CHARACTERS // 3 if whole.totals and whole.totals.by_x else _PAGE_CHARACTERS
    shown = _fitting(rows[skip : skip + PAGE_ROWS], room)
    end = skip + len(shown)
    if from_end:
        shown.reverse()
    output = notes_output(whole.notes)
    if is_cut := whole.truncated or len(shown) < len(rows):
        output["rows_in_all"] = f"over {len(rows)}" if whole.truncated else len(rows)
        output["pages_start_from"] = "the latest rows" if from_end else "the first rows"
    if end < len(rows):
        output["skip_for_next_page"] = end
    xs = {row[0] for row in shown}
    if partial := [each for each in whole.partial_periods if each in xs]:
        output["partial_periods"] = partial
    if whole.bin_width is not None:
        output["bin_width"] = whole.bin_width
    if whole.totals:
        output["totals"] = _totals_output(whole.totals, shown)
    output |= {"columns": [column.name for column in whole.columns], "rows": shown}
    return Page(replace(whole, rows=shown, truncated=is_cut), output)


def _runs_along_dates(table: Table, spec: ChartSpec) -> bool:
    x = table.columns[0]
    if spec.x is None or x.type not in DATES or spec.sort or spec.limit:
        return False
    return sort_order(spec, x) is ChartSort.X_ASCENDING


def _fitting(rows: list[list[Cell]], room: int) -> list[list[Cell]]:
    """At least one row, so that paging always moves on."""
    for count, row in enumerate(rows):
        if (room := room - len(to_json(row))) < 0:
            return rows[: max(count, 1)]
    return rows


def _totals_output(totals: Totals, rows: list[list[Cell]]) -> dict[str, Any]:
    output: dict[str, Any] = {"overall": totals.overall}
    for place, (name, each) in enumerate((("by_x", totals.by_x), ("by_series", totals.by_series))):
        if each:
            shown = {row[place] for row in rows}
            output[name] = [total for total in each if total[0] in shown]
    return output
