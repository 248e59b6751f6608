"""One connection to a team's PostgreSQL database, opened from its address alone."""

import asyncio
from collections.abc import Sequence
from typing import Any, cast

import asyncpg
from asyncpg.connect_utils import SessionAttribute
from sqlglot import exp

from chartside.core.errors import Failure
from chartside.db.connection import Connection
from chartside.sources.connections import failures
from chartside.sources.connections.address import RemoteAddress
from chartside.sources.connections.link import Driver, ForeignKey, Link, LinkOptions, NoTls
from chartside.sources.source import Records, Relation

from .catalog import read_foreign_keys, read_relations
from .dialect import POSTGRES, zone_name

MIN_MAJOR_VERSION = 14


class _Connection(Connection):
    """Keeps its transport, so that the bytes received can be counted."""

    def __init__(self, protocol: Any, transport: asyncio.Transport, *others: Any) -> None:
        super().__init__(protocol, transport, *others)
        self.transport = transport


class PostgresLink(Link):
    def __init__(self, connection: Connection, statement_seconds: float) -> None:
        self._connection = connection
        self._milliseconds = max(1, int(statement_seconds * 1000))

    async def run(self, sql: str, parameters: Sequence[Any], time_zone: str = "UTC") -> Records:
        # Settings last for the transaction alone, so they hold through a pooler and never outlive us there.
        await self._connection.execute(
            "BEGIN READ ONLY; SET LOCAL standard_conforming_strings = on;"
            f" SET LOCAL statement_timeout = {self._milliseconds};"
            f" SET LOCAL TIME ZONE {POSTGRES.write(exp.Literal.string(zone_name(time_zone)))}"
        )
        records = await self._connection.fetch(sql, *parameters)
        await self._connection.execute("ROLLBACK")
        return cast(Records, records)

    async def fetch(self, sql: str, time_zone: str) -> Records:
        return await self.run(sql, (), time_zone)

    async def relations(self, only: tuple[str, str] | None) -> list[Relation]:
        return await read_relations(self.run, only)

    async def foreign_keys(self, schema: str, table: str) -> list[ForeignKey]:
        return await read_foreign_keys(self.run, schema, table)

    def is_closed(self) -> bool:
        return self._connection.is_closed()

    async def close(self) -> None:
        # asyncpg asks the server to cancel an abandoned statement. Closing waits for that; terminating would not.
        await self._connection.close()


async def _connect(address: RemoteAddress, options: LinkOptions) -> Link:
    # asyncpg fills in whatever is left out from this server's PG* variables and ~/.postgresql.
    try:
        connection = await asyncpg.connect(
            connection_class=_Connection,
            host=address.host,
            port=address.port,
            database=address.database,
            user=address.user,
            password=address.password,
            ssl=options.tls or False,
            direct_tls=False,
            target_session_attrs=SessionAttribute.any,
            krbsrvname="postgres",
            gsslib="gssapi",
            server_settings={"application_name": "chartside"},
            statement_cache_size=0,  # named statements do not survive a transaction pooler
        )
    except ConnectionError as error:
        if "rejected SSL upgrade" in str(error):
            raise NoTls from None
        raise
    if (major := connection.get_server_version().major) < MIN_MAJOR_VERSION:
        connection.terminate()
        raise failures.too_old("PostgreSQL", major, MIN_MAJOR_VERSION)
    options.meter.watch(connection.transport)
    return PostgresLink(connection, options.statement_seconds)


def _explain(error: Exception, address: RemoteAddress, seconds: float) -> Failure | None:
    match error:
        case asyncpg.InvalidPasswordError():
            return failures.wrong_password(address)
        case asyncpg.InvalidAuthorizationSpecificationError():
            return failures.user_refused(address, error)
        case asyncpg.InvalidCatalogNameError():
            return failures.no_database(address)
        case asyncpg.QueryCanceledError():
            return failures.too_slow(seconds)
        case asyncpg.ReadOnlySQLTransactionError():
            return failures.would_write(address, error)
        case asyncpg.ConnectionDoesNotExistError() | asyncpg.InterfaceError():
            return failures.lost(address)
        case asyncpg.PostgresError():
            return failures.query_refused(address, f"SQLSTATE {error.sqlstate}", error)
    return None


POSTGRESQL = Driver(
    title="PostgreSQL",
    default_port=5432,
    dialect=POSTGRES,
    connect=_connect,
    errors=(asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError),
    explain=_explain,
)
