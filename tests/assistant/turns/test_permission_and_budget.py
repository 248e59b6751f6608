"""The AI switches, a member's own permission, usage and the monthly budget."""

import asyncio
import re
from decimal import Decimal

import pytest
from graphql import get_named_type, get_nullable_type, is_enum_type, is_input_object_type, is_list_type
from graphql import is_required_argument as is_required

from chartside.assistant.turns.prompt import smallest_prompt
from support.client import TURN_EVENTS, eventually, mutation_document
from support.core_schema import schema
from support.providers.provider import CUT, DROP, Call, Gate, Reply
from support.turns import outcome, send, until_text, until_waiting_for

USAGE = (
    "spentThisMonthUsd usage { email calls estimatedCalls unpricedCalls inputTokens outputTokens costUsd }"
)
ASK = Call("ask_questions", {"questions": [{"text": "Which?", "kind": "FREE_TEXT"}]})
ABOUT_CONVERSATIONS = ("Conversation", "Message", "Turn", "PendingAction", "InputRequest", "Node")


async def usage_of(world, client=None):
    team = await (client or world.owner).node(world.team, "Team", USAGE)
    return Decimal(team["spentThisMonthUsd"]), team["usage"]


async def set_budget(world, dollars):
    await world.owner.do("setAiSettings", teamId=world.team, monthlyBudgetUsd=dollars)


@pytest.mark.parametrize("switch", ["server", "team"])
async def test_with_ai_off_history_stays_and_nothing_starts(model_world, provider, switch):
    world = model_world
    provider.script(Reply("Half", CUT), Reply(ASK))
    failed, waiting = [await world.editor.ask("Hello", teamId=world.team) for _ in range(2)]
    if switch == "server":
        world.use(await world.another_instance(ai="off"))
    else:
        await world.owner.do("setAiSettings", teamId=world.team, enabled=False)

    for name, input in (
        ("sendMessage", {"teamId": world.team, "text": "Hello"}),
        ("sendMessage", {"conversationId": waiting["conversationId"], "text": "Hello"}),
        ("resumeConversation", {"conversationId": failed["conversationId"], "text": "Hello"}),
        ("retryTurn", {"id": failed["id"]}),
        ("answerQuestions", {"requestId": waiting["openRequest"]["id"], "answers": [{"text": "That"}]}),
    ):
        assert await world.editor.refused(name, **input) == "AI_UNAVAILABLE"
    assert [each["text"] for each in await world.editor.messages(failed["conversationId"])] == [
        "Hello",
        "Half",
    ]
    assert ((await world.editor.turn(waiting["id"]))["status"], len(provider.requests)) == ("WAITING", 2)


async def test_switching_a_team_off_stops_its_running_turns(pair, provider):
    provider.script(Reply("So far", Gate()))
    turn_id, _ = await send(pair.editor, teamId=pair.team)
    await until_text(pair.editor, turn_id, "So far")
    await pair.owner.at(pair.second).do("setAiSettings", teamId=pair.team, enabled=False)
    turn = await pair.editor.settled(turn_id)
    assert (outcome(turn), turn["failure"]["code"]) == (("FAILED", "So far"), "AI_UNAVAILABLE")
    await eventually(lambda: provider.open_streams == 0)


def about_conversations(name, field):
    result = get_named_type(field.type)
    names = [each.name for each in getattr(result, "types", [result])]
    return "conversation" in name.lower() or any(each.startswith(ABOUT_CONVERSATIONS) for each in names)


def filled(arguments, known):
    """A value for each required argument or input field, and for the conversation or else the team."""

    def value(name, type_):
        type_ = get_nullable_type(type_)
        if name in known:
            return known[name]
        if is_list_type(type_):
            return [value(name.removesuffix("s"), type_.of_type)]
        if is_input_object_type(type_):
            return filled(type_.fields, known)
        if is_enum_type(type_):
            return next(iter(type_.values))
        assert type_.name in ("String", "Boolean", "Int"), f"Give this test a value for {name}."
        return {"String": "Words", "Boolean": True, "Int": 1}[type_.name]

    scope = "conversationId" if "conversationId" in arguments else "teamId"
    return {
        name: value(name, each.type) for name, each in arguments.items() if is_required(each) or name == scope
    }


