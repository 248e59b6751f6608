"""`turnEvents` and `conversationChanged`."""

import asyncio
import random
import socket
from contextlib import AsyncExitStack
from functools import partial
from types import SimpleNamespace

import aiohttp
import pytest

from support.client import TRANSPORTS, TURN_EVENTS, Client, eventually
from support.providers.provider import Call, Gate, Pause, Reply
from support.turns import (
    TO_LINE,
    next_event,
    on_every_route,
    other_events,
    outcome,
    send,
    text_of,
    until_text,
)

CHANGED = """subscription($team: ID) {
  conversationChanged(teamId: $team) { conversationId deleted conversation { title latestTurn { status } } }
}"""
PIECES = ["a", "Ž", "📈", " ", "\n", "\u2028", "e\u0301", "\r\n--graphql", "data: {", "word " * 2000]


def flattened(events):
    """Text can be cut anywhere, so streams are compared letter by letter."""
    return [
        item
        for event in events
        for item in (event["text"] if event["__typename"] == "TextDelta" else [event])
    ]


@pytest.mark.parametrize("transport", TRANSPORTS)
async def test_text_tools_changes_and_the_end_arrive_as_they_happen(model_world, provider, transport):
    world, gate = model_world, Gate()
    provider.script(Reply("One moment.", gate, TO_LINE), Reply("It is a line."))
    turn_id, _ = await send(world.editor, activeChartId=world.chart)
    async with world.editor.subscribe(TURN_EVENTS, transport, turnId=turn_id) as results:
        first = await next_event(results)
        gate.open()
        rest = await other_events(results)

    assert first["text"] == "One moment."
    started, finished, changed, ended = (each for each in rest if each["__typename"] != "TextDelta")
    assert (started["part"]["toolStatus"], finished["part"]["toolStatus"]) == ("RUNNING", "SUCCEEDED")
    assert (changed["chartId"], changed["version"]) == (world.chart, 2)
    assert (ended, ended["turn"]["status"]) == (rest[-1], "COMPLETED")
    assert text_of([first, *rest]) == "One moment.\n\nIt is a line."
    assert outcome(await world.editor.turn(turn_id)) == ("COMPLETED", "One moment.\n\nIt is a line.")


@on_every_route
async def test_any_cursor_gives_exactly_the_rest_on_any_instance_and_transport(pair, provider):
    draw = random.Random(3)

    def words():
        return [step for _ in range(draw.randrange(2, 7)) for step in (draw.choice(PIECES), Pause(0.03))]

    read = Call("read_chart", {})
    provider.script(Reply(*words(), read, TO_LINE), Reply(read), Reply(*words(), read), Reply(*words()))
    turn_id, _ = await send(pair.editor, activeChartId=pair.chart)

    def somewhere():
        return draw.choice([pair.editor, pair.there]), draw.choice(TRANSPORTS)

    seen = []  # by a reader who loses the connection after every event
    while not seen or seen[-1]["__typename"] != "TurnEnded":
        client, transport = somewhere()
        after = seen[-1]["cursor"] if seen else None
        async with client.subscribe(TURN_EVENTS, transport, turnId=turn_id, after=after) as results:
            seen.append(await next_event(results))

    assert outcome(await pair.there.turn(turn_id)) == ("COMPLETED", text_of(seen))
    assert flattened(await pair.there.events(turn_id)) == flattened(seen)
    for place, event in enumerate(seen, 1):
        client, transport = somewhere()
        assert flattened(await client.events(turn_id, event["cursor"], transport)) == flattened(seen[place:])


async def test_a_reloaded_page_goes_on_from_its_messages_cursor(pair, provider):
    gate = Gate()
    provider.script(Reply("Before 📈", TO_LINE), Reply("half", gate, " and the rest"))
    turn_id, conversation_id = await send(pair.editor, activeChartId=pair.chart)
    await until_text(pair.there, turn_id, "Before 📈\n\nhalf")
    _, reply = await pair.there.messages(conversation_id)
    gate.open()

    *rest, ended = await pair.there.events(turn_id, reply["eventCursor"])

    assert (flattened(rest), ended["__typename"]) == (list(" and the rest"), "TurnEnded")
    assert [each["eventCursor"] for each in await pair.there.messages(conversation_id)] == [None, None]


