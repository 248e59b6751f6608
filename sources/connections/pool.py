"""Read-only access to the teams' own PostgreSQL databases."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import asyncpg

from chartside.core.errors import Failure, data_unavailable, invalid
from chartside.core.text import UNSTORABLE, storable
from chartside.sources.source import Relation, result_too_large

from .address import SSL_MODES, AllowedHosts, RemoteAddress
from .postgresql.catalog import Fetch, Identity, identify, read_relations
from .postgresql.link import CONNECT_SECONDS, MIN_MAJOR_VERSION, Link, explained, open_link

__all__ = ["SSL_MODES", "RemoteAddress", "RemoteDatabases"]

MAX_LINKS = 4  # to one address, from one process
IDLE_SECONDS = 30
_IDENTITY_SECONDS = 60
_REMOTE_ERRORS = (
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    OSError,
    OverflowError,
    ValueError,
)


@dataclass(slots=True)
class _Pool:
    places: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(MAX_LINKS))
    idle: dict[Link, asyncio.TimerHandle] = field(default_factory=dict)
    users: int = 0


class RemoteDatabases:
    """`own_database` runs SQL on Chartside's database, so that it can be recognised and refused."""

    def __init__(
        self, allowed_hosts: Sequence[str], own_database: Fetch, *, statement_seconds: float = 15
    ) -> None:
        self._allowed = AllowedHosts(allowed_hosts)
        self._own_database = own_database
        self._own: tuple[Identity, float] | None = None
        self._asking = asyncio.Lock()
        self._seconds = statement_seconds
        self._pools: dict[RemoteAddress, _Pool] = {}
        self._closed = False

    async def relations(self, address: RemoteAddress) -> list[Relation]:
        """What the user may select from. A fault in the address is INVALID_INPUT, with its field."""
        return await read_relations(partial(self._run, address))

    async def relation(self, address: RemoteAddress, schema: str, name: str) -> Relation:
        if not UNSTORABLE.search(schema + name):
            for source in await read_relations(self.fetch(address), (schema, name)):
                return source
        label = storable(f"{schema}.{name}")
        raise data_unavailable(f'There is no table or view {label} that "{address.user}" may read.')

    def fetch(self, address: RemoteAddress) -> Fetch:
        """Every failure is DATA_UNAVAILABLE, since whoever reads a chart did not give the address."""

        async def run(sql: str, parameters: Sequence[Any]) -> Sequence[Sequence[Any]]:
            try:
                return await self._run(address, sql, parameters)
            except Failure as failure:
                raise data_unavailable(failure.message) from None

        return run

    async def close(self) -> None:
        """Closes idle connections now, and the others as their statements end."""
        self._closed = True
        for address, pool in list(self._pools.items()):
            for link in list(pool.idle):
                self._retire(address, link)
        await asyncio.sleep(0)  # sockets close on the loop's next turn

    async def _run(self, address: RemoteAddress, sql: str, parameters: Sequence[Any]) -> Sequence[Any]:
        self._allowed.check(address)
        own = await self._own_identity()
        try:
            async with asyncio.timeout(CONNECT_SECONDS + 2 * self._seconds), self._link(address, own) as link:
                return await self._read(link, sql, parameters)
        except _REMOTE_ERRORS as error:
            raise explained(error, address, self._seconds) from None

    async def _read(self, link: Link, sql: str, parameters: Sequence[Any]) -> Sequence[Any]:
        # Settings last for the transaction alone, so they hold through a pooler and never outlive us there.
        link.meter.received = 0
        await link.execute(
            "BEGIN READ ONLY; SET LOCAL standard_conforming_strings = on;"
            f" SET LOCAL statement_timeout = {max(1, int(self._seconds * 1000))}"
        )
        try:
            records = await link.fetch(sql, *parameters)
            await link.execute("ROLLBACK")
        except _REMOTE_ERRORS:
            if link.meter.overflowed:
                raise result_too_large() from None
            raise
        return records

    @asynccontextmanager
    async def _link(self, address: RemoteAddress, own: Identity) -> AsyncIterator[Link]:
        """A connection is used again only after a clean end, and is closed once it has idled."""
        pool = self._pools.setdefault(address, _Pool())
        pool.users += 1
        link = None
        try:
            async with pool.places:
                while pool.idle and (link is None or link.is_closed()):
                    link, timer = pool.idle.popitem()
                    timer.cancel()
                if link is None or link.is_closed():
                    link = await open_link(address)
                    await self._admit(link, own)
                yield link
                if not self._closed:
                    loop = asyncio.get_running_loop()
                    pool.idle[link] = loop.call_later(IDLE_SECONDS, self._retire, address, link)
                    link = None
        finally:
            pool.users -= 1
            self._retire(address, link)

    def _retire(self, address: RemoteAddress, link: Link | None) -> None:
        pool = self._pools[address]
        if link is not None:
            if timer := pool.idle.pop(link, None):
                timer.cancel()
            link.terminate()
        if not pool.users and not pool.idle:
            del self._pools[address]

    async def _admit(self, link: Link, own: Identity) -> None:
        if own.may_be(await identify(partial(self._read, link))):
            raise invalid("database", "That is Chartside's own database, which cannot be connected.")
        if (major := link.get_server_version().major) < MIN_MAJOR_VERSION:
            raise invalid(
                "host", f"That is PostgreSQL {major}; a connection needs {MIN_MAJOR_VERSION} or later."
            )

    async def _own_identity(self) -> Identity:
        # Asked again now and then, as an upgrade or a restore changes it under a running server.
        async with self._asking:
            if self._own is None or self._own[1] < time.monotonic():
                self._own = await identify(self._own_database), time.monotonic() + _IDENTITY_SECONDS
            return self._own[0]
