"""GraphQL over graphql-transport-ws: Strawberry's protocol handler, running operations on our engine."""

from contextlib import aclosing, suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any, cast

from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket
from strawberry import UNSET
from strawberry.asgi import ASGIWebSocketAdapter
from strawberry.exceptions import ConnectionRejectionError
from strawberry.http.exceptions import WebSocketDisconnected
from strawberry.subscriptions import GRAPHQL_TRANSPORT_WS_PROTOCOL
from strawberry.subscriptions.protocols.graphql_transport_ws.handlers import (
    BaseGraphQLTransportWSHandler,
    Operation,
)
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from chartside.core.errors import RequestRefused
from chartside.core.json_encoding import to_json
from chartside.resolvers.context import Caller
from chartside.schema.errors import errors_of, refusal_of

from .auth.callers import address_of, bearer_token, caller_of
from .graphql.engine import Engine
from .graphql.params import params_of, read_json

_INIT_TIMEOUT = timedelta(seconds=10)
_MAX_OPERATIONS = 5000  # a backstop: the limits on a user's requests and subscriptions come first


class SocketProtocol(WebSocketsSansIOProtocol):
    """For uvicorn's `ws` setting.

    uvicorn's own protocol raises at shutdown if a closing socket has unsent output. The server would then exit
    before its turns end.
    """

    def shutdown(self) -> None:
        if not self.transport.is_closing():
            super().shutdown()
        if self.transport.get_write_buffer_size():
            self.transport.abort()  # a slow client can reconnect, and resume from its cursor


class _Connection(BaseGraphQLTransportWSHandler[None, None]):
    """One WebSocket. It also acts as the Strawberry view, which encodes messages and accepts the connection."""

    def __init__(self, engine: Engine, socket: WebSocket, caller: Caller) -> None:
        view = cast(Any, self)
        super().__init__(
            view,
            ASGIWebSocketAdapter(view, socket, socket),
            None,
            None,
            cast(Any, None),
            _INIT_TIMEOUT,
            _MAX_OPERATIONS,
        )
        self._engine = engine
        self._caller = caller

    def encode_json(self, message: object) -> str:
        return to_json(message)

    def decode_json(self, text: str) -> object:
        try:
            return read_json(text, "The message")
        except RequestRefused:
            return None

    async def on_ws_connect(self, _: None) -> object:
        try:
            await self._engine.context(self._caller)
        except Exception as error:
            if refusal_of(error).status in (401, 403):
                raise ConnectionRejectionError from error
            # For example, the database is restarting. The client must not mistake that for a bad token.
            await self.websocket.close(1013, "Try again later")
            raise WebSocketDisconnected from error
        return UNSET

    async def handle_message(self, message: Any) -> None:
        well_formed = isinstance(message, dict) and all(
            _is_name(message.get(key, "")) for key in ("type", "id")
        )
        if not well_formed:
            await self.handle_invalid_message("A message must be a JSON object with a type")
            return
        payload = message.get("payload")
        if message.get("type") == "connection_init":
            message["payload"] = {} if payload is None else payload
            if isinstance(payload, dict) and not self.connection_init_received:
                self._caller.secret = _token_in(payload) or self._caller.secret
        elif message.get("type") == "subscribe":
            # Strawberry's handler has no persisted queries, so the whole payload is passed as its "query".
            message["payload"] = {"query": payload}
        await super().handle_message(message)

    async def run_operation(self, operation: Operation[None, None]) -> None:
        last: Any = {"id": operation.id, "type": "complete"}
        try:
            prepared = await self._engine.prepare(replace(self._caller), params_of(operation.query))
            async with aclosing(self._engine.results(prepared)) as results:
                async for result in results:
                    await operation.send_operation_message(
                        cast(Any, {"id": operation.id, "type": "next", "payload": result})
                    )
        except WebSocketDisconnected:
            return
        except Exception as error:
            last = {"id": operation.id, "type": "error", "payload": errors_of(error)}
        with suppress(WebSocketDisconnected):
            await operation.send_operation_message(last)

    async def send_message(self, message: Any) -> None:
        try:
            await super().send_message(message)
        except RuntimeError as error:  # how Starlette and uvicorn refuse a closed socket
            raise WebSocketDisconnected from error


def _is_name(value: object) -> bool:
    """Whether it is a string short enough to be quoted in a close frame."""
    return isinstance(value, str) and len(value) <= 80 and value.isascii()


def _token_in(payload: dict[str, Any]) -> str | None:
    """Browsers cannot set a WebSocket's headers, so clients put them in the first message, some under `headers`."""
    headers = payload.get("headers")
    for name, value in {**(headers if isinstance(headers, dict) else {}), **payload}.items():
        if name.lower() == "authorization" and isinstance(value, str):
            return bearer_token(value)
    return None


async def serve_websocket(engine: Engine, scope: Scope, receive: Receive, send: Send) -> None:
    socket = WebSocket(scope, receive, send)
    if GRAPHQL_TRANSPORT_WS_PROTOCOL not in scope.get("subprotocols", ()):
        await socket.accept()
        await socket.close(4406, "Subprotocol not acceptable")
        return
    try:
        caller = caller_of(scope, dict(scope["headers"]), engine.services.settings.cors_origins)
    except RequestRefused:
        caller = Caller(None, address_of(scope))  # another site may bring a token, but not use the cookie
    caller.takes_cookies = False
    await socket.accept(GRAPHQL_TRANSPORT_WS_PROTOCOL)
    await _Connection(engine, socket, caller).handle()
