"""Removes what nothing needs any more. Any number of instances may do so at once."""

from contextlib import suppress
from datetime import timedelta

import asyncpg
from sqlalchemy import column, delete, exists, func, select, table

from .database import PLAN_FREELY, Database
from .queries import history
from .statements import Trusted
from .tables.base import DATASET_SCHEMA
from .tables.conversations import conversation_change, idempotency_key
from .tables.dashboards import dataset
from .tables.people import one_time_link, sign_in_attempt, token

_EXPIRED = [
    Trusted(delete(stamp.table).where(stamp < func.now() - age))
    for stamp, age in (
        (idempotency_key.c.created_at, timedelta(days=7)),
        (one_time_link.c.expires_at, timedelta(0)),
        (sign_in_attempt.c.created_at, timedelta(hours=1)),
        # Not at once: a turn may outlast the token that started it.
        (token.c.expires_at, timedelta(hours=1)),
    )
]
_EXPIRED.append(
    Trusted(
        delete(conversation_change).where(
            conversation_change.c.indexed,
            conversation_change.c.created_at < func.now() - timedelta(minutes=10),
        )
    )
)

_tables = table("pg_tables", column("schemaname"), column("tablename"), schema="pg_catalog")
_in_use = exists().where(dataset.c.schema_name == DATASET_SCHEMA, dataset.c.relation == _tables.c.tablename)
_UNUSED_TABLES = Trusted(
    select(func.quote_ident(_tables.c.tablename)).where(_tables.c.schemaname == DATASET_SCHEMA, ~_in_use)
)


async def remove_expired(db: Database) -> None:
    for statement in _EXPIRED:
        await statement.run(db)


async def apply_retention(db: Database) -> None:
    for team_id, days in await history.RETAINING_TEAMS.all(db):
        while await history.ERASE_OLDER.all(db, team_id=team_id, days=days):
            pass


async def drop_unused_tables(db: Database) -> None:
    """Dropped here rather than with their dataset, so that no change waits for a chart that still reads one."""
    async with db.transaction(PLAN_FREELY) as tx:
        unused = await _UNUSED_TABLES.all(tx)
    for (name,) in unused:
        with suppress(asyncpg.LockNotAvailableError):
            async with db.transaction("set local lock_timeout = '100ms'") as tx:
                await tx.execute(f"drop table if exists {DATASET_SCHEMA}.{name}")
