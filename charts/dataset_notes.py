"""What a chart must pass on from the notes of its dataset.

Someone may see a chart and not its dataset. So these notes name only columns that the chart uses, and quote no cell.
"""

from collections.abc import Iterator

from chartside.db.queries.datasets import Dataset
from chartside.sources.registry import notes_of
from chartside.sources.source import Note

from .plan import Plan


def notes_for_chart(dataset: Dataset, plan: Plan) -> Iterator[Note]:
    used = [column.name for column in plan.columns]
    for note in notes_of(dataset):
        if note.code == "values_set_aside" and note.values["column"] in used:
            column, count = note.values["column"], note.values["count"]
            values = "1 value" if count == 1 else f"{count:,} values"
            message = f'This leaves out {values} of "{column}" that could not be read from the file.'
            yield Note("values_left_out", message, {"column": column, "count": count})
        elif note.code == "possible_totals":
            yield Note("may_include_totals", "The file may have a row of totals, which would be counted too.")
