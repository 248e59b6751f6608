"""Replacing the file of a dataset."""

from chartside.charts.store import visible_dataset
from chartside.core.errors import invalid
from chartside.core.ids import Kind, check_id, new_id
from chartside.db.queries import datasets, storage, uploads
from chartside.db.queries.datasets import Dataset, DatasetKind
from chartside.resolvers.context import Context
from chartside.sources.files.load import Progress
from chartside.sources.files.options import ReadOptions

from .saving import File, after_saving, contents, lock_editable, read_file, save_reading, stored_size


async def replace(
    context: Context, dataset_id: str, file: File, options: ReadOptions, progress: Progress | None = None
) -> Dataset:
    viewer, quota = context.viewer, context.services.quota
    dataset = await lock_editable(context.db, viewer, check_id(dataset_id, Kind.DATASET, "datasetId"))
    if dataset.kind != DatasetKind.FILE:
        raise invalid("datasetId", "Only a dataset that was uploaded can be replaced by a file.")
    parsed = await read_file(context, dataset.team_id, file, options, progress)
    sources, upload_id = context.services.sources, new_id(Kind.UPLOAD)
    async with sources.database_queue.turn(dataset.team_id), context.db.transaction() as tx:
        replaced = await lock_editable(tx, viewer, dataset_id)
        (old_size,) = await storage.UPLOAD_BYTES.one(tx, id=replaced.relation)
        if stored_size(parsed) > old_size:
            await quota.require_room(tx, dataset.team_id, stored_size(parsed) - old_size)
        await uploads.DELETE.run(tx, id=replaced.relation)
        await sources.uploads.save(tx, upload_id, dataset.team_id, dataset_id, parsed.file, progress)
        await datasets.REPLACE.run(tx, id=dataset_id, **contents(upload_id, parsed))
        await save_reading(tx, dataset_id, parsed, options)
        await quota.enforce(tx, dataset.team_id)
        dataset = await visible_dataset(tx, viewer, dataset_id)
    return await after_saving(context, dataset, parsed)
