"""One connection to PostgreSQL, with a watchdog so that no statement hangs for ever.

A long statement and a dead connection are both silent, so no fixed timeout suits both. After a few silent
seconds, a watchdog asks PostgreSQL over a new connection whether the statement is still running.
"""

import asyncio
import errno
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import asyncpg

from .url import CHANNEL_BINDING_NOTICE, DatabaseUrl, parse_url

if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.Connection[asyncpg.Record]
else:
    Connection = asyncpg.Connection

TICK_SECONDS = 1.0
SILENT_TICKS = 3  # between checks that the statement is still running
MAX_UNCONFIRMED_SECONDS = 60.0  # while the server is up, but too busy to answer that check
MAX_STATEMENT_SECONDS = 900.0

# The methods of asyncpg's protocol that wait for the server. Every statement, cursor and COPY uses them.
_WAITING_METHODS = (
    *("prepare", "bind", "execute", "bind_execute", "bind_execute_many", "query"),
    *("copy_in", "copy_out", "close_portal", "close_statement", "close"),
)
# A pooler hides which process serves a connection, so there any long statement of this user counts.
_IS_RUNNING = """
    select exists (
        select from pg_stat_activity
        where datname = current_database() and usename = session_user and pid <> pg_backend_pid()
        and state in ('active', 'disabled') and wait_event_type is distinct from 'Client'
        and case when pg_backend_pid() = $1 then pid = $2
            else query_start < clock_timestamp() - make_interval(secs => $3) end
    )
"""
_LOCAL_SHORTAGES = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOBUFS, errno.ENOSPC)


class DatabaseUnavailable(Exception):
    """The database cannot be reached, or did not answer in time."""


@asynccontextmanager
async def deadline(seconds: float, what: str = "no answer in time") -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds) as timeout:
            yield
    except TimeoutError:
        if timeout.expired():
            raise DatabaseUnavailable(what) from None
        raise


async def connect(url: str, *, any_duration: bool = False, **options: Any) -> Connection:
    """Options are asyncpg's. With `any_duration`, a statement may take as long as PostgreSQL works on it."""
    parsed = parse_url(url)
    connection = await _open(parsed, connection_class=_WatchedConnection, **options)
    assert isinstance(connection, _WatchedConnection)
    connection.watchdog.url, connection.watchdog.any_duration = parsed, any_duration
    return connection


async def _open(url: DatabaseUrl, **options: Any) -> Connection:
    try:
        connection: Connection = await asyncpg.connect(
            url.for_asyncpg(), timeout=url.connect_seconds, **{"statement_cache_size": 0, **options}
        )
    except (
        OSError,
        asyncpg.TargetServerAttributeNotMatched,
        asyncpg.ObjectNotInPrerequisiteStateError,  # the database is closed to new connections
    ) as error:
        if getattr(error, "errno", None) in _LOCAL_SHORTAGES:
            raise
        reason = str(error) or "no answer in time"
        if url.requires_channel_binding and isinstance(error, ssl.SSLCertVerificationError):
            reason += f". {CHANNEL_BINDING_NOTICE}"
        raise DatabaseUnavailable(reason) from error
    return connection


async def _is_running(url: DatabaseUrl, pid: int) -> bool | None:
    """Whether that server process is working on a statement. None if the server is up but cannot say."""
    try:
        probe = await _open(url)
    except (asyncpg.TooManyConnectionsError, asyncpg.ProtocolViolationError, OSError):
        return None  # no room for one more connection: in PostgreSQL, in a pooler, or here
    except (DatabaseUnavailable, asyncpg.PostgresError, asyncpg.InterfaceError):
        return False
    try:
        async with asyncio.timeout(url.connect_seconds):
            return bool(await probe.fetchval(_IS_RUNNING, probe.get_server_pid(), pid, TICK_SECONDS))
    except Exception:
        return None
    finally:
        probe.terminate()


class _WatchedConnection(Connection):
    def __init__(self, protocol: Any, transport: Any, *others: Any) -> None:
        self.watchdog = _Watchdog(protocol, transport)
        transport.set_protocol(self.watchdog)
        super().__init__(cast(Any, self.watchdog), transport, *others)


class _Watchdog:
    """Wraps asyncpg's protocol, to see each wait begin and end, and each byte arrive.

    A statement costs it a few assignments. Its task wakes once a tick, and ends when the connection is idle.
    """

    def __init__(self, protocol: Any, transport: asyncio.Transport) -> None:
        self.url: DatabaseUrl | None = None  # until connected, which has a deadline of its own
        self.any_duration = False
        self._protocol, self._transport = protocol, transport
        self._waits = self._started = self._received = 0
        self._watching: asyncio.Task[None] | None = None
        self._abort_reason: str | None = None
        for name in _WAITING_METHODS:
            setattr(self, name, self._watched(getattr(protocol, name)))

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._protocol, name)
        if callable(value):
            setattr(self, name, value)  # cached, so later lookups skip __getattr__
        return value

    def data_received(self, data: bytes) -> None:
        self._received += 1
        self._protocol.data_received(data)

    def connection_lost(self, error: Exception | None) -> None:
        if self._watching:
            self._watching.cancel()
        self._protocol.connection_lost(error)
        self._protocol.resume_writing()  # or a COPY would wait for ever for room in the socket

    def _watched(self, method: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
        async def watched(*arguments: Any, **keywords: Any) -> Any:
            if self._watching is None:
                self._watching = asyncio.create_task(self._watch())
            self._started += 1
            self._waits += 1
            try:
                return await method(*arguments, **keywords)
            except Exception as error:
                if self._abort_reason:
                    raise DatabaseUnavailable(self._abort_reason) from error
                raise
            finally:
                self._waits -= 1

        return watched

    def _progress(self) -> tuple[int, int, int]:
        return self._started, self._received, self._transport.get_write_buffer_size()

    async def _watch(self) -> None:
        try:
            await asyncio.sleep(TICK_SECONDS)
            while self._waits and not self._transport.is_closing():
                if reason := await self._reason_to_abort():
                    self._abort_reason = reason
                    self._transport.abort()
        finally:
            self._watching = None

    async def _reason_to_abort(self) -> str | None:
        """Why the connection must be given up, or None as soon as anything moves on it."""
        clock, before = asyncio.get_running_loop().time, self._progress()
        began = confirmed = clock()

        async def still_silent(ticks: int) -> bool:
            # Counts ticks, not elapsed time, so that a pause in this process is not blamed on the server.
            for _ in range(ticks):
                await asyncio.sleep(TICK_SECONDS)
                if not self._waits or self._transport.is_closing() or self._progress() != before:
                    return False
            return True

        while await still_silent(SILENT_TICKS):
            running = await _is_running(self.url, self._protocol.get_server_pid()) if self.url else None
            if running:
                confirmed = clock()
            if not self.any_duration and clock() - began > MAX_STATEMENT_SECONDS:
                return f"a statement took more than {MAX_STATEMENT_SECONDS:g} seconds"
            if running is False or clock() - confirmed > MAX_UNCONFIRMED_SECONDS:
                # The statement may have just ended, with its answer on the way.
                return "the connection went silent" if await still_silent(1) else None
        return None
