"""Results as a stream over HTTP: server-sent events, or Apollo's multipart protocol."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import NamedTuple

from starlette.types import Receive, Send

from chartside.core.json_encoding import to_json_bytes
from chartside.schema.errors import Json, errors_of


class Framing(NamedTuple):
    media_type: bytes
    opening: bytes
    result: Callable[[Json], bytes]
    failure: Callable[[list[Json]], bytes]
    heartbeat: bytes
    heartbeat_seconds: float
    closing: bytes

    async def start(self, send: Send) -> None:
        headers = [
            (b"content-type", self.media_type),
            (b"cache-control", b"no-store, no-transform"),
            (b"x-accel-buffering", b"no"),
        ]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await _write(send, self.opening)

    async def send_one(self, send: Send, result: Json) -> None:
        await self.start(send)
        await _write(send, self.result(result) + self.closing, more=False)


def _event(result: Json) -> bytes:
    return b"event: next\ndata: %b\n\n" % to_json_bytes(result)


def _part(content: Json) -> bytes:
    return b"\r\ncontent-type: application/json\r\n\r\n%b\r\n--graphql" % to_json_bytes(content)


EVENT_STREAM = Framing(
    media_type=b"text/event-stream",
    opening=b":\n\n",
    result=_event,
    failure=lambda errors: _event({"errors": errors}),
    heartbeat=b":\n\n",
    heartbeat_seconds=15,
    closing=b"event: complete\ndata:\n\n",
)
MULTIPART = Framing(
    media_type=b'multipart/mixed; boundary="graphql"; subscriptionSpec="1.0"',
    opening=b"\r\n--graphql",
    result=lambda result: _part({"payload": result}),
    failure=lambda errors: _part({"payload": None, "errors": errors}),
    heartbeat=_part({}),
    heartbeat_seconds=5,
    closing=b"--\r\n",
)


async def _write(send: Send, body: bytes, more: bool = True) -> None:
    await send({"type": "http.response.body", "body": body, "more_body": more})


async def until_disconnected(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


async def stream(
    framing: Framing,
    results: AsyncGenerator[Json, None],
    closing: asyncio.Event,
    receive: Receive,
    send: Send,
) -> None:
    """Sends each result before fetching the next, so a slow client holds up only its own stream."""

    async def relay() -> None:
        try:
            async with aclosing(results):
                async for result in results:
                    await _write(send, framing.result(result))
        except Exception as error:
            await _write(send, framing.failure(errors_of(error)))
        await _write(send, framing.closing)

    await framing.start(send)
    tasks = [asyncio.create_task(each) for each in (relay(), until_disconnected(receive), closing.wait())]
    try:
        while not (
            await asyncio.wait(tasks, timeout=framing.heartbeat_seconds, return_when=asyncio.FIRST_COMPLETED)
        )[0]:
            await _write(send, framing.heartbeat)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    # A server that is stopping ends the body with no closing mark, which tells the client to reconnect.
    await _write(send, b"", more=False)
