"""GraphQL over HTTP, as plain ASGI."""

from contextlib import AsyncExitStack
from functools import partial

from graphql import OperationType
from starlette.requests import ClientDisconnect
from starlette.responses import RedirectResponse
from starlette.types import Receive, Scope, Send

from chartside.core.json_encoding import to_json_bytes
from chartside.resolvers.context import Caller
from chartside.schema.errors import InvalidRequest, Json, format_error, refusal_of
from chartside.server.auth.callers import Headers, caller_of, set_cookie

from .bodies import params_from_json, params_from_upload, params_from_url
from .engine import Engine
from .params import Params, bad_request
from .streams import EVENT_STREAM, MULTIPART, Framing, stream, until_disconnected

_JSON = b"application/json"
_GRAPHQL_RESPONSE = b"application/graphql-response+json"

HeaderList = list[tuple[bytes, bytes]]


async def send_json(send: Send, status: int, media_type: bytes, content: Json, extra: HeaderList) -> None:
    body = to_json_bytes(content)
    headers = [
        (b"content-type", media_type + b"; charset=utf-8"),
        (b"content-length", b"%d" % len(body)),
        (b"cache-control", b"no-store"),
        *extra,
    ]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})


async def send_refusal(send: Send, error: Exception, media_type: bytes = _JSON) -> None:
    refusal = refusal_of(error)
    extra = [(b"retry-after", b"%d" % refusal.retry_after)] if refusal.retry_after else []
    if refusal.status == 401:
        extra.append((b"www-authenticate", b"Bearer"))
    if refusal.status == 405:
        extra.append((b"allow", b"GET, POST"))
    await send_json(send, refusal.status, media_type, {"errors": [format_error(refusal)]}, extra)


async def serve_http(engine: Engine, scope: Scope, receive: Receive, send: Send) -> None:
    headers: Headers = dict(scope["headers"])
    accept = headers.get(b"accept", b"*/*").lower()
    media_type = _media_type(accept)
    try:
        if scope["method"] == "GET" and not scope["query_string"] and b"text/html" in accept:
            await RedirectResponse("graphiql")(scope, receive, send)
            return
        caller = caller_of(scope, headers, engine.services.settings.cors_origins)
        content_type = headers.get(b"content-type", b"").partition(b";")[0].strip().lower()
        if scope["method"] == "GET":
            await _answer(engine, scope, receive, send, accept, caller, params_from_url(scope))
        elif scope["method"] != "POST":
            raise bad_request("Use GET or POST.", 405)
        elif content_type == _JSON:
            await _answer(
                engine, scope, receive, send, accept, caller, await params_from_json(headers, receive)
            )
        elif content_type == b"multipart/form-data":
            await engine.context(caller)
            async with AsyncExitStack() as files:
                params = await params_from_upload(scope, headers, receive, files)
                await _answer(engine, scope, receive, send, accept, caller, params)
        else:
            raise bad_request("Send application/json, or multipart/form-data with files.", 415)
    except ClientDisconnect:
        pass
    except InvalidRequest as invalid:
        if not _takes_json(accept) and EVENT_STREAM.media_type in accept:
            await EVENT_STREAM.send_one(send, {"errors": invalid.errors})
        else:
            await send_json(
                send, 200 if media_type is _JSON else 400, media_type, {"errors": invalid.errors}, []
            )
    except Exception as error:
        await send_refusal(send, error, media_type)


def _media_type(accept: bytes) -> bytes:
    return _GRAPHQL_RESPONSE if _GRAPHQL_RESPONSE in accept else _JSON


def _takes_json(accept: bytes) -> bool:
    return b"json" in accept or b"*/*" in accept or b"application/*" in accept


def _framing(accept: bytes, is_subscription: bool) -> Framing | None:
    """The stream format, or None for JSON. A query or mutation is streamed only if JSON is not accepted."""
    if not is_subscription and _takes_json(accept):
        return None
    if b"subscriptionspec" in accept:
        return MULTIPART
    if EVENT_STREAM.media_type in accept:
        return EVENT_STREAM
    if is_subscription:
        raise bad_request(
            "A subscription needs a WebSocket, `Accept: text/event-stream`, or Apollo's multipart protocol.",
            406,
        )
    return None


async def _answer(
    engine: Engine, scope: Scope, receive: Receive, send: Send, accept: bytes, caller: Caller, params: Params
) -> None:
    prepared = await engine.prepare(caller, params)
    if scope["method"] == "GET" and prepared.operation.type is OperationType.MUTATION:
        raise bad_request("A mutation must be sent with POST.", 405)
    if framing := _framing(accept, prepared.is_subscription):
        caller.takes_cookies = False
        await stream(framing, engine.results(prepared), engine.closing, receive, send)
        return
    caller.wait_for_disconnect = partial(until_disconnected, receive)
    try:
        response = await engine.execute(prepared)
    finally:
        caller.stop_watching()
    extra = [] if caller.new_cookie is None else [set_cookie(scope, caller.new_cookie)]
    await send_json(send, 200, _media_type(accept), response, extra)
