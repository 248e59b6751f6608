"""Probes, request ids, logs, metrics and traces."""

import asyncio
import json
import logging
import re
import subprocess

import aiohttp
import psutil
from aiohttp import web
from aiohttp.test_utils import TestServer as Collector
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from chartside.server.telemetry.logs import log_config, request_id
from support.client import eventually
from support.databases import execute, name_of
from support.instances import server_process

TOKEN = "a token for the metrics"
VIEWER = "{ viewer { teams { id } } }"
PRIVATE = "a private sentence"
BREAK_WRITES = """
    create function fail() returns trigger language plpgsql as $$ begin raise exception '%', new; end $$;
    create trigger fail before insert on dashboard for each row execute function fail()
"""


async def get(world, path, **headers):
    async with world.session.get(f"{world.server.url}{path}", headers=headers) as response:
        await response.read()
    return response


async def cause_a_fault(world):
    """The database's error quotes the name."""
    for statement in BREAK_WRITES.split(";\n"):
        await world.sql(statement)
    document = """mutation($input: CreateDashboardInput!) { createDashboard(input: $input) { __typename } }"""
    body = {"query": document, "variables": {"input": {"teamId": world.team, "name": PRIVATE}}}
    async with world.session.post(
        f"{world.server.url}/graphql", json=body, headers=world.owner.headers
    ) as response:
        (error,) = (await response.json())["errors"]
    return response.headers["x-request-id"], re.search(r"fault (\w+)", error["message"])[1]


async def scrape(world):
    """On a connection of its own, which any worker may take."""
    headers = {"authorization": f"Bearer {TOKEN}"}
    async with aiohttp.request("GET", f"{world.server.url}/metrics", headers=headers) as response:
        families = text_string_to_metric_families(await response.text())
    return {
        (
            each.name.removeprefix("chartside_"),
            *(each.labels[name] for name in sorted(each.labels)),
        ): each.value
        for family in families
        for each in family.samples
        if each.name.endswith(("_count", "_total", "_progress"))
    }


async def test_only_readiness_follows_the_database(world, cluster_url):
    async def statuses():
        return [(await get(world, path)).status for path in ("/healthz", "/readyz")]

    name = name_of(world.database_url)
    assert await statuses() == [200, 200]
    await execute(cluster_url, f"alter database {name} allow_connections false")
    await execute(
        cluster_url, "select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = $1", name
    )
    assert [await statuses(), await statuses()] == [[200, 503]] * 2
    await execute(cluster_url, f"alter database {name} allow_connections true")
    assert await statuses() == [200, 200]


async def test_every_response_has_one_id_and_keeps_only_a_plain_one_from_a_proxy(world):
    paths = ["/healthz", "/healthz", "/graphql", "/missing", "/files/charts/none.csv"]
    ids = [each for path in paths for each in (await get(world, path)).headers.getall("x-request-id")]
    assert len(ids) == len(set(ids)) == len(paths)
    for offered, kept in (
        ("from-the.proxy_1", True),
        ('a "quoted" line', False),
        ("x" * 65, False),
        ("é" * 9, False),
    ):
        answered = (await get(world, "/healthz", **{"x-request-id": offered})).headers["x-request-id"]
        assert answered == offered if kept else re.fullmatch("[0-9a-f]{16}", answered)


async def test_logs_are_json_with_ids_and_without_text_or_secrets(world, tmp_path):
    settings = {"database_url": world.database_url, "home": tmp_path, "log_requests": "on"}
    with server_process(stderr=subprocess.PIPE, **settings) as server:
        world.use(server)
        await world.editor.ask(PRIVATE, teamId=world.team)
        await get(world, f"/reset/{world.owner.token}?token={world.owner.token}")
        failed_id, fault_id = await cause_a_fault(world)
        reader, writer = await asyncio.open_connection(*server.url.removeprefix("http://").split(":"))
        writer.write(b"this is not HTTP\r\n\r\n")
        await reader.read()
        writer.close()
        server.process.terminate()
        log = server.process.stderr.read()

    lines = [json.loads(line) for line in log.splitlines()]
    fault, request = (line for line in lines if line["request_id"] == failed_id)
    assert (fault["level"], fault_id in fault["message"], "RaiseError" in fault["message"]) == (
        "error",
        True,
        True,
    )
    assert (request["method"], request["route"], request["status"]) == ("POST", "/graphql", "200")
    assert [line["level"] for line in lines if line["logger"] == "uvicorn.error"] == ["warning"]
    assert [each for each in (PRIVATE, world.owner.token, world.editor.token) if each in log] == []


async def test_a_librarys_exception_is_logged_with_the_id_and_without_its_text(capsys, monkeypatch):
    config = log_config(as_json=False)
    handler = logging.StreamHandler()
    handler.setFormatter(config["formatters"]["line"]["()"](as_json=False))
    handler.addFilter(*config["handlers"]["stderr"]["filters"])
    monkeypatch.setattr(logging.root, "handlers", [handler])

    async def request():
        request_id.set("the-request")
        error = ValueError(PRIVATE)
        logging.getLogger("uvicorn.error").error("Exception in ASGI application\n", exc_info=error)
        logging.getLogger("asyncio").error(f"Exception in callback save({PRIVATE!r})", exc_info=error)

    await asyncio.create_task(request())
    first, second = capsys.readouterr().err.splitlines()
    assert re.search(
        r"ERROR the-request .* uvicorn.error \(Exception in ASGI application\): .*ValueError", first
    )
    assert second.endswith("asyncio (Exception in callback save): builtins.ValueError")


