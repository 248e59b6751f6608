"""Opens the database that the settings name, or else the local one."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import NamedTuple

import asyncpg

from chartside.db.cluster import LocalCluster
from chartside.db.connection import Connection, DatabaseUnavailable, connect
from chartside.db.migrations import migrate
from chartside.db.programs import SetupError
from chartside.db.url import CHANNEL_BINDING_NOTICE, parse_url
from chartside.resolvers.settings import Settings

_DATABASE_ERRORS = (DatabaseUnavailable, asyncpg.PostgresError, asyncpg.InterfaceError)

logger = logging.getLogger("chartside")


class Storage(NamedTuple):
    url: str
    cluster: LocalCluster | None


@contextmanager
def explaining_database_errors(setting: str = "CHARTSIDE_DATABASE_URL") -> Iterator[None]:
    try:
        yield
    except ValueError:  # its text can quote a piece of the password
        raise SetupError(
            f"{setting} is not a URL such as postgresql://USER:PASSWORD@HOST:5432/NAME. "
            "In a password, write @ : / ? # and % as %40 %3A %2F %3F %23 and %25."
        ) from None
    except _DATABASE_ERRORS as error:
        raise SetupError(f"The database cannot be used: {error}") from None


@asynccontextmanager
async def connected(url: str, setting: str = "CHARTSIDE_DATABASE_URL") -> AsyncIterator[Connection]:
    with explaining_database_errors(setting):
        connection = await connect(url)
    try:
        yield connection
    except _DATABASE_ERRORS as error:
        raise SetupError(f"The database cannot be used: {error}") from None
    finally:
        connection.terminate()


def has_storage(settings: Settings) -> bool:
    """Whether a database is configured, or a local one already exists."""
    return settings.database_url is not None or os.path.exists(LocalCluster(settings.home).data)


@asynccontextmanager
async def open_storage(settings: Settings, *, migrated: bool = True) -> AsyncIterator[Storage]:
    async with AsyncExitStack() as stack:
        url, cluster = settings.database_url, None
        if url is None:
            cluster = LocalCluster(settings.home)
            stack.push_async_callback(asyncio.to_thread, cluster.stop)
            try:
                url = await asyncio.to_thread(cluster.start)
            except OSError as error:
                raise SetupError(f"The local database cannot use {settings.home}: {error}") from None
        if migrated:
            with explaining_database_errors("CHARTSIDE_DATABASE_LISTEN_URL"):
                binding = parse_url(settings.database_listen_url or "").requires_channel_binding
            with explaining_database_errors():
                if binding or parse_url(url).requires_channel_binding:
                    logger.warning(CHANNEL_BINDING_NOTICE)
                await migrate(url)
        yield Storage(url, cluster)
