"""Reads a dataset's rows, wherever they are. Callers pass a dataset that a guarded statement gave them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime
from zoneinfo import ZoneInfo

from chartside.core.errors import Failure, data_unavailable
from chartside.core.text import UNSTORABLE
from chartside.db.queries.datasets import Dataset, DatasetKind
from chartside.sources.connections.source import CACHE_SECONDS
from chartside.sources.registry import Sources, columns_of, upload_of
from chartside.sources.source import Column, Source, Table

from .compiler.query import Function, Query, Value
from .dataset_notes import notes_for_chart
from .periods import ISO_CALENDAR, Calendar
from .plan import MissingColumn, Plan
from .profiles import CONNECTION_BOUNDS, Profile, make_profile
from .results.chart_table import chart_table, read_conditions
from .results.frames import MAX_ROWS
from .results.groups import GroupReader
from .results.tables import first_rows, table_of
from .spec import ChartSpec
from .upload_profiles import UploadProfiles
from .validation import validate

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


def _fitted(spec: ChartSpec, columns: Sequence[Column], today: date) -> Plan:
    """A spec that was valid when saved stops being so when its dataset changes."""
    try:
        return validate(spec, columns, today)
    except MissingColumn as missing:
        # Named alone: whoever sees a chart need not be allowed to see its dataset's other columns.
        raise data_unavailable(
            f'The data no longer has the column "{missing.column}", which this chart uses.'
        ) from None
    except Failure as failure:
        raise data_unavailable(failure.message, failure.field) from None


def _names_unknown_column(spec: ChartSpec, columns: Sequence[Column]) -> bool:
    try:
        validate(spec, columns)
    except Failure as failure:
        return isinstance(failure, MissingColumn)
    return False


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
        now = datetime.now(ZoneInfo(dataset.time_zone))
        plan = _fitted(spec, source.relation.columns, now.date())
        with _cause_for_editors_only(dataset):
            table = await self.compute(source, plan, dataset.time_zone, now)
        table = replace(table, notes=(*table.notes, *notes_for_chart(dataset, plan)))
        return _with_max_age(first_rows(table, max_rows), dataset)

    async def with_present_columns(self, dataset: Dataset, wanted: ChartSpec | None = None) -> Dataset:
        """A connected table may have gained columns. If `wanted` names an unknown one, its database is asked anew."""
        if dataset.connection_id is None:
            return dataset
        anew = wanted is not None and _names_unknown_column(wanted, columns_of(dataset))
        return await self.sources.connected.with_present_columns(dataset, anew)

    async def compute(
        self, source: Source, plan: Plan, time_zone: str, now: datetime, calendar: Calendar = ISO_CALENDAR
    ) -> Table:
        """For a valid plan. The source must be joined with the datasets that the plan reads."""
        conditions = read_conditions(plan, time_zone, now, calendar)
        base = Query((), (), time_zone, MAX_ROWS + 1, conditions, calendar=calendar)
        return await self._cache.get(
            (source.version, plan, base),
            source.cache_seconds,
            lambda: chart_table(self._groups, source, plan, base, now),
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
