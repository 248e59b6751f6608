"""Datasets made from files."""

from collections.abc import Callable
from pathlib import PurePath
from typing import BinaryIO, NamedTuple

from chartside.charts.data import column_list
from chartside.charts.store import editable_dashboard, visible_dataset
from chartside.core.errors import invalid
from chartside.core.ids import Kind, check_id, new_id
from chartside.core.text import MAX_NAME_LENGTH, check_name, storable
from chartside.db.access import require_editor
from chartside.db.database import Connection, Queryable
from chartside.db.queries import datasets
from chartside.db.queries.datasets import Dataset, DatasetKind
from chartside.db.queries.dependents import require_unblocked
from chartside.db.statements import Viewer
from chartside.db.tables.base import DATASET_SCHEMA
from chartside.resolvers.context import Context
from chartside.resolvers.results import Deleted
from chartside.sources.files.load import read_table, store_table
from chartside.sources.files.options import ReadOptions
from chartside.sources.files.parsed import ParsedTable
from chartside.sources.source import Table

MAX_PREVIEW_ROWS = 1000

Progress = Callable[[str, float], None]


class File(NamedTuple):
    content: BinaryIO
    name: str


class FilePreview(NamedTuple):
    table: Table
    row_count: int
    sheets: tuple[str, ...]
    sheet: str | None


async def preview(context: Context, dataset: Dataset, first: int) -> Table:
    if not 1 <= first <= MAX_PREVIEW_ROWS:
        raise invalid("first", f"first must be between 1 and {MAX_PREVIEW_ROWS}, not {first}.")
    return await context.services.data.preview(dataset, first)


async def _read(
    context: Context, file: File, options: ReadOptions, progress: Progress | None = None
) -> ParsedTable:
    context.services.limits.uploads.spend(context.viewer.id)
    return await read_table(file.content, file.name, options, progress)


async def _store(tx: Connection, parsed: ParsedTable, progress: Progress | None) -> dict[str, object]:
    """A new table each time, so that readers of the old one are never held up."""
    relation = new_id(Kind.DATASET)
    await store_table(tx, parsed, DATASET_SCHEMA, relation, progress)
    return {
        "column_list": column_list(parsed.columns),
        "row_count": parsed.row_count,
        "schema_name": DATASET_SCHEMA,
        "relation": relation,
    }


async def preview_file(context: Context, dashboard_id: str, file: File, options: ReadOptions) -> FilePreview:
    await editable_dashboard(
        context.db, context.viewer, check_id(dashboard_id, Kind.DASHBOARD, "dashboardId")
    )
    parsed = await _read(context, file, options)
    return FilePreview(parsed.preview(20), parsed.row_count, parsed.sheets, parsed.sheet)


async def upload(
    context: Context,
    dashboard_id: str,
    file: File,
    name: str | None,
    options: ReadOptions,
    progress: Progress | None = None,
) -> Dataset:
    viewer, dataset_id = context.viewer, new_id(Kind.DATASET)
    if name is None:
        name = storable(PurePath(file.name).stem)[:MAX_NAME_LENGTH].strip() or "Dataset"
    name = check_name(name, "name")
    await editable_dashboard(context.db, viewer, check_id(dashboard_id, Kind.DASHBOARD, "dashboardId"))
    parsed = await _read(context, file, options, progress)
    async with context.services.data.slow_work, context.db.transaction() as tx:
        contents = await _store(tx, parsed, progress)
        dashboard = await editable_dashboard(tx, viewer, dashboard_id)
        await datasets.INSERT.run(
            tx,
            id=dataset_id,
            team_id=dashboard.team_id,
            dashboard_id=dashboard_id,
            name=name,
            kind=DatasetKind.FILE,
            connection_id=None,
            **contents,
        )
        return await visible_dataset(tx, viewer, dataset_id)


async def _editable(db: Queryable, viewer: Viewer, dataset_id: str) -> Dataset:
    dataset = await datasets.LOCK.first(db, viewer, id=dataset_id)
    return require_editor(dataset, "dataset")


async def replace(
    context: Context, dataset_id: str, file: File, options: ReadOptions, progress: Progress | None = None
) -> Dataset:
    viewer = context.viewer
    if (
        await _editable(context.db, viewer, check_id(dataset_id, Kind.DATASET, "datasetId"))
    ).kind != DatasetKind.FILE:
        raise invalid("datasetId", "Only a dataset that was uploaded can be replaced by a file.")
    parsed = await _read(context, file, options, progress)
    async with context.services.data.slow_work, context.db.transaction() as tx:
        contents = await _store(tx, parsed, progress)
        await _editable(tx, viewer, dataset_id)
        await datasets.REPLACE.run(tx, id=dataset_id, **contents)
        return await visible_dataset(tx, viewer, dataset_id)


async def rename(context: Context, dataset_id: str, name: str) -> Dataset:
    name = check_name(name, "name")
    async with context.db.transaction() as tx:
        dataset = await _editable(tx, context.viewer, check_id(dataset_id, Kind.DATASET, "datasetId"))
        await datasets.RENAME.run(tx, id=dataset_id, name=name)
    return dataset._replace(name=name)


async def delete(context: Context, dataset_id: str) -> Deleted:
    async with context.db.transaction() as tx:
        dataset = await _editable(tx, context.viewer, check_id(dataset_id, Kind.DATASET, "id"))
        dependents = await require_unblocked(tx, context.viewer, dataset.team_id, dataset_id)
        await datasets.DELETE.run(tx, id=dataset_id)
    return Deleted(dataset_id, dependents)
