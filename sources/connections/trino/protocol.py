"""Trino's client protocol: a statement is posted, and then its pages are fetched until one names no next page."""

import asyncio
import ssl
from collections.abc import Callable, Mapping
from datetime import date, datetime
from decimal import Decimal
from http import HTTPStatus
from typing import Any

import aiohttp
from pydantic import BaseModel, Field, ValidationError
from yarl import URL

from chartside.sources.connections.link import Meter, NoTls
from chartside.sources.source import Records, result_too_large

_BUSY = (429, 502, 503, 504)  # the protocol asks a client to try these again
_RETRY_SECONDS = 0.1
_FROM_JSON: dict[str, Callable[[Any], Any]] = {
    "decimal": Decimal,
    "double": float,
    "date": date.fromisoformat,
    "timestamp": datetime.fromisoformat,
}


class ProtocolError(Exception):
    """The answer is not a page of results."""


class HttpError(ProtocolError):
    def __init__(self, status: int, body: str) -> None:
        super().__init__(body)
        self.status = status


class QueryError(Exception):
    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


class _ResultColumn(BaseModel):
    type: str


class _Error(BaseModel):
    name: str = Field(alias="errorName")
    message: str = ""


class _Page(BaseModel):
    id: str
    next_uri: str | None = Field(None, alias="nextUri")
    columns: list[_ResultColumn] = []
    data: list[list[Any]] | None = None
    error: _Error | None = None


class TrinoClient:
    """Runs one statement at a time, and speaks to no address but its own."""

    def __init__(
        self, host: str, port: int, tls: ssl.SSLContext | None, headers: Mapping[str, str], meter: Meter
    ) -> None:
        self._origin = URL.build(scheme="https" if tls else "http", host=host, port=port)
        self._headers, self._meter = headers, meter
        self._next_page: URL | None = None
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=tls or False),
            # A gateway may route a query's pages by cookie, and may be named by its IP address.
            cookie_jar=aiohttp.CookieJar(unsafe=True),
            trust_env=False,
        )

    async def check_tls(self) -> None:
        try:
            async with self._session.head(self._origin / "v1/info", allow_redirects=False):
                pass
        except aiohttp.ClientConnectorSSLError:
            raise NoTls from None

    async def run(self, sql: str, time_zone: str) -> Records:
        headers = {**self._headers, "X-Trino-Time-Zone": time_zone}
        page = await self._page("POST", self._origin / "v1/statement", headers, sql.encode())
        records: list[list[Any]] = []
        while True:
            self._next_page = self._at_own_address(page.next_uri) if page.next_uri else None
            if page.error:
                raise QueryError(page.error.name, page.error.message)
            records += _records(page)
            if self._next_page is None:
                return records
            page = await self._page("GET", self._next_page, self._headers)

    async def close(self) -> None:
        """Cancels the statement, if it has pages left."""
        async with self._session:
            if self._next_page:
                async with self._session.delete(
                    self._next_page, headers=self._headers, allow_redirects=False
                ):
                    pass

    def _at_own_address(self, uri: str) -> URL:
        """Only the path is taken. The host that a server names may not be allowed, or may be behind its proxy."""
        try:
            named = URL(uri)
        except ValueError:
            raise ProtocolError from None
        return self._origin.with_path(named.raw_path, encoded=True).with_query(named.query)

    async def _page(
        self, method: str, url: URL, headers: Mapping[str, str], body: bytes | None = None
    ) -> _Page:
        while True:
            async with self._session.request(
                method, url, headers=headers, data=body, allow_redirects=False
            ) as response:
                content = await self._read(response)
            if response.status not in _BUSY:
                break
            await asyncio.sleep(_RETRY_SECONDS)
        if response.status != HTTPStatus.OK:
            is_text = response.content_type == "text/plain"
            raise HttpError(response.status, content.decode(errors="replace") if is_text else "")
        try:
            return _Page.model_validate_json(content)
        except ValidationError:
            raise ProtocolError from None

    async def _read(self, response: aiohttp.ClientResponse) -> bytearray:
        """Counts bytes as they are unpacked, so that a small compressed answer cannot fill the memory."""
        content = bytearray()
        async for chunk in response.content.iter_any():
            self._meter.received += len(chunk)
            if self._meter.overflowed:
                raise result_too_large()
            content += chunk
        return content


def _records(page: _Page) -> list[list[Any]]:
    records = page.data or []
    if any(len(record) != len(page.columns) for record in records):
        raise ProtocolError
    for place, column in enumerate(page.columns):
        if convert := _FROM_JSON.get(column.type.partition("(")[0]):
            try:
                for record in records:
                    if record[place] is not None:
                        record[place] = convert(record[place])
            except (TypeError, ArithmeticError):
                raise ProtocolError from None
    return records