async def test_a_withdrawn_permission_closes_every_conversation_field(model_world, provider):
    world, editor = model_world, model_world.editor
    provider.script(Reply(Call("delete_chart", {}), ASK))
    turn = await editor.ask("Hello", activeChartId=world.chart)
    known = {
        "teamId": world.team,
        "chartId": world.chart,
        "conversationId": turn["conversationId"],
        "turnId": turn["id"],
        "messageId": turn["reply"]["id"],
        "requestId": turn["openRequest"]["id"],
        "actionId": next(each["action"]["id"] for each in turn["reply"]["parts"] if "action" in each),
    }
    async with editor.subscribe(TURN_EVENTS, turnId=turn["id"]) as open_stream:
        await anext(open_stream)
        await world.owner.do("updateMember", teamId=world.team, userId=editor.id, aiAllowed=False)
        *_, last = [each async for each in open_stream]
    answers = {"an open stream": last}

    for kind, root in (
        ("query", schema.query_type),
        ("mutation", schema.mutation_type),
        ("subscription", schema.subscription_type),
    ):
        for name, field in root.fields.items():
            if not about_conversations(name, field):
                continue
            noun = next((each for each in ("Turn", "Request") if name.endswith(each)), "conversation")
            variables = filled(field.args, {**known, "id": known[f"{noun.lower()}Id"]})
            declared = ", ".join(f"${each}: {field.args[each].type}" for each in variables)
            passed = ", ".join(f"{each}: ${each}" for each in variables)
            document = f"{kind}({declared}) {{ {name}({passed}) {{ __typename }} }}"
            if kind == "mutation":
                answers[name] = await editor.raw(mutation_document(name, "__typename"), **variables)
            elif kind == "query":
                answers[name] = await editor.raw(document, **variables)
            else:
                async with editor.subscribe(document, **variables) as results:
                    answers[name] = await asyncio.wait_for(anext(results), 5)
    for name, files, input in (
        ("importHistory", {"file": ("history.json", "[]")}, {"teamId": world.team}),
        ("extractInvoices", {"files.0": ("a.xml", "<a/>")}, {"conversationId": turn["conversationId"]}),
    ):
        answers[name] = {"data": {name: await editor.upload(name, files, "__typename", **input)}}
    for name in ("turnId", "messageId", "requestId", "actionId"):
        answers[name] = await editor.raw("query($id: ID!) { node(id: $id) { id } }", id=known[name])

    def code(body):
        return (
            body["errors"][0]["extensions"]["code"]
            if "errors" in body
            else next(iter(body["data"].values())).get("code")
        )

    assert {name: code(body) for name, body in answers.items()} == dict.fromkeys(answers, "AI_UNAVAILABLE")
    assert {"conversations", "deleteConversation", "decideAction", "turnEvents"} < set(answers)
    await world.owner.do("updateMember", teamId=world.team, userId=editor.id, aiAllowed=True)
    assert await editor.turn(turn["id"]) == {name: turn[name] for name in turn if name != "conversationId"}


async def test_each_call_is_on_the_books_by_member_and_month_for_good(model_world, provider):
    world = model_world
    provider.script(Reply(Call("find", {}), usage=(1000, 100)), Reply("Found.", usage=(2000, 200)))
    turn = await world.editor.ask("Hello", teamId=world.team)
    provider.script(Reply("Hi", usage=(500, 50)))
    await world.viewer.ask("Hello", teamId=world.team)
    await world.editor.do("deleteConversation", id=turn["conversationId"])

    spent, rows = await usage_of(world)

    assert spent == Decimal("0.0042")
    assert [(*list(each.values())[:-1], Decimal(each["costUsd"])) for each in rows] == [
        ("editor@example.com", 2, 0, 0, 3000, 300, Decimal("0.0036")),
        ("viewer@example.com", 1, 0, 0, 500, 50, Decimal("0.0006")),
    ]
    assert (await usage_of(world, world.viewer))[1] == rows[1:]
    for table in ("model_call", "team_spend"):
        await world.sql(f"update {table} set month = '2020-02-01'")
    assert await usage_of(world) == (0, [])
    assert await world.owner.node(world.team, "Team", 'usage(month: "2020-02-15") { calls }') == {
        "usage": [{"calls": 2}, {"calls": 1}]
    }


@pytest.mark.parametrize(
    ("replies", "estimated"),
    [
        ([Reply("So far", Gate())], True),
        ([Reply("Uncounted", usage=None)], True),
        ([Reply("Half", CUT)], True),
        ([Reply(status=DROP), Reply("The first attempt may have been billed")], True),
        ([Reply(status=401)], False),
    ],
    ids=["cancelled", "no usage", "cut off", "dropped, then answered", "turned away"],
)
async def test_a_call_of_unknown_cost_is_estimated_from_what_was_exchanged(
    model_world, provider, replies, estimated
):
    world = model_world
    provider.script(*replies)
    turn_id, _ = await send(world.editor, teamId=world.team)
    if "So far" in replies[0].steps:
        await until_text(world.editor, turn_id, "So far")
        await world.editor.do("cancelTurn", id=turn_id)
    await eventually(lambda: world.server.services.runner.running_count == 0)
    spent, (row,) = await usage_of(world)
    assert (row["calls"], row["estimatedCalls"], Decimal(row["costUsd"])) == (1, estimated, spent)
    sent = sum(int(request.headers["content-length"]) for request in provider.requests) * estimated
    assert sent / 4 <= row["inputTokens"] <= sent / 2
    assert (0 < row["outputTokens"] < 20) == estimated
    assert spent == Decimal(row["inputTokens"] + 2 * row["outputTokens"]) / 10**6


