"""Datasets made from files."""

import os
from contextlib import suppress
from dataclasses import asdict
from pathlib import PurePath
from typing import BinaryIO, NamedTuple

from chartside.charts.store import editable_dashboard, visible_dataset
from chartside.core.errors import invalid
from chartside.core.ids import Kind, check_id, new_id
from chartside.core.text import MAX_NAME_LENGTH, check_name, storable
from chartside.db.access import require_editor
from chartside.db.database import Queryable
from chartside.db.queries import datasets, storage, uploads
from chartside.db.queries.datasets import Dataset, DatasetKind
from chartside.db.queries.dependents import require_unblocked
from chartside.db.statements import Viewer
from chartside.resolvers.context import Context
from chartside.resolvers.results import Deleted
from chartside.sources.files.load import Progress
from chartside.sources.files.options import ReadOptions
from chartside.sources.files.parsed import ParsedTable
from chartside.sources.source import Note, Table, columns_to_json
from chartside.sources.uploads.store import ROWS

from .reading import read_for_caller

MAX_PREVIEW_ROWS = 1000


class File(NamedTuple):
    content: BinaryIO
    name: str


class FilePreview(NamedTuple):
    table: Table
    last_rows: Table
    notes: tuple[Note, ...]
    row_count: int
    sheets: tuple[str, ...]
    sheet: str | None


async def preview(context: Context, dataset: Dataset, first: int) -> Table:
    if not 1 <= first <= MAX_PREVIEW_ROWS:
        raise invalid("first", f"first must be between 1 and {MAX_PREVIEW_ROWS}, not {first}.")
    return await read_for_caller(context, context.services.data.preview(dataset, first))


async def _read(
    context: Context, team_id: str, file: File, options: ReadOptions, progress: Progress | None = None
) -> ParsedTable:
    context.services.limits.uploads.spend(context.viewer.id)
    return await context.services.sources.read_file(team_id, file.content, file.name, options, progress)


def _size(parsed: ParsedTable) -> int:
    return os.fstat(parsed.file.fileno()).st_size


def _contents(upload_id: str, parsed: ParsedTable) -> dict[str, object]:
    columns = columns_to_json(parsed.columns)
    return {"column_list": columns, "row_count": parsed.row_count, "schema_name": "", "relation": upload_id}


async def _save_reading(tx: Queryable, dataset_id: str, parsed: ParsedTable, options: ReadOptions) -> None:
    notes, used = [asdict(note) for note in parsed.notes], asdict(options) | {"sheet": parsed.sheet}
    await datasets.SET_READING.run(tx, id=dataset_id, note_list=notes, read_options=used)


async def _after_saving(context: Context, dataset: Dataset, parsed: ParsedTable) -> Dataset:
    with suppress(OSError):  # the upload is safe in the database, and the first chart will say what is wrong
        await context.services.sources.uploads.keep_copy(dataset.relation, ROWS, parsed.file)
    context.services.data.upload_profiles.uploaded.set()
    return dataset


async def preview_file(context: Context, dashboard_id: str, file: File, options: ReadOptions) -> FilePreview:
    dashboard = await editable_dashboard(
        context.db, context.viewer, check_id(dashboard_id, Kind.DASHBOARD, "dashboardId")
    )
    parsed = await _read(context, dashboard.team_id, file, options)
    return FilePreview(
        parsed.preview(20), parsed.ending(), parsed.notes, parsed.row_count, parsed.sheets, parsed.sheet
    )


async def upload(
    context: Context,
    dashboard_id: str,
    file: File,
    name: str | None,
    options: ReadOptions,
    progress: Progress | None = None,
) -> Dataset:
    viewer, quota, dataset_id = context.viewer, context.services.quota, new_id(Kind.DATASET)
    if name is None:
        name = storable(PurePath(file.name).stem)[:MAX_NAME_LENGTH].strip() or "Dataset"
    name = check_name(name, "name")
    check_id(dashboard_id, Kind.DASHBOARD, "dashboardId")
    team_id = (await editable_dashboard(context.db, viewer, dashboard_id)).team_id
    await quota.require_room(context.db, team_id)
    parsed = await _read(context, team_id, file, options, progress)
    await quota.require_room(context.db, team_id, _size(parsed))
    sources, upload_id = context.services.sources, new_id(Kind.UPLOAD)
    async with sources.database_queue.turn(team_id), context.db.transaction() as tx:
        await editable_dashboard(tx, viewer, dashboard_id)
        await datasets.INSERT.run(
            tx,
            id=dataset_id,
            team_id=team_id,
            dashboard_id=dashboard_id,
            name=name,
            kind=DatasetKind.FILE,
            connection_id=None,
            **_contents(upload_id, parsed),
        )
        await _save_reading(tx, dataset_id, parsed, options)
        await sources.uploads.save(tx, upload_id, team_id, dataset_id, parsed.file, progress)
        await quota.enforce(tx, team_id)
        dataset = await visible_dataset(tx, viewer, dataset_id)
    return await _after_saving(context, dataset, parsed)


async def _editable(db: Queryable, viewer: Viewer, dataset_id: str) -> Dataset:
    dataset = await datasets.LOCK.first(db, viewer, id=dataset_id)
    return require_editor(dataset, "dataset")


async def replace(
    context: Context, dataset_id: str, file: File, options: ReadOptions, progress: Progress | None = None
) -> Dataset:
    viewer, quota = context.viewer, context.services.quota
    dataset = await _editable(context.db, viewer, check_id(dataset_id, Kind.DATASET, "datasetId"))
    if dataset.kind != DatasetKind.FILE:
        raise invalid("datasetId", "Only a dataset that was uploaded can be replaced by a file.")
    parsed = await _read(context, dataset.team_id, file, options, progress)
    sources, upload_id = context.services.sources, new_id(Kind.UPLOAD)
    async with sources.database_queue.turn(dataset.team_id), context.db.transaction() as tx:
        replaced = await _editable(tx, viewer, dataset_id)
        (old_size,) = await storage.UPLOAD_BYTES.one(tx, id=replaced.relation)
        if _size(parsed) > old_size:
            await quota.require_room(tx, dataset.team_id, _size(parsed) - old_size)
        await uploads.DELETE.run(tx, id=replaced.relation)
        await sources.uploads.save(tx, upload_id, dataset.team_id, dataset_id, parsed.file, progress)
        await datasets.REPLACE.run(tx, id=dataset_id, **_contents(upload_id, parsed))
        await _save_reading(tx, dataset_id, parsed, options)
        await quota.enforce(tx, dataset.team_id)
        dataset = await visible_dataset(tx, viewer, dataset_id)
    return await _after_saving(context, dataset, parsed)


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
