"""Reads a dataset's rows, wherever they are. Callers pass a dataset that a guarded statement gave them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, cast

import asyncpg

from chartside.core.ciphers import SecretBox
from chartside.core.errors import Failure, data_unavailable
from chartside.db.database import PLAN_FREELY, Database, Places
from chartside.db.queries import datasets
from chartside.db.queries.datasets import Dataset, DatasetKind
from chartside.sources.connections.pool import RemoteAddress, RemoteDatabases
from chartside.sources.files.load import ROW_NUMBER
from chartside.sources.source import Column, ColumnType, Fetch, Source, Table

from . import query
from .spec import ChartSpec
from .validation import missing_columns

STATEMENT_SECONDS = 30
SLOW_WORK_WAIT_SECONDS = 180
_READING = f"{PLAN_FREELY}; set local statement_timeout = '{STATEMENT_SECONDS}s'"


def columns_of(dataset: Dataset) -> tuple[Column, ...]:
    return tuple(Column(**{**stored, "type": ColumnType(stored["type"])}) for stored in dataset.column_list)


def column_list(columns: Sequence[Column]) -> list[dict[str, Any]]:
    return [asdict(column) for column in columns]


@contextmanager
def _cause_for_editors_only(dataset: Dataset) -> Iterator[None]:
    """A connection's failure may name its host, database, user and tables, or quote a row."""
    try:
        yield
    except Failure:
        if dataset.viewer_can_see and dataset.viewer_can_edit:
            raise
        raise data_unavailable(
            "The data cannot be read from its database. Those who can edit its dataset see the cause."
        ) from None


class DataReader:
    def __init__(self, db: Database, secrets: SecretBox, allowed_hosts: Sequence[str]) -> None:
        self._db = db
        self._secrets = secrets
        self.remote = RemoteDatabases(allowed_hosts, self._fetch)
        # Slow charts and uploads get half the pool at most, so that conversations still answer.
        self.slow_work = Places(max(1, db.size // 2), SLOW_WORK_WAIT_SECONDS)

    async def chart(self, dataset: Dataset, spec: ChartSpec, max_rows: int = query.MAX_ROWS) -> Table:
        fetch, source = await self._open(dataset)
        # Named here, and alone: whoever sees a chart need not be allowed to see its dataset's other columns.
        if missing := missing_columns(spec, source.columns):
            names = ", ".join(f'"{name}"' for name in missing)
            raise data_unavailable(f"The data no longer has the column {names}, which this chart uses.")
        return await query.chart_data(fetch, source, spec, dataset.time_zone, max_rows=max_rows)

    async def preview(self, dataset: Dataset, first: int) -> Table:
        return await query.preview_rows(*await self._open(dataset), first, dataset.time_zone)

    async def find_values(self, dataset: Dataset, phrases: Sequence[str]) -> dict[str, list[str]]:
        return await query.find_values(*await self._open(dataset), phrases) if phrases else {}

    async def sample_values(self, dataset: Dataset) -> dict[str, list[str]]:
        return await query.sample_values(*await self._open(dataset))

    async def address(self, connection_id: str) -> RemoteAddress:
        stored = await datasets.ADDRESS.first(self._db, id=connection_id)
        if stored is None:
            raise data_unavailable("The connection was deleted.")
        host, port, database, username, sealed, ssl_mode = stored
        return RemoteAddress(host, port, database, username, self._secrets.open(sealed), ssl_mode)

    async def _open(self, dataset: Dataset) -> tuple[Fetch, Source]:
        if dataset.connection_id:
            return await self._open_remote(dataset, dataset.connection_id)
        place = (dataset.schema_name, dataset.relation, columns_of(dataset))
        if dataset.kind == DatasetKind.INVOICES:
            return self._fetch, Source(*place, order_key="id", scope=("dashboard_id", dataset.dashboard_id))
        return self._fetch, Source(*place, order_key=ROW_NUMBER)

    async def _open_remote(self, dataset: Dataset, connection_id: str) -> tuple[Fetch, Source]:
        with _cause_for_editors_only(dataset):
            address = await self.address(connection_id)
            source = await self.remote.relation(address, dataset.schema_name, dataset.relation)
        if (present := column_list(source.columns)) != dataset.column_list:
            await datasets.SET_COLUMNS.run(self._db, id=dataset.id, column_list=present)

        async def fetch(sql: str, values: Sequence[Any]) -> Sequence[Sequence[Any]]:
            with _cause_for_editors_only(dataset):
                return await self.remote.fetch(address)(sql, values)

        return fetch, source

    async def _fetch(self, sql: str, values: Sequence[Any]) -> Sequence[Sequence[Any]]:
        try:
            async with self.slow_work, self._db.transaction(_READING) as tx:
                # Unnamed, so that one-off statements do not crowd the connection's cache.
                statement = await tx.prepare(sql, name="")
                return cast(list[Sequence[Any]], await statement.fetch(*values))
        except asyncpg.QueryCanceledError:
            raise data_unavailable(
                f"The data took more than {STATEMENT_SECONDS} seconds to compute."
            ) from None
        except asyncpg.UndefinedTableError:
            raise data_unavailable("The dataset was replaced or deleted just now. Try again.") from None
        except asyncpg.DataError as error:
            raise data_unavailable(f"The data cannot be computed: {error.args[0]}.") from None
