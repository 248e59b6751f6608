"""A table of a team's own database as a source."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import ClassVar

from chartside.sources.dialect import Dialect
from chartside.sources.source import Records, Relation

from .address import RemoteAddress
from .pool import RemoteDatabases
from .postgresql.dialect import POSTGRES

CACHE_SECONDS = 30


@dataclass(frozen=True, slots=True)
class ConnectionSource:
    databases: RemoteDatabases
    address: RemoteAddress
    relation: Relation
    version: Hashable

    dialect: ClassVar[Dialect] = POSTGRES
    cache_seconds: ClassVar[float] = CACHE_SECONDS

    async def fetch(self, sql: str, time_zone: str) -> Records:
        return await self.databases.fetch(self.address)(sql, ())
