"""An answer closes with the dashboards that it drew on, on every way out."""

import pytest

from support.client import ACTION, MESSAGE, REQUEST, TRANSPORTS, TURN, TURN_EVENTS
from support.providers.provider import Call, Reply
from support.trust import SALARIES, SECRET, action_of, calling, holds, parts
from support.world import SALARY_SPEC

TRANSCRIPT = f"""
    title pendingActions {{ {ACTION} }} latestTurn {{ {TURN} }}
    messages {{ nodes {{ {MESSAGE} }} edges {{ node {{ text turn {{ reply {{ text }} }} }} }} }}"""
LISTED = f"query($id: ID!) {{ conversations(teamId: $id) {{ nodes {{ {TRANSCRIPT} }} }} }}"


@pytest.fixture
async def world(model_world):
    await model_world.grant(model_world.editor, model_world.secret_dashboard)
    return model_world


async def read_salaries(world, provider, **input):
    query = ("query_data", {"dataset_id": world.secret_dataset, "spec": SALARIES})
    return await calling(provider, world.editor, query, then=f"It is {SECRET}.", **input)


async def redactions(client, conversation_id):
    return [
        each["redacted"] for each in await client.messages(conversation_id) if each["role"] == "ASSISTANT"
    ]


async def test_every_way_out_closes_and_opens_again(world, provider):
    editor, chart = world.editor, {"dataset_id": world.secret_dataset, "spec": SALARY_SPEC, "name": SECRET}
    question = {"text": f"Is {SECRET} right?", "kind": "ONE_CHOICE", "options": [SECRET, "no"]}
    provider.script(
        Reply(
            f"It is {SECRET}.",
            Call("read_chart", {"chart_id": world.secret_chart}),
            Call("show_chart", chart),
            Call("create_chart", chart),
            Call("ask_questions", {"questions": [question]}),
        )
    )
    send = {"text": "My own words", "teamId": world.team, "idempotencyKey": "once"}
    turn = await editor.ask(**send)
    action_id, request_id = action_of(turn)["id"], turn["openRequest"]["id"]

    async def ways_out():
        return {
            "transcript": await editor.conversation(turn["conversationId"], TRANSCRIPT),
            "list": await editor.query(LISTED, id=world.team),
            "turn": await editor.turn(turn["id"]),
            "message": await editor.node(turn["reply"]["id"], "Message", MESSAGE),
            "action": await editor.node(action_id, "PendingAction", ACTION),
            "request": await editor.node(request_id, "InputRequest", REQUEST),
            "repeated send": await editor.do("sendMessage", f"turn {{ {TURN} }}", **send),
        }

    before = await ways_out()
    assert all(holds(each, SECRET) for each in before.values())

    await world.grant(editor, world.secret_dashboard, False)
    closed = await ways_out()
    assert [name for name, each in closed.items() if holds(each, SECRET) or holds(each, "Salaries")] == []
    assert [
        (each["text"], each["redacted"], len(each["parts"]))
        for each in closed["transcript"]["messages"]["nodes"]
    ] == [
        ("My own words", False, 1),
        ("", True, 0),
    ]
    assert (closed["action"]["redacted"], closed["request"]["redacted"]) == (True, True)
    for refusal in (
        await editor.attempt("decideAction", actionId=action_id, approve=True),
        await editor.attempt("answerQuestions", requestId=request_id, answers=[{"choices": ["guess"]}]),
    ):
        assert (refusal["code"], holds(refusal, SECRET)) == ("FORBIDDEN", False)

    await world.grant(editor, world.secret_dashboard)
    assert await ways_out() == before


@pytest.mark.parametrize("transport", TRANSPORTS)
async def test_replayed_events_close_from_any_cursor(world, provider, transport):
    turn = await read_salaries(world, provider, teamId=world.team)
    events = await world.editor.events(turn["id"], transport=transport)
    assert holds(events, SECRET)
    await world.grant(world.editor, world.secret_dashboard, False)
    for after in (None, events[0]["cursor"], events[-2]["cursor"]):
        replayed = await world.editor.events(turn["id"], after, transport)
        assert [each["__typename"] for each in replayed] == ["ReplyRedacted", "TurnEnded"]


async def test_live_events_close_and_start_over(world, provider):
    provider.script(
        Reply(
            SECRET, Call("read_chart", {"chart_id": world.secret_chart}), Call("propose_plan", {"plan": "Go"})
        )
    )
    turn = await world.editor.ask("Plan it.", teamId=world.team)
    elsewhere = world.editor.at(await world.another_instance())
    async with elsewhere.subscribe(
        TURN_EVENTS, turnId=turn["id"], after=turn["reply"]["eventCursor"]
    ) as results:
        await world.grant(world.editor, world.secret_dashboard, False)
        assert (await anext(results))["data"]["turnEvents"]["__typename"] == "ReplyRedacted"
        await world.grant(world.editor, world.secret_dashboard)
        assert (await anext(results))["data"]["turnEvents"]["text"] == SECRET


