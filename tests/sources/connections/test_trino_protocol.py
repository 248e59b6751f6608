"""The guards of a Trino connection, against a small HTTP server that answers as each test tells it to."""

import asyncio
import gzip
import json
import ssl
import tracemalloc
from contextlib import AsyncExitStack
from dataclasses import replace
from types import SimpleNamespace

import pytest
from aiohttp import web

from chartside.core.errors import ErrorCode, Failure
from chartside.sources.connections import pool
from chartside.sources.connections.address import RemoteAddress
from chartside.sources.connections.pool import RemoteDatabases
from chartside.sources.connections.trino import catalog
from support.client import eventually
from support.databases import execute
from support.sources.remote_database import HOST, free_port
from support.sources.trino_server import server_certificate

PASSWORD = "hunter2 é"
ONE = {"columns": [{"type": "integer"}], "data": [[1]]}


def page(**fields):
    return web.json_response({"id": "q", **fields})


@pytest.fixture
async def serve():
    """Starts a server. `answer` gets the number of each request for a page, from 0."""
    async with AsyncExitStack() as stack:

        async def start(answer, tls=None):
            requests = []

            async def handle(request):
                if request.method == "HEAD":
                    assert "Authorization" not in request.headers
                    return web.Response()
                requests.append(request)
                return web.Response(status=204) if request.method == "DELETE" else answer(len(requests) - 1)

            runner, port = web.ServerRunner(web.Server(handle, access_log=None)), free_port()
            await runner.setup()
            stack.push_async_callback(runner.cleanup)
            await web.TCPSite(runner, HOST, port, ssl_context=tls).start()
            address = RemoteAddress(HOST, port, "hive", "charts", "", "disable", "TRINO")
            return SimpleNamespace(address=address, requests=requests, url=f"http://{HOST}:{port}")

        yield start


@pytest.fixture
async def databases(cluster_url, serve):
    made = RemoteDatabases([HOST], lambda sql, values: execute(cluster_url, sql, *values))
    yield made
    await made.close()


@pytest.fixture(scope="module")
async def certificate(tmp_path_factory):
    folder, context = tmp_path_factory.mktemp("tls"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    pem = await server_certificate(folder)
    context.load_cert_chain(folder / "server.pem")
    return SimpleNamespace(pem=pem, context=context)


async def refusal(call):
    with pytest.raises(Failure) as raised:
        await call
    return raised.value


def cancelled(server):
    return [request.path for request in server.requests if request.method == "DELETE"]


async def test_pages_are_fetched_only_from_the_connections_own_address(serve, databases):
    other = await serve(lambda _: page(**ONE))
    uris = [f"{other.url}/v1/a?b=c", f"{other.url}//{other.url[7:]}/v1/b", None]
    server = await serve(lambda number: page(nextUri=uris[number], **ONE))
    assert await databases.fetch(server.address, "SELECT 1") == [[1]] * 3
    assert server.requests[1].path_qs == "/v1/a?b=c"
    assert not other.requests


@pytest.mark.parametrize("status", [302, 307])
async def test_a_redirect_is_not_followed(serve, databases, status):
    other = await serve(lambda _: page(**ONE))
    server = await serve(lambda _: web.Response(status=status, headers={"Location": other.url}))
    assert "redirect" in (await refusal(databases.fetch(server.address, "SELECT 1"))).message
    assert not other.requests


async def test_the_environments_proxy_and_netrc_are_not_used(serve, databases, monkeypatch, tmp_path):
    proxy, server = await serve(lambda _: page()), await serve(lambda _: page(**ONE))
    (tmp_path / "netrc").write_text(f"machine {HOST} login operator password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("http_proxy", proxy.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assert await databases.fetch(server.address, "SELECT 1") == [[1]]
    assert not proxy.requests
    assert "Authorization" not in server.requests[0].headers


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"password": PASSWORD}, "sslMode"),
        ({"password": PASSWORD, "ssl_mode": "prefer"}, "sslMode"),
        ({"ssl_mode": "require"}, "sslMode"),
        ({"user": "a\r\nX-Trino-Role: admin"}, "user"),
        ({"user": "Žofie"}, "user"),
        ({"database": "hive\nX-Trino-User: admin"}, "database"),
        ({"database": ".sales"}, "database"),
        ({"user": "a:b", "password": PASSWORD, "ssl_mode": "require"}, "user"),
        ({"password": "žluť", "ssl_mode": "require"}, "password"),
    ],
)
async def test_what_cannot_be_sent_safely_is_not_sent(serve, databases, changes, field):
    server = await serve(lambda _: page())
    failure = await refusal(databases.relations(replace(server.address, **changes)))
    assert (failure.code, failure.field) == (ErrorCode.INVALID_INPUT, field)
    assert not server.requests


