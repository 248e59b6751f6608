"""PostgreSQL restarts under running turns. These tests have a cluster of their own."""

import asyncio
import logging
from contextlib import asynccontextmanager
from decimal import Decimal

import aiohttp
import pytest

from chartside.db.cluster import LocalCluster
from support import world as worlds
from support.client import TURN_EVENTS, eventually, mutation_document
from support.databases import create_database, name_of
from support.pgbouncer import pgbouncer
from support.providers.provider import Gate, Reply
from support.turns import (
    ROUTES,
    TO_LINE,
    chart_locked,
    interrupt,
    next_event,
    other_events,
    outcome,
    route_settings,
    send,
    text_of,
    tool_parts,
    until_waiting_for,
    version_of,
)

# A commit that asks for the absent standby is saved, and never acknowledged.
SETTINGS = {"fsync": "off", "synchronous_standby_names": "absent", "synchronous_commit": "local"}
LOSE_ONE_ANSWER = [
    "create sequence once",
    """create function lose_answer() returns trigger language plpgsql as $$ begin
         if nextval('once') = 1 then set local synchronous_commit = on; end if; return null;
       end $$""",
    "create trigger lose_answer after {event} for each row execute function lose_answer()",
]


@pytest.fixture(scope="module")
async def site(tmp_path_factory):
    cluster = LocalCluster(tmp_path_factory.mktemp("restarted"), SETTINGS)
    with cluster as cluster_url, pgbouncer(cluster_url, server_login_retry=0.1) as through_pooler:
        url = await create_database(cluster_url)
        async with aiohttp.ClientSession() as session:
            people = await worlds.build(url, session)
        yield cluster, cluster_url, through_pooler, name_of(url), people


@pytest.fixture(params=ROUTES[:2])
async def world(request, site, model_settings, tmp_path, caplog):
    cluster, cluster_url, through_pooler, template, people = site
    url = await create_database(cluster_url, template)
    settings = {"home": tmp_path, **model_settings, **route_settings(request.param, url, through_pooler)}

    @asynccontextmanager
    async def outage():
        await asyncio.to_thread(cluster.shut_down)
        try:
            yield
        finally:
            await asyncio.to_thread(cluster.start)

    session = aiohttp.ClientSession()
    async with worlds.World(url, session, *people, settings) as opened, session:
        opened.outage = outage
        yield opened
    assert [each.getMessage() for each in caplog.get_records("call") if each.levelno >= logging.ERROR] == []


async def restart(world):
    async with world.outage():
        pass

    async def answers():
        return "errors" not in await world.editor.raw("{ viewer { teams { id } } }")

    await eventually(answers)


async def lose_the_answer_to(world, event):
    for statement in LOSE_ONE_ANSWER:
        await world.sql(statement.format(event=event))


@pytest.mark.parametrize("world", ROUTES, indirect=True)
async def test_a_reply_and_its_reader_go_on_through_a_restart(world, provider):
    down, up = Gate(), Gate()
    provider.script(Reply("Before,", down, " during,", up, " after.", TO_LINE), Reply("Done."))
    turn_id, _ = await send(world.editor, activeChartId=world.chart)
    async with world.editor.subscribe(TURN_EVENTS, turnId=turn_id) as results:
        events = [await next_event(results)]
        async with world.outage():
            down.open()
            await asyncio.sleep(0.1)
        events.append(await next_event(results))
        up.open()
        events += await other_events(results)
    whole = "Before, during, after.\n\nDone."
    assert (text_of(events), outcome(await world.editor.turn(turn_id))) == (whole, ("COMPLETED", whole))


async def test_a_tool_cut_off_before_its_commit_runs_again(world, provider):
    provider.script(Reply(TO_LINE), Reply("Done."))
    async with chart_locked(world):
        turn_id, _ = await send(world.editor, activeChartId=world.chart)
        await until_waiting_for(world, "Lock")
        await restart(world)
    turn = await world.editor.settled(turn_id)
    assert (turn["status"], tool_parts(turn)) == ("COMPLETED", [("change_chart", "SUCCEEDED")])
    assert await version_of(world) == 2


@pytest.mark.parametrize(
    ("world", "event"),
    [
        ("direct", "insert on chart_version"),
        ("pooled", "insert on chart_version"),
        ("direct", "insert on model_call"),
        ("pooled", "update on model_call"),
    ],
    indirect=["world"],
)
async def test_a_commit_whose_answer_was_lost_counts_once(world, provider, event):
    provider.script(Reply(TO_LINE), Reply("Done."))
    # Room for one estimate, and not for two.
    await world.owner.do("setAiSettings", teamId=world.team, monthlyBudgetUsd="0.04")
    await lose_the_answer_to(world, event)
    turn_id, _ = await send(world.editor, activeChartId=world.chart)
    await until_waiting_for(world, "SyncRep")
    await restart(world)

    turn = await world.editor.settled(turn_id)

    kinds = [each["__typename"] for each in turn["reply"]["parts"]]
    assert (turn["status"], kinds) == ("COMPLETED", ["ToolPart", "ChartChangePart", "TextPart"])
    assert (await version_of(world), len(provider.requests)) == (2, 2)
    spent = (await world.owner.node(world.team, "Team", "spentThisMonthUsd"))["spentThisMonthUsd"]
    assert Decimal(spent) == Decimal("0.00004")


async def test_a_send_whose_answer_was_lost_is_found_by_its_key(world):
    await lose_the_answer_to(world, "insert on turn")
    request = {"teamId": world.team, "text": "Hello", "idempotencyKey": "key"}
    sending = asyncio.create_task(world.editor.error_code(mutation_document("sendMessage"), input=request))
    await until_waiting_for(world, "SyncRep")
    await restart(world)
    assert await sending == "UNAVAILABLE"

    turn_id, conversation_id = await send(world.editor, **request)

    await interrupt(world)
    assert (await world.editor.settled(turn_id))["status"] == "INTERRUPTED"
    assert [each["text"] for each in await world.editor.messages(conversation_id)] == ["Hello", ""]


@pytest.mark.parametrize("world", ["direct"], indirect=True)
async def test_clients_are_told_to_come_back_while_the_database_is_away(world):
    url = f"{world.server.url}/graphql"
    async with world.outage(), world.session.ws_connect(url, protocols=["graphql-transport-ws"]) as socket:
        assert await world.editor.error_code("{ viewer { id } }") == "UNAVAILABLE"
        await socket.send_json({"type": "connection_init", "payload": world.editor.headers})
        assert (await socket.receive()).data == 1013