async def test_a_foreign_cursor_or_turn_is_refused(world):
    first, second = [(await world.editor.ask("help", teamId=world.team))["id"] for _ in range(2)]
    cursor = (await world.editor.events(first))[0]["cursor"]
    for transport in TRANSPORTS:
        for client, turn_id, after, code in (
            (world.editor, second, cursor, "INVALID_INPUT"),
            (world.editor, first, "nonsense", "INVALID_INPUT"),
            (world.owner, first, None, "NOT_FOUND"),
            (world.owner, first, f"{first[-8:]}.end", "NOT_FOUND"),
        ):
            async with client.subscribe(TURN_EVENTS, transport, turnId=turn_id, after=after) as results:
                assert [each["errors"][0]["extensions"]["code"] async for each in results] == [code]


@on_every_route
async def test_a_list_hears_of_its_own_viewers_changes_alone(pair, provider):
    marker = (await pair.editor.do("createConversation", teamId=pair.team))["id"]
    async with pair.there.subscribe(CHANGED, team=pair.team) as results:
        heard = []

        async def listen():
            async for each in results:
                heard.append(each["data"]["conversationChanged"])

        async def is_listening():
            await pair.editor.do("renameConversation", conversationId=marker, title="Marker")
            return heard

        listening = asyncio.create_task(listen())
        await eventually(is_listening)
        await pair.owner.do("createConversation", teamId=pair.team)
        gate = Gate()
        provider.script(Reply(gate, "Hi"))
        _, started = await send(pair.editor, teamId=pair.team)

        def hears(status):
            wanted = {"title": "Hello", "latestTurn": {"status": status}}
            return eventually(lambda: wanted in [each["conversation"] for each in heard])

        await hears("RUNNING")
        gate.open()
        await pair.editor.do("deleteConversation", id=marker)
        await hears("COMPLETED")
        await eventually(lambda: {"conversationId": marker, "deleted": True, "conversation": None} in heard)
        listening.cancel()
    assert {each["conversationId"] for each in heard} == {marker, started}


async def test_closed_connections_free_all_that_they_held(model_world, provider):
    world, services = model_world, model_world.server.services
    provider.script(Reply("Waiting", Gate()))
    turn_id, _ = await send(world.editor, teamId=world.team)
    await until_text(world.editor, turn_id, "Waiting")
    readers, tasks = services.notifications.reader_count, len(asyncio.all_tasks())

    async with aiohttp.ClientSession() as session, AsyncExitStack() as streams:
        client = Client(session, world.server.url, world.editor.token)
        for transport in TRANSPORTS * 5:
            await streams.enter_async_context(client.subscribe(TURN_EVENTS, transport, turnId=turn_id))
            await streams.enter_async_context(client.subscribe(CHANGED, transport))
        await eventually(lambda: services.notifications.reader_count == readers + 30)
        await session.close()  # with no goodbye

    await eventually(lambda: services.notifications.reader_count == readers)
    await eventually(lambda: len(asyncio.all_tasks()) <= tasks)
    assert services.limits.subscriptions == {}
    assert (await world.editor.turn(turn_id))["status"] == "RUNNING"


async def test_a_reader_who_stops_reading_holds_back_nobody(open_world, provider, model_settings):
    def narrow(address):
        client = socket.socket(*address[:3])
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        return client

    gate, piece = Gate(), "0123456789" * 10_000
    provider.script(Reply(gate, *[piece, Pause(0.02)] * 10))
    # Ten copies of each piece: more than the sockets between can hold.
    copies = " ".join(f"text{number}: text" for number in range(10))
    bulky = f"subscription($id: ID!) {{ turnEvents(turnId: $id) {{ ... on TextDelta {{ {copies} }} }} }}"
    async with (
        open_world(**model_settings | {"model_max_output_tokens": 40_000}, database_pool_size=1) as world,
        aiohttp.ClientSession(connector=aiohttp.TCPConnector(socket_factory=narrow)) as session,
        AsyncExitStack() as streams,
    ):
        turn_id, _ = await send(world.editor, teamId=world.team)
        unlimited = SimpleNamespace(post=session.post, ws_connect=partial(session.ws_connect, max_msg_size=0))
        slow = Client(unlimited, world.server.url, world.editor.token)
        subscriptions = world.server.services.limits.subscriptions
        socket_results = await streams.enter_async_context(slow.subscribe(bulky, "ws", id=turn_id))
        await streams.enter_async_context(slow.subscribe(bulky, "sse", id=turn_id))
        gate.open()

        assert text_of(await world.editor.events(turn_id)) == piece * 10

        assert subscriptions[world.editor.id] == 2  # both are still behind
        late = [each["data"]["turnEvents"].get("text0", "") async for each in socket_results]
        assert "".join(late) == piece * 10
        await streams.aclose()
        await eventually(lambda: not subscriptions)
