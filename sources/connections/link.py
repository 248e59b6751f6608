"""What each kind of database provides: a link, which is one open connection, and the means to open one."""

import asyncio
import ssl
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple

from chartside.core.errors import Failure
from chartside.sources.dialect import Dialect
from chartside.sources.source import MAX_RESULT_BYTES, Records, Relation

from .address import RemoteAddress


class NoTls(ConnectionError):
    """The server does not offer TLS."""


class Meter:
    """Counts the bytes that a link receives for one request."""

    def __init__(self) -> None:
        self.received = 0

    @property
    def overflowed(self) -> bool:
        return self.received > MAX_RESULT_BYTES

    def watch(self, transport: asyncio.Transport) -> None:
        """Counts what arrives on a socket, and closes it at the limit: a driver buffers a row of any size."""
        protocol = transport.get_protocol()
        assert isinstance(protocol, asyncio.Protocol)
        transport.set_protocol(_MeteredProtocol(self, protocol, transport))


class _MeteredProtocol(asyncio.Protocol):
    def __init__(self, meter: Meter, protocol: asyncio.Protocol, transport: asyncio.Transport) -> None:
        self._meter, self._protocol, self._transport = meter, protocol, transport

    def data_received(self, data: bytes) -> None:
        self._meter.received += len(data)
        if self._meter.overflowed:
            self._transport.abort()
        else:
            self._protocol.data_received(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._protocol.connection_lost(exc)

    def pause_writing(self) -> None:
        self._protocol.pause_writing()

    def resume_writing(self) -> None:
        self._protocol.resume_writing()


class LinkOptions(NamedTuple):
    tls: ssl.SSLContext | None
    statement_seconds: float  # for the server to enforce
    meter: Meter


class ForeignKey(NamedTuple):
    """Of one column, to a table that the account may not be allowed to read."""

    column: str
    other_schema: str
    other_table: str
    other_column: str


class Link(ABC):
    """Serves one request at a time. After any error it is closed, and not used again."""

    @abstractmethod
    async def fetch(self, sql: str, time_zone: str) -> Records:
        """Runs one statement, read-only, with the session in that time zone."""

    @abstractmethod
    async def relations(self, only: tuple[str, str] | None) -> list[Relation]:
        """The tables and views that the account may read, or only the one with this schema and name."""

    async def foreign_keys(self, schema: str, table: str) -> list[ForeignKey]:
        """Empty for a kind of database that has none."""
        return []

    @abstractmethod
    def is_closed(self) -> bool: ...

    @abstractmethod
    async def close(self) -> None:
        """Also stops a statement that is still running on the server. Lets go of its socket if cancelled."""


@dataclass(frozen=True, slots=True)
class Driver:
    title: str
    default_port: int
    dialect: Dialect
    connect: Callable[[RemoteAddress, LinkOptions], Awaitable[Link]]
    """Raises `NoTls` if TLS is asked for and not offered, and a `Failure` for a version that is too old."""
    errors: tuple[type[Exception], ...]
    """What its client library raises, beside OSError and ValueError."""
    explain: Callable[[Exception, RemoteAddress, float], Failure | None]
    """Gets the error, the address and the statement's time limit. None leaves it to `failures.explain`."""