async def test_a_reply_stopped_before_any_text_pays_for_no_output(model_world, provider):
    world, gate = model_world, Gate()
    provider.script(Reply(gate))
    turn_id, _ = await send(world.editor, teamId=world.team)
    await eventually(lambda: gate.reached)
    reserved, _ = await usage_of(world)
    await world.editor.do("cancelTurn", id=turn_id)
    await eventually(lambda: world.server.services.runner.running_count == 0)
    spent, (row,) = await usage_of(world)
    assert (row["outputTokens"], 0 < spent < reserved / 3) == (0, True)


async def test_a_refusal_names_an_amount_that_is_enough(model_world):
    await set_budget(model_world, "0.001")
    refusal = await model_world.editor.attempt("sendMessage", teamId=model_world.team, text="Hello")
    await set_budget(model_world, re.search(r"\$(\S+)", refusal["message"])[1])
    assert (await model_world.editor.ask("Hello", teamId=model_world.team))["status"] == "COMPLETED"


async def test_a_turn_cancelled_before_its_call_costs_nothing(model_world, provider):
    world = model_world
    await world.editor.ask("Hello", teamId=world.team)
    before, _ = await usage_of(world)
    async with world.server.services.db.transaction() as tx:
        await tx.execute("select from team_spend for update")
        turn_id, _ = await send(world.editor, teamId=world.team)
        await until_waiting_for(world, "Lock")
        await world.editor.do("cancelTurn", id=turn_id)
        await asyncio.sleep(0.2)
    await eventually(lambda: world.server.services.runner.running_count == 0)
    assert ((await usage_of(world))[0], len(provider.requests)) == (before, 1)


async def test_many_turns_at_once_cannot_pass_a_budget(pair, provider):
    gate = Gate()
    most = (await pair.server.services.assistant.model()).estimate(smallest_prompt("Hello"))
    provider.respond = lambda _: Reply(gate, "Dear", usage=(most.input_tokens, most.output_tokens))
    await set_budget(pair, str(most.cost_usd * Decimal("3.5")))
    results = await asyncio.gather(
        *(
            client.attempt("sendMessage", teamId=pair.team, text="Hello")
            for client in [pair.editor, pair.there] * 8
        )
    )
    gate.open()
    turns = [await pair.editor.settled(each["turn"]["id"]) for each in results if "turn" in each]

    refusals = [
        each["code"] for each in (*results, *(turn["failure"] for turn in turns)) if each and "code" in each
    ]
    assert (refusals, len(provider.requests)) == (["BUDGET_EXCEEDED"] * 13, 3)
    assert (await usage_of(pair))[0] == 3 * most.cost_usd
    for each in results:
        if "turn" in each:
            await pair.editor.do("deleteConversation", id=each["conversation"]["id"])
    assert await pair.there.refused("sendMessage", teamId=pair.team, text="Hello") == "BUDGET_EXCEEDED"
    assert (await pair.stranger.ask("Hello", teamId=pair.other_team))["status"] == "COMPLETED"
    await set_budget(pair, None)
    assert (await pair.there.ask("Hello", teamId=pair.team))["status"] == "COMPLETED"


async def test_a_model_with_no_known_price_runs_only_without_a_budget(open_world, provider, model_settings):
    gate = Gate()
    provider.script(Reply("So far", gate, Call("find", {})))
    async with open_world(**model_settings | {"model_price": None}) as world:
        turn_id, _ = await send(world.editor, teamId=world.team)
        await until_text(world.editor, turn_id, "So far")
        await set_budget(world, "1000")
        gate.open()

        assert (await world.editor.settled(turn_id))["failure"]["code"] == "BUDGET_EXCEEDED"
        refusal = await world.editor.attempt("sendMessage", teamId=world.team, text="Hello")
        assert (refusal["code"], "CHARTSIDE_MODEL_PRICE" in refusal["message"]) == ("BUDGET_EXCEEDED", True)
        _, (row,) = await usage_of(world)
        assert (row["calls"], row["unpricedCalls"], len(provider.requests)) == (1, 1, 1)
