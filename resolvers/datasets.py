"""Datasets made from files."""

from collections.abc import Callable
from pathlib import PurePath
from typing import BinaryIO, NamedTuple

from ..charts.data import column_list
from ..charts.source import Table
from ..charts.store import editable_dashboard, visible_dataset
from ..charts.tables.load import read_table, store_table
from ..charts.tables.options import ReadOptions
from ..charts.tables.parsed import ParsedTable
from ..db import datasets
from ..db.access import require_editor
from ..db.database import Connection, Queryable
from ..db.datasets import Dataset, DatasetKind
from ..db.dependents import require_unblocked
from ..db.errors import invalid
from ..db.ids import Kind, check_id, new_id
from ..db.statements import Viewer
from ..db.tables.base import DATASET_SCHEMA
from ..db.text import LONGEST_NAME, check_name, storable
from .context import Context
from .results import Deleted

LONGEST_PREVIEW = 1000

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
    if not 1 <= first <= LONGEST_PREVIEW:
        raise invalid("first", f"first must be between 1 and {LONGEST_PREVIEW}, not {first}.")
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
        name = storable(PurePath(file.name).stem)[:LONGEST_NAME].strip() or "Dataset"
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
