"""Tools that find and read what the asker may open."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from chartside.assistant.references import Reference, dashboard_of, home_dashboards
from chartside.assistant.workspace import Workspace
from chartside.charts.describe import describe
from chartside.charts.related import UsableColumn
from chartside.charts.snapshots import PREVIEW_ROWS, freeze_preview
from chartside.charts.spec import ChartSpec
from chartside.charts.store import spec_of
from chartside.core.json_encoding import to_json
from chartside.core.text import check_name
from chartside.db.queries.charts import Chart
from chartside.db.queries.datasets import Dataset
from chartside.sources.registry import columns_of, notes_of
from chartside.sources.source import Note, Table

from .tool import Arguments, Outcome, tool

MAX_ROWS = 200
MAX_FOUND = 50
_ROW_CHARACTERS = 12_000
_MOST_NOTES = 20


class Search(Arguments):
    words: str = Field("", description="Words that the name must contain. Leave out to list them all.")
    everywhere: bool = Field(
        False,
        description="Beside a chart, also search the other dashboards. Once you have seen anything of theirs, "
        "each change to the chart needs the person's approval.",
    )


class OneChart(Arguments):
    chart_id: str | None = Field(None, description="Leave out for this conversation's chart.")


class OneDataset(Arguments):
    dataset_id: str | None = Field(
        None, description="Leave out for the dataset of this conversation's chart."
    )


class Query(OneDataset):
    spec: ChartSpec


class NamedQuery(Query):
    name: str


def outline(reference: Reference) -> dict[str, str]:
    return {"type": type(reference).__name__.lower(), "id": reference.id, "name": reference.name}


def chart_facts(chart: Chart) -> dict[str, Any]:
    spec = spec_of(chart).model_dump(mode="json", exclude_defaults=True)
    return {
        **outline(chart),
        "dashboard_id": chart.dashboard_id,
        "dataset_id": chart.dataset_id,
        "spec": spec,
    }


def dataset_facts(dataset: Dataset) -> dict[str, Any]:
    columns = {column.name: column.type for column in columns_of(dataset)}
    return {
        **outline(dataset),
        "dashboard_id": dataset.dashboard_id,
        "rows": dataset.row_count,
        "columns": columns,
    }


def column_facts(columns: Sequence[UsableColumn]) -> dict[str, Any]:
    facts = {
        "columns": {each.name: each.type for each in columns if not each.is_measure},
        "measures_that_take_no_aggregate": [each.name for each in columns if each.is_measure],
        "formulas": {each.name: each.formula for each in columns if each.formula},
        "descriptions": {each.name: each.description for each in columns if each.description},
    }
    return {key: value for key, value in facts.items() if value}


def _notes(notes: Sequence[Note]) -> dict[str, Any]:
    return {"notes_to_tell_the_person": [note.message for note in notes[:_MOST_NOTES]]} if notes else {}


def _rows(table: Table) -> dict[str, Any]:
    """The table for the model, cut to the whole rows that fit in `_ROW_CHARACTERS`."""
    room, count = _ROW_CHARACTERS, 0
    for row in table.rows:
        if (room := room - len(to_json(row))) < 0:
            break
        count += 1
    return {
        **_notes(table.notes),
        "more_rows_not_shown": table.truncated or count < len(table.rows),
        "columns": [column.name for column in table.columns],
        "rows": table.rows[:count],
    }


@tool(Search)
async def find(workspace: Workspace, search: Search) -> Outcome:
    """Find the dashboards, charts and datasets that the person can open, by name.
    Beside a chart it searches that chart's dashboard, and the others only if nothing there matches."""
    catalog = await workspace.catalog()
    words = search.words.casefold().split()
    everything: list[Reference] = [*catalog.datasets, *catalog.charts, *catalog.dashboards]
    matches = [each for each in everything if all(word in each.name.casefold() for word in words)]
    home = (
        home_dashboards(await workspace.linked_chart()) if workspace.conversation.studio_chart_id else set()
    )
    near = [each for each in matches if dashboard_of(each) in home]
    only_near = bool(near) and not search.everywhere
    # Each match's dashboard becomes a source of the reply, so other dashboards are included only on request.
    matches = near if only_near else near + [each for each in matches if dashboard_of(each) not in home]
    shown = matches[:MAX_FOUND]
    await workspace.reply.draw_on(map(dashboard_of, shown))
    found = [{**outline(each), "dashboard_id": dashboard_of(each)} for each in shown]
    output: dict[str, Any] = {"more": matches != shown, "found": found}
    if only_near:
        output["note"] = "Other dashboards were not searched."
    return Outcome(f"Found {len(shown)} dashboards, charts and datasets.", output)


@tool(OneChart)
async def read_chart(workspace: Workspace, which: OneChart) -> Outcome:
    """Read a chart's spec and the numbers that it shows."""
    chart = await workspace.chart(which.chart_id)
    table = await workspace.chart_table(chart, MAX_ROWS)
    return Outcome(f'Read the chart "{chart.name}".', {**chart_facts(chart), **_rows(table)}, table)


@tool(OneDataset)
async def read_dataset(workspace: Workspace, which: OneDataset) -> Outcome:
    """Read a dataset's columns, and the common values of its text columns. Do this before filtering by value."""
    dataset = await workspace.dataset(which.dataset_id)
    values = await workspace.data.sample_values(dataset)
    facts = {
        **dataset_facts(dataset),
        **column_facts(await workspace.columns(dataset)),
        **_notes(notes_of(dataset)),
        "common_values": values,
    }
    return Outcome(f'Read the columns of "{dataset.name}".', facts)


@tool(Query)
async def query_data(workspace: Workspace, query: Query) -> Outcome:
    """Compute numbers from a dataset, to answer a question. Changes nothing. Use the spec type TABLE."""
    dataset = await workspace.dataset(query.dataset_id)
    table = await workspace.query(dataset, query.spec, MAX_ROWS)
    return Outcome(f'Read from "{dataset.name}": {describe(query.spec)}', _rows(table), table)


@tool(NamedQuery)
async def show_chart(workspace: Workspace, query: NamedQuery) -> Outcome:
    """Show the person a preview of a chart in the conversation, without saving it."""
    dataset = await workspace.dataset(query.dataset_id)
    table = await workspace.query(dataset, query.spec, PREVIEW_ROWS)
    preview = freeze_preview(check_name(query.name, "name"), dataset.id, query.spec, table)
    return Outcome(describe(query.spec), _rows(table), entries=[{"kind": "preview", "preview": preview}])
