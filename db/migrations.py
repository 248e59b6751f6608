"""Brings a database to this program's version."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from .connection import connect
from .programs import MIN_MAJOR_VERSION, SetupError

if TYPE_CHECKING:
    from collections.abc import Callable

    from alembic.config import Config

FOLDER = Path(__file__).parents[1] / "alembic"
LOCK = 0x43484152


def known_revisions() -> list[str]:
    """Oldest first. Read from the file names, so that an up-to-date start need not load Alembic."""
    return sorted(path.name.split("_")[0] for path in (FOLDER / "versions").glob("[0-9]*.py"))


async def stored_revision(url: str) -> str | None:
    connection = await connect(url)
    try:
        if connection.get_server_version().major < MIN_MAJOR_VERSION:
            raise SetupError(f"Chartside needs PostgreSQL {MIN_MAJOR_VERSION} or later.")
        if (encoding := await connection.fetchval("show server_encoding")) != "UTF8":
            raise SetupError(f"The database's encoding is {encoding}; Chartside needs UTF8.")
        if not await connection.fetchval("select to_regclass('alembic_version')::text"):
            return None
        revision: str | None = await connection.fetchval("select version_num from alembic_version")
        return revision
    finally:
        connection.terminate()


def refuse_newer(revision: str | None, what: str = "The database") -> None:
    known = known_revisions()
    if revision and revision not in known:
        raise SetupError(
            f"{what} is at revision {revision}, which a newer Chartside or another program wrote; "
            f"this one knows up to {known[-1]}. Upgrade Chartside, or give it a database of its own."
        )


async def migrate(url: str) -> None:
    stored = await stored_revision(url)
    refuse_newer(stored)
    if stored != known_revisions()[-1]:
        from alembic import command
        from alembic.util import CommandError
        from sqlalchemy.exc import DBAPIError

        try:
            await run_alembic(url, lambda config: command.upgrade(config, "head"))
        except CommandError:
            refuse_newer(await stored_revision(url))  # a newer instance took the lock first
            raise
        except DBAPIError as error:
            cause = error.orig and (error.orig.__cause__ or error.orig)
            raise SetupError(f"The database could not be migrated, and is unchanged: {cause}") from None


async def run_alembic(url: str, run: "Callable[[Config], object]") -> None:
    """Runs an Alembic command in one transaction, under a lock that other instances wait for."""
    from alembic.config import Config
    from sqlalchemy import NullPool, func, select, text
    from sqlalchemy.ext.asyncio import create_async_engine

    engine = create_async_engine(
        "postgresql+asyncpg://",
        poolclass=NullPool,
        connect_args={
            "async_creator_fn": partial(connect, url, any_duration=True),
            # A transaction pooler keeps no named statements.
            "prepared_statement_cache_size": 0,
            "prepared_statement_name_func": lambda: f"migration_{uuid4().hex}",
        },
    )
    try:
        async with engine.begin() as connection:
            await connection.execute(select(func.pg_advisory_xact_lock(LOCK)))
            # A migration that waits for a table makes every later request wait behind it.
            await connection.execute(text("set local lock_timeout = '30s'"))
            config = Config()
            config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
            config.attributes["connection"] = connection.sync_connection
            await connection.run_sync(lambda _: run(config))
    finally:
        await engine.dispose()
