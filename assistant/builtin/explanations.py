"""Answers "why did it drop in March?": finds the period that is meant, and words what `explain_change` found."""

from datetime import date
from itertools import groupby

from chartside.assistant.workspace import Workspace
from chartside.charts.drawing.labels import value_label
from chartside.charts.results.frames import MAX_ROWS
from chartside.charts.spec import Aggregate, ChartSort, ChartSpec, ChartType, Measure
from chartside.sources.source import Cell, Table

from .intents import WhyQuestion
from .markdown import plain

_GROUPS_NAMED = 2


async def day_meant(workspace: Workspace, question: WhyQuestion) -> date | None:
    """A month with no year is the latest of that name that the chart shows."""
    if isinstance(question.when, date):
        return question.when
    spec = question.spec
    periods = ChartSpec(
        type=ChartType.TABLE,
        x=spec.x,
        time_grain=spec.time_grain,
        measures=(Measure(aggregate=Aggregate.COUNT),),
        filters=spec.filters,
        fields=spec.fields,
        sort=ChartSort.X_DESCENDING,
    )
    table = await workspace.query(await workspace.dataset(question.dataset_id), periods, MAX_ROWS)
    starts = (date.fromisoformat(str(row[0])) for row in table.rows if row[0] is not None)
    return next((each for each in starts if each.month == question.when), None)


def explanation(headline: str, table: Table) -> str:
    """In Markdown."""

    def words(row: list[Cell]) -> str:
        _, group, before, after, part, _ = row
        old, new, size = (value_label(each, table.columns[2]) for each in (before, after, part))
        if part is None:
            return f"{group} (from {old} to {new})"
        return f"{group} ({'' if size.startswith('-') else '+'}{size})"

    lines = []
    for column, rows in groupby(table.rows, lambda row: row[0]):
        if moved := [row for row in rows if row[4] != 0][:_GROUPS_NAMED]:
            lines.append("- " + plain(f"By {column}: {', '.join(map(words, moved))}"))
    blocks = [plain(headline), "These groups moved it most:" if lines else "", "\n".join(lines)]
    return "\n\n".join(filter(None, [*blocks, plain(" ".join(note.message for note in table.notes))]))
