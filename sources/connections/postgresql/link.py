"""One connection to a team's database: opened from its address alone, and metered."""

import asyncio
import socket
import ssl
from functools import cache
from typing import TYPE_CHECKING, Any

import asyncpg
from asyncpg.connect_utils import SessionAttribute

from chartside.core.errors import Failure, data_unavailable, invalid
from chartside.sources.connections.address import RemoteAddress
from chartside.sources.source import MAX_RESULT_BYTES

CONNECT_SECONDS = 10
MIN_MAJOR_VERSION = 14

if TYPE_CHECKING:
    _Connection = asyncpg.Connection[asyncpg.Record]
else:
    _Connection = asyncpg.Connection


class Meter(asyncio.Protocol):
    """Stands between the socket and asyncpg, which would otherwise buffer a row of any size."""

    def __init__(self, protocol: asyncio.Protocol, transport: asyncio.Transport) -> None:
        self._protocol = protocol
        self._transport = transport
        self.received = 0

    @property
    def overflowed(self) -> bool:
        return self.received > MAX_RESULT_BYTES

    def data_received(self, data: bytes) -> None:
        self.received += len(data)
        if self.overflowed:
            self._transport.abort()
        else:
            self._protocol.data_received(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._protocol.connection_lost(exc)

    def pause_writing(self) -> None:
        self._protocol.pause_writing()

    def resume_writing(self) -> None:
        self._protocol.resume_writing()


class Link(_Connection):
    def __init__(self, protocol: Any, transport: Any, *others: Any) -> None:
        super().__init__(protocol, transport, *others)
        self.meter = Meter(protocol, transport)
        transport.set_protocol(self.meter)


async def open_link(address: RemoteAddress) -> Link:
    if address.ssl_mode == "disable":
        return await _connect(address, False)
    try:
        return await _connect(address, await asyncio.to_thread(_tls, address.ssl_mode == "verify-full"))
    except ConnectionError as error:
        if address.ssl_mode == "prefer" and _offers_no_tls(error):
            return await _connect(address, False)
        raise


async def _connect(address: RemoteAddress, tls: ssl.SSLContext | bool) -> Link:
    # asyncpg fills in whatever is left out from this server's PG* variables and ~/.postgresql.
    return await asyncpg.connect(
        host=address.host,
        port=address.port,
        database=address.database,
        user=address.user,
        password=address.password,
        ssl=tls,
        direct_tls=False,
        target_session_attrs=SessionAttribute.any,
        krbsrvname="postgres",
        gsslib="gssapi",
        server_settings={"application_name": "chartside"},
        timeout=CONNECT_SECONDS,
        statement_cache_size=0,  # named statements do not survive a transaction pooler
        connection_class=Link,
    )


@cache
def _tls(verified: bool) -> ssl.SSLContext:
    if verified:
        return ssl.create_default_context()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


def _offers_no_tls(error: Exception) -> bool:
    return isinstance(error, ConnectionError) and "rejected SSL upgrade" in str(error)


def explained(error: Exception, address: RemoteAddress, seconds: float) -> Failure:
    """What went wrong, without the password."""
    place = f"{address.host} on port {address.port}"
    said = str(error).replace(address.password, "…") if address.password else str(error)
    said = said.partition("\n")[0][:500]
    match error:
        case asyncpg.InvalidPasswordError():
            return invalid("password", f'The database refused the password of user "{address.user}".')
        case asyncpg.InvalidAuthorizationSpecificationError():
            return invalid("user", f'The database did not let user "{address.user}" in. {said}'.strip())
        case asyncpg.InvalidCatalogNameError():
            return invalid("database", f'There is no database "{address.database}" at {place}.')
        case ssl.SSLCertVerificationError():
            return invalid("sslMode", f"The certificate of {place} is not trusted: {error.verify_message}.")
        case _ if _offers_no_tls(error):
            return invalid("sslMode", f"The database at {place} does not offer TLS.")
        case asyncpg.QueryCanceledError():
            message = f"The query was stopped; it may run for {seconds:g} seconds. Filter it to fewer rows."
        case asyncpg.ReadOnlySQLTransactionError():
            message = f"Connections are read-only, and this query would write. {said}"
        case asyncpg.ConnectionDoesNotExistError() | asyncpg.InterfaceError():
            message = f"The connection to {place} was lost."
        case asyncpg.PostgresError():
            message = f"The database refused the query (SQLSTATE {error.sqlstate}). {said}"
        case TimeoutError():
            message = f"The database at {place} did not answer in time."
        case socket.gaierror() | UnicodeError():
            message = f"The host {address.host} was not found."
        case ConnectionRefusedError():
            message = f"Nothing accepts connections at {place}."
        case OSError():
            message = f"No PostgreSQL database could be reached at {place}."
        case OverflowError() | ValueError():
            message = "The result holds a value that cannot be shown, such as a date outside years 1 to 9999."
        case _:
            message = f"What answers at {place} does not behave like PostgreSQL."
    return data_unavailable(message.strip())