async def test_later_answers_inherit_sources_and_the_model_is_not_told_what_is_closed(world, provider):
    provider.script(Reply("Unrelated."))
    at = {"conversationId": (await world.editor.ask("Hello", teamId=world.team))["conversationId"]}
    await read_salaries(world, provider, **at)
    provider.script(Reply(f"As I said, {SECRET}."))
    await world.editor.ask("Say it again", **at)
    assert holds(provider.requests[-1].raw, SECRET)

    await world.grant(world.editor, world.secret_dashboard, False)
    await world.editor.ask("And now?", **at)

    sent = provider.requests[-1].raw
    assert [holds(sent, each) for each in (SECRET, world.secret_dataset, "Unrelated.", "Say it again")] == [
        False,
        False,
        True,
        True,
    ]
    assert await redactions(world.editor, at["conversationId"]) == [False, True, True, False]


async def test_sources_are_inherited_beyond_the_window_of_history(world, provider):
    at = {"conversationId": (await read_salaries(world, provider, teamId=world.team))["conversationId"]}
    for _ in range(14):
        await world.editor.ask("Go on", **at)
    assert not holds(provider.requests[-1].raw, SECRET)
    await world.editor.do("appendMessages", messages=[{"role": "ASSISTANT", "text": "Pasted."}], **at)
    await world.grant(world.editor, world.secret_dashboard, False)
    assert await redactions(world.editor, at["conversationId"]) == [True] * 16


async def test_names_count_as_sources(world, provider):
    found = await calling(provider, world.editor, ("find", {"words": "salar"}), teamId=world.team)
    not_found = await calling(provider, world.editor, ("find", {"words": "revenue"}), teamId=world.team)
    misspelt = ("query_data", {"dataset_id": world.secret_dataset, "spec": {**SALARIES, "x": "dept"}})
    refused = await calling(provider, world.editor, misspelt, teamId=world.team)
    assert "department" in parts(refused, "ToolPart")[0]["summary"]
    attached = await world.editor.ask("What is this?", teamId=world.team, context=[world.secret_chart])

    await world.grant(world.editor, world.secret_dashboard, False)

    turns = (found, not_found, refused, attached)
    assert [(await world.editor.turn(each["id"]))["reply"]["redacted"] for each in turns] == [
        True,
        False,
        True,
        True,
    ]
    await world.editor.ask("And now?", conversationId=attached["conversationId"])
    assert not holds(provider.requests[-1].raw, "Salaries")


async def test_moving_or_deleting_a_chart_neither_hides_nor_reveals(world, provider):
    read = ("read_chart", {"chart_id": world.secret_chart})
    conversation_id = (await calling(provider, world.editor, read, teamId=world.team))["conversationId"]
    for name, change in (
        (
            "updateChart",
            {"chartId": world.secret_chart, "expectedVersion": 1, "dashboardId": world.dashboard},
        ),
        ("deleteChart", {"id": world.secret_chart}),
    ):
        await world.owner.do(name, **change)
        assert await redactions(world.editor, conversation_id) == [False]
        await world.grant(world.editor, world.secret_dashboard, False)
        assert await redactions(world.editor, conversation_id) == [True]
        await world.grant(world.editor, world.secret_dashboard)


async def test_nobody_else_reaches_any_of_it(world, provider):
    turn = await calling(
        provider,
        world.editor,
        ("delete_chart", {"chart_id": world.chart}),
        ("propose_plan", {"plan": "Go"}),
        then=None,
        teamId=world.team,
    )
    action_id, request_id = action_of(turn)["id"], turn["openRequest"]["id"]
    for other in (world.owner, world.stranger):
        for id in (turn["conversationId"], turn["id"], turn["reply"]["id"], action_id, request_id):
            assert await other.node(id, "Node", "id") is None
        assert await other.refused("decideAction", actionId=action_id, approve=False) == "NOT_FOUND"
        assert await other.refused("reviewPlan", requestId=request_id, approve=True) == "NOT_FOUND"
        assert await other.refused("cancelInputRequest", id=request_id) == "NOT_FOUND"
        async with other.subscribe(TURN_EVENTS, turnId=turn["id"]) as results:
            assert (await anext(results))["errors"][0]["extensions"]["code"] == "NOT_FOUND"
