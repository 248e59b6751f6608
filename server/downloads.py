"""Files that are fetched with a plain GET, under the same credentials and checks as GraphQL."""

from collections.abc import Awaitable, Callable
from functools import partial
from urllib.parse import quote

from starlette.responses import Response, StreamingResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from chartside.core.errors import ErrorCode, Failure, RequestRefused
from chartside.resolvers.charts.exports import Download, export_chart
from chartside.resolvers.history.exporting import export_history, export_markdown
from chartside.resolvers.invoices.invoices import export_invoices, invoice_file

from .auth.callers import caller_of
from .graphql.engine import Engine
from .graphql.http import send_refusal
from .graphql.streams import until_disconnected

_RESOLVERS: dict[str, Callable[..., Awaitable[Download]]] = {
    "/files/charts/{chart_id}.{extension}": export_chart,
    "/files/charts/{chart_id}/versions/{version}.{extension}": export_chart,
    "/files/conversations/{conversation_id}.md": export_markdown,
    "/files/history.json": export_history,
    "/files/invoices/{invoice_id}": invoice_file,
    "/files/dashboards/{dashboard_id}/invoices.{extension}": export_invoices,
}
_STATUSES = {
    ErrorCode.NOT_FOUND: 404,
    ErrorCode.FORBIDDEN: 403,
    ErrorCode.AI_UNAVAILABLE: 403,
    ErrorCode.INVALID_INPUT: 400,
}


def _response(download: Download) -> Response:
    headers = {
        "content-disposition": f"attachment; filename*=UTF-8''{quote(download.filename, safe='')}",
        "cache-control": "no-store",
        # A file may hold a user's markup; it must never run as our origin.
        "content-security-policy": "sandbox; default-src 'none'",
        "x-content-type-options": "nosniff",
    }
    if isinstance(download.content, bytes):
        return Response(download.content, headers=headers, media_type=download.media_type)
    return StreamingResponse(download.content, headers=headers, media_type=download.media_type)


class _Endpoint:
    def __init__(self, engine: Callable[[], Engine], resolver: Callable[..., Awaitable[Download]]) -> None:
        self._engine = engine
        self._resolver = resolver

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        engine = self._engine()
        try:
            caller = caller_of(scope, dict(scope["headers"]), engine.services.settings.cors_origins)
            caller.wait_for_disconnect = partial(until_disconnected, receive)
            try:
                response = _response(
                    await self._resolver(await engine.context(caller), **scope["path_params"])
                )
            finally:
                caller.stop_watching()
        except Failure as failure:
            await send_refusal(
                send, RequestRefused(failure.code, failure.message, _STATUSES.get(failure.code, 409))
            )
        except Exception as error:
            await send_refusal(send, error)
        else:
            await response(scope, receive, send)


def download_routes(engine: Callable[[], Engine]) -> list[Route]:
    return [
        Route(path, _Endpoint(engine, resolver), methods=["GET"]) for path, resolver in _RESOLVERS.items()
    ]
