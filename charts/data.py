"""Reads a dataset's rows, wherever they are. Callers pass a dataset that a guarded statement gave them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime

from chartside.core.errors import Failure, data_unavailable
from chartside.core.text import UNSTORABLE
from chartside.db.queries.datasets import Dataset, DatasetKind
from chartside.sources.connections.source import CACHE_SECONDS
from chartside.sources.registry import Sources, columns_of, upload_of
from chartside.sources.source import Column, Source, Table

from .compiler.query import Function, Query, Value
from .dataset_notes import notes_for_chart
from .profiles import CONNECTION_BOUNDS, Profile, make_profile
from .results.chart_table import MAX_ROWS, ChartComputation, read_conditions
from .results.groups import GroupReader
from .results.tables import first_rows, table_of
from .shape import effective
from .spec import ChartSpec
from .upload_profiles import UploadProfiles
from .validation import missing_columns, validate

MAX_FOUND_VALUES = 1_000
CONNECTION_PROFILE_SECONDS = 600
_SAMPLED_VALUES = 20
_MAX_SAMPLE_LENGTH = 100


@contextmanager
def _cause_for_editors_only(dataset: Dataset) -> Iterator[None]:
    """A connection's failure may name its host, database, user and tables, or quote a row."""
    try:
        yield
    except Failure:
        if not dataset.connection_id or (dataset.viewer_can_see and dataset.viewer_can_edit):
            raise
        raise data_unavailable(
            "The data cannot be read from its database. Those who can edit its dataset see the cause."
        ) from None


def _check_fit(spec: ChartSpec, columns: Sequence[Column]) -> None:
    """A spec that was valid when saved stops being so when its dataset changes."""
    # Named here, and alone: whoever sees a chart need not be allowed to see its dataset's other columns.
    if missing := missing_columns(spec, columns):
        names = ", ".join(f'"{name}"' for name in missing)
        raise data_unavailable(f"The data no longer has the column {names}, which this chart uses.")
    try:
        validate(spec, columns)
    except Failure as failure:
        raise data_unavailable(failure.message, failure.field) from None


def _with_max_age(table: Table, dataset: Dataset) -> Table:
    return replace(table, max_age_seconds=CACHE_SECONDS) if dataset.connection_id else table


class DataReader:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._cache = sources.cache
        self._groups = GroupReader(sources.cache)
        self.upload_profiles = UploadProfiles(
            sources.db, sources.database_queue, sources.uploads, sources.cache
        )

    async def chart(self, dataset: Dataset, spec: ChartSpec, max_rows: int = MAX_ROWS) -> Table:
        with _cause_for_editors_only(dataset):
            source = await self.sources.open(dataset)
        _check_fit(spec, source.relation.columns)
        with _cause_for_editors_only(dataset):
            table = await self.compute(source, spec, dataset.time_zone, datetime.now(UTC))
        table = replace(table, notes=(*table.notes, *notes_for_chart(dataset, spec)))
        return _with_max_age(first_rows(table, max_rows), dataset)

    async def with_present_columns(self, dataset: Dataset, wanted: ChartSpec | None = None) -> Dataset:
        """A connected table may have gained columns. If `wanted` names an unknown one, its database is asked anew."""
        if dataset.connection_id is None:
            return dataset
        anew = wanted is not None and bool(missing_columns(wanted, columns_of(dataset)))
        return await self.sources.connected.with_present_columns(dataset, anew)

    async def compute(self, source: Source, spec: ChartSpec, time_zone: str, now: datetime) -> Table:
        """For a spec that fits the source."""
        columns = source.relation.columns
        conditions = read_conditions(spec.filters, columns, time_zone, now)
        return await self._cache.get(
            (source.version, time_zone, spec, conditions),
            source.cache_seconds,
            lambda: ChartComputation(self._groups, source, effective(spec), conditions, time_zone).table(),
        )

    async def preview(self, dataset: Dataset, first: int) -> Table:
        """The first rows, in the file's order where there is one. `truncated` says that more follow."""
        with _cause_for_editors_only(dataset):
            source = await self.sources.open(dataset)
            columns = source.relation.columns
            values = tuple(Value(Function.RAW, column) for column in columns)
            read = await self._groups.read(source, Query((), values, dataset.time_zone, first + 1))
        cells = [[row[place] for row in read.rows[:first]] for place in range(len(columns))]
        return _with_max_age(table_of(columns, cells, not read.complete, read), dataset)

    async def profile(self, dataset: Dataset) -> Profile:
        if dataset.kind == DatasetKind.FILE:
            return await self.upload_profiles.get(upload_of(dataset))
        with _cause_for_editors_only(dataset):
            source = await self.sources.open(dataset)
            seconds = CONNECTION_PROFILE_SECONDS if source.cache_seconds else 0
            return await self._cache.get(
                (source.version, Profile), seconds, lambda: make_profile(source, CONNECTION_BOUNDS)
            )

    async def find_values(self, dataset: Dataset, phrases: Sequence[str]) -> dict[str, list[str]]:
        """For each text column that has any, its values that equal one of the phrases but for case."""
        phrases = [phrase for phrase in phrases if not UNSTORABLE.search(phrase)]
        if not phrases:
            return {}
        if dataset.kind == DatasetKind.FILE:
            pairs = await self.upload_profiles.look_up(upload_of(dataset), phrases, MAX_FOUND_VALUES)
        else:
            pairs = (await self.profile(dataset)).look_up(phrases)
        found: dict[str, list[str]] = {column.name: [] for column in columns_of(dataset)}
        for name, value in sorted(set(pairs))[:MAX_FOUND_VALUES]:
            found.setdefault(name, []).append(value)
        return {name: values for name, values in found.items() if values}

    async def sample_values(self, dataset: Dataset) -> dict[str, list[str]]:
        """For each text column that has any, its most common short values."""
        samples = {
            name: [value for value in column.values if len(value) <= _MAX_SAMPLE_LENGTH][:_SAMPLED_VALUES]
            for name, column in (await self.profile(dataset)).columns.items()
        }
        return {name: values for name, values in samples.items() if values}
