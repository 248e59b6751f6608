"""A table of a team's own database as a source."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import ClassVar

from chartside.sources.dialect import Dialect
from chartside.sources.source import Records, Relation

from .address import RemoteAddress
from .kinds import DRIVERS
from .pool import RemoteDatabases

CACHE_SECONDS = 30


@dataclass(frozen=True, slots=True)
class ConnectionSource:
    databases: RemoteDatabases
    address: RemoteAddress
    relation: Relation
    version: Hashable

    cache_seconds: ClassVar[float] = CACHE_SECONDS

    @property
    def dialect(self) -> Dialect:
        return DRIVERS[self.address.kind].dialect

    async def fetch(self, sql: str, time_zone: str) -> Records:
        return await self.databases.fetch(self.address, sql, time_zone)
