"""Busy conversations, idempotency keys, cancelling, retrying and deleting."""

import asyncio

import pytest

from support.client import TURN_EVENTS, eventually
from support.providers.provider import CUT, Call, Gate, Reply
from support.turns import (
    TO_LINE,
    interrupt,
    next_event,
    on_every_route,
    other_events,
    outcome,
    send,
    tool_parts,
    until_text,
    until_waiting_for,
    version_of,
)

LIST = "query($team: ID!) { conversations(teamId: $team) { nodes { id messageCount } } }"
UNDO = Call("undo_change", {})


async def test_of_many_sends_at_once_one_runs_and_the_rest_are_told_which(pair, provider):
    provider.script(Reply(Gate()))
    conversation_id = (await pair.editor.do("createConversation", teamId=pair.team))["id"]
    results = await asyncio.gather(
        *(
            client.attempt("sendMessage", conversationId=conversation_id, text="Hello")
            for client in [pair.editor, pair.there] * 4
        )
    )
    (sent,) = (each for each in results if "turn" in each)
    refusals = [(each["code"], each["runningTurn"]["id"]) for each in results if each is not sent]
    assert refusals == [("CONVERSATION_BUSY", sent["turn"]["id"])] * 7
    assert len(await pair.there.messages(conversation_id)) == 2


@on_every_route
async def test_a_key_sent_at_once_to_two_instances_gives_one_of_everything(pair, provider):
    request = {"teamId": pair.team, "idempotencyKey": "key"}
    ids = await asyncio.gather(*(send(client, **request) for client in [pair.editor, pair.there] * 4))
    ((turn_id, conversation_id),) = set(ids)
    await pair.there.settled(turn_id)

    assert await send(pair.there, **request) == (turn_id, conversation_id)
    assert await pair.there.refused("sendMessage", text="Other words", **request) == "INVALID_INPUT"
    assert (await pair.there.query(LIST, team=pair.team))["nodes"] == [
        {"id": conversation_id, "messageCount": 2}
    ]
    assert len(provider.requests) == 1
    assert await send(pair.owner, **request) != (turn_id, conversation_id)


async def test_a_refused_send_does_not_use_up_its_key(model_world, provider):
    editor, gate = model_world.editor, Gate()
    provider.script(Reply(gate, "First"))
    turn_id, conversation_id = await send(editor, teamId=model_world.team)
    request = {"conversationId": conversation_id, "idempotencyKey": "key"}
    assert await editor.refused("sendMessage", text="Next", **request) == "CONVERSATION_BUSY"
    gate.open()
    await editor.settled(turn_id)
    assert outcome(await editor.ask("Next", **request)) == ("COMPLETED", "Done.")


@on_every_route
async def test_cancelling_elsewhere_keeps_the_text_and_hangs_up_on_the_model(pair, provider):
    provider.script(Reply("So far", Gate(), " and never this"))
    turn_id, conversation_id = await send(pair.editor, teamId=pair.team)
    async with pair.editor.subscribe(TURN_EVENTS, turnId=turn_id) as results:
        assert (await next_event(results))["text"] == "So far"
        assert (await pair.there.do("cancelTurn", id=turn_id))["status"] == "CANCELLED"
        assert [each["turn"]["status"] for each in await other_events(results)] == ["CANCELLED"]

    await eventually(lambda: provider.open_streams == pair.server.services.runner.running_count == 0)
    assert (await pair.editor.do("cancelTurn", id=turn_id))["status"] == "CANCELLED"
    assert outcome(await pair.there.turn(turn_id)) == ("CANCELLED", "So far")
    assert outcome(await pair.there.ask("Again", conversationId=conversation_id)) == ("COMPLETED", "Done.")


async def test_cancelling_among_tools_leaves_each_call_a_result(model_world, provider):
    world, runner = model_world, model_world.server.services.runner
    provider.script(
        Reply(TO_LINE, Call("read_chart", {}), Call("change_chart", {"patch": {"name": "Never"}}))
    )
    await eventually(lambda: world.sql("select from upload having count(*) = count(profile)"))
    copies = world.server.services.sources.uploads.copies
    copies.remove(set(copies.upload_ids()))  # so that reading the chart waits for the lock
    async with world.server.services.db.transaction() as tx:
        await tx.execute("lock table upload_chunk")
        turn_id, conversation_id = await send(world.editor, activeChartId=world.chart)
        await until_waiting_for(world, "Lock")
        await world.editor.do("cancelTurn", id=turn_id)
        await eventually(lambda: runner.running_count == 0)

    statuses = [status for _, status in tool_parts(await world.editor.turn(turn_id))]
    assert statuses == ["SUCCEEDED", "FAILED", "FAILED"]
    assert await world.editor.chart(world.chart, "name version") == {"name": "Revenue", "version": 2}
    await world.editor.ask("And now?", conversationId=conversation_id)
    assert len(provider.requests[-1].messages[2].results) == 3