async def test_tls_modes(serve, databases, certificate):
    plain, secure = (
        await serve(lambda _: page(**ONE)),
        await serve(lambda _: page(**ONE), certificate.context),
    )
    assert await databases.fetch(replace(plain.address, ssl_mode="prefer"), "SELECT 1") == [[1]]
    verified = replace(secure.address, password=PASSWORD, ssl_mode="verify-full")
    assert "not trusted" in (await refusal(databases.relations(verified))).message
    assert not secure.requests
    for changes in (
        {"ssl_mode": "prefer"},
        {"ssl_mode": "require"},
        {"certificate_authority": certificate.pem},
    ):
        assert await databases.fetch(replace(verified, **changes), "SELECT 1") == [[1]]
        assert secure.requests[-1].headers["Authorization"].startswith("Basic ")


async def test_only_a_select_is_sent(serve, databases):
    server = await serve(lambda _: page())
    assert "read-only" in (await refusal(databases.fetch(server.address, "DROP TABLE a"))).message
    assert not server.requests


async def test_a_busy_server_is_asked_again(serve, databases):
    server = await serve(lambda number: page(**ONE) if number else web.Response(status=503))
    assert await databases.fetch(server.address, "SELECT 1") == [[1]]


async def test_the_byte_limit_covers_all_pages_together(serve, databases):
    large = {"columns": [{"type": "varchar"}], "data": [["x" * 2**20]]}
    server = await serve(lambda number: page(nextUri=f"/page/{number}", **large))
    assert "larger than 16 MB" in (await refusal(databases.fetch(server.address, "SELECT 1"))).message
    await databases.close()
    assert cancelled(server) == ["/page/14"]


async def test_a_compressed_answer_is_not_unpacked_past_the_limit(serve, databases):
    packed = gzip.compress(b" " * 200 * 2**20, 1)
    server = await serve(lambda _: web.Response(body=packed, headers={"Content-Encoding": "gzip"}))
    tracemalloc.start()
    try:
        failure = await refusal(databases.fetch(server.address, "SELECT 1"))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "larger than 16 MB" in failure.message
    assert peak < 64 * 2**20


async def test_a_query_that_never_ends_is_stopped(serve, databases, monkeypatch):
    monkeypatch.setattr(pool, "CONNECT_SECONDS", 0.3)
    monkeypatch.setattr(databases, "_seconds", 1)
    server = await serve(lambda number: web.Response(status=503) if number else page(nextUri="/page"))
    assert "in time" in (await refusal(databases.fetch(server.address, "SELECT 1"))).message
    await databases.close()
    assert cancelled(server) == ["/page"]


async def test_cancelling_stops_the_query(serve, databases):
    server = await serve(lambda _: page(nextUri="/page"))
    reading = asyncio.create_task(databases.fetch(server.address, "SELECT 1"))
    await eventually(lambda: len(server.requests) > 1)
    reading.cancel()
    await asyncio.wait([reading])
    await databases.close()
    assert cancelled(server) == ["/page"]


@pytest.mark.parametrize(
    ("status", "body", "expected"),
    [
        (401, "", "refused the password"),
        (403, f"No entry with {PASSWORD}", "No entry with …"),
        (200, {"error": {"errorName": "PERMISSION_DENIED", "message": f"Not {PASSWORD}"}}, "DENIED). Not …"),
        (200, {"error": {"errorName": "EXCEEDED_TIME_LIMIT"}}, "may run for 15 seconds"),
        (200, {"columns": [{"type": "date"}], "data": [["+10000-01-01"]]}, "outside years 1 to 9999"),
        (200, {"columns": [{"type": "date"}], "data": [[5]]}, "does not behave like Trino"),
        (200, {"columns": [], "data": [[1]]}, "does not behave like Trino"),
        (200, ONE, "does not behave like Trino"),
        (200, "<html>", "does not behave like Trino"),
        (404, "No such page", "does not behave like Trino"),
    ],
)
async def test_failures_are_explained_without_the_password(
    serve, databases, certificate, status, body, expected
):
    text = body if isinstance(body, str) else json.dumps({"id": "q", **body})
    server = await serve(lambda _: web.Response(status=status, text=text), certificate.context)
    failure = await refusal(
        databases.relations(replace(server.address, password=PASSWORD, ssl_mode="require"))
    )
    assert expected in failure.message
    assert PASSWORD not in failure.message


async def test_a_catalog_past_the_limit_is_refused_and_not_cut_short(serve, databases, monkeypatch):
    monkeypatch.setattr(catalog, "MAX_COLUMNS", 2)
    rows = [["s", "t", place, f"c{place}", "integer"] for place in range(3)]
    server = await serve(lambda _: page(columns=[{"type": "varchar"}] * 5, data=rows))
    assert "catalog.schema" in (await refusal(databases.relations(server.address))).message