async def test_metrics_need_their_own_token(world):
    assert (await get(world, "/metrics", authorization="Bearer ")).status == 404
    world.use(await world.another_instance(metrics_token=TOKEN))
    for offered, status in (("", 401), (world.owner.token, 401), ("é", 401), (TOKEN[:-1], 401), (TOKEN, 200)):
        assert (await get(world, "/metrics", authorization=f"Bearer {offered}")).status == status


async def test_metrics_count_work_under_labels_that_no_client_chooses(open_world, caplog):
    async with open_world(metrics_token=TOKEN) as world:
        for number in range(3):
            await world.editor.raw(f"query Mine{number} {{ mine{number}: viewer {{ teams {{ id }} }} }}")
            await world.editor.raw(f"{{ mine{number} }}")
            await get(world, f"/mine{number}")
            await get(world, f"/files/charts/mine{number}.csv")
        turn = await world.editor.ask("make it a line chart", teamId=world.team, activeChartId=world.chart)
        await world.editor.events(turn["id"], transport="sse")
        await cause_a_fault(world)
        caplog.clear()
        figures = await scrape(world)

    assert "mine" not in str(figures).lower()
    assert figures["operation_seconds_count", "query viewer", "ok"] == 3
    assert figures["operation_seconds_count", "mutation createDashboard", "INTERNAL_SERVER_ERROR"] == 1
    assert figures["request_seconds_count", "/files/charts/{chart_id}.{extension}", "401"] == 3
    assert figures["request_seconds_count", "/graphql stream", "200"] == 1
    assert figures["reply_seconds_count", "built-in", "ok"] == figures["faults_total",] == 1
    assert figures["in_progress", "subscription"] == figures["in_progress", "reply"] == 0


async def test_metrics_add_up_over_workers_and_forget_what_a_dead_one_held(world, tmp_path):
    async def subscriptions_are(count):
        return (await scrape(world))["in_progress", "subscription"] == count

    async def ask_alone():
        async with aiohttp.request(
            "POST", f"{server.url}/graphql", json={"query": VIEWER}, headers=world.owner.headers
        ) as response:
            assert response.status == 200

    settings = {"database_url": world.database_url, "home": tmp_path, "metrics_token": TOKEN}
    with server_process("--workers", 2, **settings) as server:
        world.use(server)
        children = psutil.Process(server.process.pid).children()
        first, second = (each for each in children if "spawn_main" in " ".join(each.cmdline()))
        for paused in (first, second):
            paused.suspend()
            await ask_alone()
            paused.resume()
        assert (await scrape(world))["operation_seconds_count", "query viewer", "ok"] == 2

        second.suspend()
        document = f'subscription {{ conversationChanged(teamId: "{world.team}") {{ __typename }} }}'
        headers = {**world.owner.headers, "accept": "text/event-stream"}
        async with world.session.post(f"{server.url}/graphql", json={"query": document}, headers=headers):
            await eventually(lambda: subscriptions_are(1))
            first.kill()
            second.resume()
            # The supervisor may have replaced the suspended worker too, and then both must start before one answers.
            await eventually(lambda: subscriptions_are(0), seconds=60)
        assert (await scrape(world))["operation_seconds_count", "query viewer", "ok"] == 2


async def test_a_trace_joins_the_callers_and_follows_a_message_to_its_reply(world, tmp_path, monkeypatch):
    bodies = []

    async def collect(request):
        bodies.append(await request.read())
        return web.Response()

    application = web.Application()
    application.router.add_post("/v1/traces", collect)
    trace_id, parent_id = "ab" * 16, "cd" * 8
    async with Collector(application) as collector:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", str(collector.make_url("")))
        monkeypatch.setenv("OTEL_BSP_SCHEDULE_DELAY", "20")
        monkeypatch.setenv("CHARTSIDE_TRACING", "on")
        world.use(await world.another_instance())
        world.session.headers["traceparent"] = f"00-{trace_id}-{parent_id}-01"
        await world.editor.ask(PRIVATE, teamId=world.team)

        def spans():
            return [
                span
                for body in bodies
                for resource in ExportTraceServiceRequest.FromString(body).resource_spans
                for scope in resource.scope_spans
                for span in scope.spans
            ]

        (reply,) = await eventually(lambda: [span for span in spans() if span.name == "reply built-in"])
        await world.editor.query(VIEWER)
        await eventually(lambda: [span.name for span in spans()][-2:] == ["query viewer", "POST /graphql"])

    by_id = {span.span_id: span for span in spans()}
    operation = by_id[reply.parent_span_id]
    request = by_id[operation.parent_span_id]
    assert (operation.name, request.name) == ("mutation sendMessage", "POST /graphql")
    assert (reply.trace_id.hex(), request.parent_span_id.hex()) == (trace_id, parent_id)
    assert [each for each in (PRIVATE, world.editor.token) if each.encode() in b"".join(bodies)] == []