@pytest.mark.parametrize("ending", ["FAILED", "CANCELLED", "INTERRUPTED"])
async def test_a_retry_repeats_neither_the_message_nor_a_change(model_world, provider, ending):
    world, editor = model_world, model_world.editor
    provider.script(Reply(TO_LINE, Call("change_chart", {"patch": {"type": "AREA"}})), Reply("Both done."))
    conversation_id = (await editor.ask("Line, then area", activeChartId=world.chart))["conversationId"]
    provider.script(Reply(UNDO), Reply("Und", CUT if ending == "FAILED" else Gate()))
    turn_id, _ = await send(editor, "Undo", conversationId=conversation_id)
    await until_text(editor, turn_id, "Und")
    if ending == "CANCELLED":
        await editor.do("cancelTurn", id=turn_id)
    elif ending == "INTERRUPTED":
        await interrupt(world)
    assert outcome(await editor.settled(turn_id)) == (ending, "Und")

    # A model that forgets what it did, twice over, and names the chart in another way.
    provider.script(
        Reply(UNDO), Reply(CUT), Reply(Call("undo_change", {"chart_id": world.chart})), Reply("Undone.")
    )
    for _ in range(2):
        turn_id = (await editor.do("retryTurn", id=turn_id))["id"]
        turn = await editor.settled(turn_id)

    assert outcome(turn) == ("COMPLETED", "Undone.")
    assert await editor.chart(world.chart, "version spec { type }") == {
        "version": 4,
        "spec": {"type": "LINE"},
    }
    asked = [each["text"] for each in await editor.messages(conversation_id) if each["role"] == "USER"]
    assert asked == ["Line, then area", "Undo"]
    assert [each.text for each in provider.requests[-1].messages if each.role == "user"] == asked


async def test_the_built_in_assistant_does_not_undo_twice_on_a_retry(world):
    conversation_id = (await world.editor.ask("line chart", activeChartId=world.chart))["conversationId"]
    await world.editor.ask("area chart", conversationId=conversation_id)
    turn_id = (await world.editor.ask("undo", conversationId=conversation_id))["id"]
    await world.sql("update turn set status = 'INTERRUPTED' where id = $1", turn_id)  # just before its end

    retried = await world.editor.settled((await world.editor.do("retryTurn", id=turn_id))["id"])

    assert (retried["status"], await version_of(world)) == ("COMPLETED", 4)


async def test_a_turn_is_retried_once_and_only_if_it_went_wrong(pair, provider):
    provider.script(Reply(CUT))
    failed = await pair.editor.ask("Hello", teamId=pair.team)
    results = await asyncio.gather(
        *(client.attempt("retryTurn", id=failed["id"]) for client in [pair.editor, pair.there] * 3)
    )
    (retried,) = (each for each in results if each["__typename"] == "Turn")
    assert (await pair.there.settled(retried["id"]))["status"] == "COMPLETED"
    assert len(provider.requests) == 2
    for turn in (failed, retried):
        assert await pair.there.refused("retryTurn", id=turn["id"]) == "INVALID_INPUT"


async def test_deleting_a_conversation_elsewhere_stops_its_turn(pair, provider):
    provider.script(Reply("So far", Gate(), TO_LINE))
    turn_id, conversation_id = await send(pair.editor, activeChartId=pair.chart)
    async with pair.editor.subscribe(TURN_EVENTS, turnId=turn_id) as results:
        await next_event(results)
        await pair.there.do("deleteConversation", id=conversation_id)
        assert [each["errors"][0]["extensions"]["code"] async for each in results] == ["NOT_FOUND"]
    await eventually(lambda: provider.open_streams == pair.server.services.runner.running_count == 0)
    assert await pair.sql("select from turn union all select from turn_chunk") == []


@pytest.mark.parametrize("with_model", [False, True])
async def test_a_turn_can_be_stopped_at_any_moment(open_world, provider, model_settings, with_model):
    provider.respond = lambda request: (
        Reply("Done.") if request.messages[-1].results else Reply("So", TO_LINE)
    )
    async with open_world(**(model_settings if with_model else {})) as world:

        async def stop_after(step):
            turn_id, conversation_id = await send(world.editor, "line chart", activeChartId=world.chart)
            await asyncio.sleep(step / 400)
            if step % 2:
                await world.editor.do("deleteConversation", id=conversation_id)
            else:
                await world.editor.do("cancelTurn", id=turn_id)
                assert "RUNNING" not in [status for _, status in tool_parts(await world.editor.turn(turn_id))]

        for step in range(12):
            await stop_after(step)
        await eventually(lambda: world.server.services.runner.running_count == 0)
        assert await version_of(world) <= 2


@pytest.mark.parametrize("size", [1, 2])
async def test_a_small_pool_serves_many_turns_and_none_holds_it(open_world, provider, model_settings, size):
    gate = Gate()
    provider.respond = lambda request: (
        Reply("Done.") if request.messages[-1].results else Reply(gate, Call("read_chart", {}), TO_LINE)
    )
    async with open_world(**model_settings, database_pool_size=size) as world:
        sends = (send(world.editor, activeChartId=world.chart, idempotencyKey=str(n // 2)) for n in range(20))
        turn_ids = {turn_id for turn_id, _ in await asyncio.gather(*sends)}
        await eventually(lambda: provider.open_streams == 10)
        assert len((await world.editor.query(LIST, team=world.team))["nodes"]) == 10
        gate.open()
        streams = await asyncio.gather(*map(world.editor.events, turn_ids))
        assert [events[-1]["turn"]["status"] for events in streams] == ["COMPLETED"] * 10
        assert await version_of(world) == 2
