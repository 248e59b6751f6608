"""A TCP relay on loopback, in front of a local cluster or pooler, that fails as a network does."""

import asyncio
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from urllib.parse import parse_qs, urlsplit


@dataclass(eq=False)
class _Link:
    writers: list
    silent: bool


class Relay:
    def __init__(self, url):
        address = parse_qs(urlsplit(url).query)
        self._socket = f"{address['host'][0]}/.s.PGSQL.{address['port'][0]}"
        self._links, self._tasks, self._trap = set(), set(), None
        self.url = None
        self.swallows_new = False  # new connections are accepted, and never answered

    def silence(self):
        """Open connections carry nothing more, and are never closed, as after a failover."""
        for link in self._links:
            link.silent = True

    def cut(self):
        for link in self._links:
            for writer in link.writers:
                writer.transport.abort()

    def when_sent(self, marker, fault):
        """Calls `fault` just before a client's next bytes with this marker. The returned event says when."""
        self._trap = (marker, fault, asyncio.Event())
        return self._trap[2]

    async def _serve(self, reader, writer):
        link = _Link([writer], self.swallows_new)
        self._links.add(link)
        self._tasks.add(asyncio.current_task())
        try:
            with suppress(OSError, asyncio.CancelledError):
                answers, upstream = await asyncio.open_unix_connection(self._socket)
                link.writers.append(upstream)
                await asyncio.gather(
                    self._carry(link, reader, upstream, True), self._carry(link, answers, writer, False)
                )
        finally:
            self._links.discard(link)
            self._tasks.discard(asyncio.current_task())
            for each in link.writers:
                each.transport.abort()

    async def _carry(self, link, reader, writer, from_client):
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                if from_client and self._trap and self._trap[0] in data:
                    (_, fault, sprung), self._trap = self._trap, None
                    fault()
                    sprung.set()
                if link.silent or writer.is_closing():
                    break
                writer.write(data)
                await writer.drain()
        if link.silent:
            await asyncio.Event().wait()
        writer.close()


@asynccontextmanager
async def relay_to(url):
    relay = Relay(url)
    server = await asyncio.start_server(relay._serve, "127.0.0.1", 0)
    port = server.sockets[0].getsockname()[1]
    relay.url = url.partition("?")[0].replace("@/", f"@127.0.0.1:{port}/")
    try:
        yield relay
    finally:
        server.close()
        for task in relay._tasks:
            task.cancel()
        await asyncio.gather(*relay._tasks, return_exceptions=True)
