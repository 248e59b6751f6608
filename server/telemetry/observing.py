"""Gives each request an id, and reports requests, operations and replies to the logs, metrics and traces."""

import asyncio
import logging
import random
import re
import sys
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, aclosing, contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from graphql import FieldNode
from pydantic import Field
from pydantic_settings import BaseSettings
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chartside.assistant.turns.reply import AccessRevoked, LeaseLost, Reply
from chartside.assistant.turns.runner import TurnRunner
from chartside.core.errors import Failure, RequestRefused
from chartside.db.database import CONNECTION_LOST
from chartside.resolvers.settings import Settings, Switch
from chartside.schema.errors import Json
from chartside.server.graphql.engine import Engine, Prepared
from chartside.server.graphql.streams import EVENT_STREAM, MULTIPART

from .logs import request_id

_ID_HEADER = b"x-request-id"
_PLAIN_ID = re.compile(rb"[\w.-]{8,64}")
_STREAMS = (EVENT_STREAM.media_type, MULTIPART.media_type)
_METHODS = ("GET", "HEAD", "POST", "OPTIONS")

request_logger = logging.getLogger("chartside.requests")


class ObservationSettings(BaseSettings):
    model_config = Settings.model_config

    log_format: Literal["json", "text"] = Field(
        default_factory=lambda: "text" if sys.stderr.isatty() else "json"
    )
    log_requests: Switch = "off"
    tracing: Switch = "off"


@dataclass(slots=True)
class Work:
    """Names and outcomes come from our own code and schema, never from a request: they are metrics' labels."""

    kind: Literal["request", "operation", "subscription", "reply"]
    name: str
    attributes: dict[str, str] = field(default_factory=dict)
    headers: Sequence[tuple[bytes, bytes]] = ()
    outcome: str = "ok"


Watcher = Callable[[Work], AbstractContextManager[object]]


@contextmanager
def watched(watchers: Sequence[Watcher], work: Work) -> Iterator[Work]:
    with ExitStack() as stack:
        for watcher in watchers:
            stack.enter_context(watcher(work))
        try:
            yield work
        except BaseException as error:
            work.outcome = _outcome_of(error)
            raise


def _outcome_of(error: BaseException) -> str:
    if isinstance(error, AccessRevoked):
        error = error.failure
    if isinstance(error, Failure | RequestRefused):
        return str(error.code)
    if isinstance(error, asyncio.CancelledError | GeneratorExit | LeaseLost):
        return "stopped"
    return "UNAVAILABLE" if isinstance(error, CONNECTION_LOST) else "INTERNAL_SERVER_ERROR"


@contextmanager
def log_request(work: Work) -> Iterator[None]:
    """Logs the route and not the path: a path or a query string can hold a secret."""
    started = time.perf_counter()
    try:
        yield
    finally:
        if work.kind == "request":
            fields = {
                "method": work.attributes["http.request.method"],
                "route": work.name,
                "status": work.outcome,
                "milliseconds": round(1000 * (time.perf_counter() - started), 1),
            }
            request_logger.info("%s %s %s %s ms", *fields.values(), extra={"fields": fields})


def with_request_ids(app: ASGIApp) -> ASGIApp:
    """Gives each request an id, or keeps a proxy's. It stays set afterwards, for the ASGI server's own log lines."""

    async def identified(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await app(scope, receive, send)
            return
        for name, value in scope["headers"]:
            if name == _ID_HEADER and _PLAIN_ID.fullmatch(value):
                break
        else:
            value = b"%016x" % random.getrandbits(64)
        request_id.set(value.decode())

        def send_with_id(message: Message) -> Awaitable[None]:
            if message["type"] in ("http.response.start", "websocket.accept"):
                message["headers"] = [*message.get("headers", ()), (_ID_HEADER, value)]
            return send(message)

        await app(scope, receive, send_with_id)

    return identified


def with_watchers(app: ASGIApp, watchers: Sequence[Watcher], route_of: Callable[[Scope], str]) -> ASGIApp:
    async def observed(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await app(scope, receive, send)
            return
        method = scope["method"] if scope["method"] in _METHODS else "_OTHER"
        work = Work("request", route_of(scope), {"http.request.method": method}, scope["headers"], "stopped")

        def note_status(message: Message) -> Awaitable[None]:
            if message["type"] == "http.response.start":
                work.outcome = str(message["status"])
                if dict(message.get("headers", ())).get(b"content-type") in _STREAMS:
                    work.name += " stream"  # named apart, or its hours would distort the route's latency
            return send(message)

        with watched(watchers, work):
            await app(scope, receive, note_status)

    return observed


class ObservedEngine(Engine):
    def __init__(self, *engine_arguments: Any, watchers: Sequence[Watcher]) -> None:
        super().__init__(*engine_arguments)
        services = self.services
        self._watchers = watchers
        services.runner = TurnRunner(services.db, services.notifications, self._answer)

    async def execute(self, prepared: Prepared) -> Json:
        with watched(self._watchers, _work_of("operation", prepared)) as work:
            response = await super().execute(prepared)
            work.outcome = _outcome_in(response)
            return response

    async def results(self, prepared: Prepared) -> AsyncGenerator[Json, None]:
        watchers = self._watchers if prepared.is_subscription else ()  # `execute` watches the others
        with watched(watchers, _work_of("subscription", prepared)):
            async with aclosing(super().results(prepared)) as results:
                async for result in results:
                    yield result

    async def _answer(self, reply: Reply) -> None:
        config = self.services.assistant.config
        work = Work(
            "reply", config.model if config else "built-in", {"chartside.turn.id": reply.lease.turn_id}
        )
        with watched(self._watchers, work):
            await self.services.assistant.answer(reply)


def _work_of(kind: Literal["operation", "subscription"], prepared: Prepared) -> Work:
    first, *others = prepared.executor.operation.selection_set.selections
    root_field = first.name.value if isinstance(first, FieldNode) and not others else "several"
    attributes = {"graphql.operation.type": prepared.operation.type.value}
    if prepared.operation.name:
        attributes["graphql.operation.name"] = prepared.operation.name[:100]
    return Work(kind, f"{prepared.operation.type.value} {root_field}", attributes)


def _outcome_in(response: Json) -> str:
    return str(response["errors"][0]["extensions"]["code"]) if "errors" in response else "ok"
