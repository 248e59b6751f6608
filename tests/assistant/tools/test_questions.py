"""A model's questions and plans: the turn waits, and its request is settled once."""

import asyncio
import json
from collections import Counter

import pytest

from support.client import REQUEST
from support.instances import instance
from support.providers.provider import Call, Reply
from support.trust import calling, holds, told

QUESTIONS = [
    {"text": "Which year?", "kind": "ONE_CHOICE", "options": ["2025", "2026"]},
    {"text": "Which regions?", "kind": "SEVERAL_CHOICES", "options": ["EU", "US"]},
    {"text": "What title?", "kind": "FREE_TEXT", "options": []},
]
ASK, PLAN = ("ask_questions", {"questions": QUESTIONS}), ("propose_plan", {"plan": "1. Draw a line"})
SKIPS = [{}, {}, {}]


@pytest.fixture
def world(model_world):
    return model_world


async def waiting(world, provider, call, client=None):
    turn = await calling(provider, client or world.editor, call, then=None, activeChartId=world.chart)
    assert (turn["status"], turn["openRequest"]["status"]) == ("WAITING", "OPEN")
    return turn, turn["openRequest"]["id"]


def request_of(world, request_id):
    return world.editor.node(request_id, "InputRequest", f"{REQUEST} review {{ approved feedback }}")


async def test_an_answer_continues_the_same_turn_after_its_instance_has_gone(world, provider):
    async with instance(world.database_url, **world.settings) as first:
        turn, request_id = await waiting(world, provider, ASK, world.editor.at(first))
    assert turn["openRequest"]["questions"] == [{**each, "answer": None} for each in QUESTIONS]
    provider.script(Reply("Thank you."))
    answers = [{"choices": ["2026"]}, {"choices": ["US", "EU"], "text": " and Asia "}, {"text": "Sales"}]

    assert (await world.editor.do("answerQuestions", requestId=request_id, answers=answers))["id"] == turn[
        "id"
    ]

    ended = await world.editor.settled(turn["id"])
    assert (ended["status"], ended["reply"]["text"], ended["openRequest"]) == (
        "COMPLETED",
        "Thank you.",
        None,
    )
    expected = [(["2026"], None), (["US", "EU"], "and Asia"), ([], "Sales")]
    saved = [each["answer"] for each in (await request_of(world, request_id))["questions"]]
    for given in (saved, json.loads(told(provider)[0])["answers"]):
        assert [(each["choices"], each["text"]) for each in given] == expected
    assert len(await world.editor.messages(turn["conversationId"])) == 2


async def test_a_refused_answer_stores_nothing_and_each_question_can_be_skipped(world, provider):
    turn, request_id = await waiting(world, provider, ASK)
    for answers, field in (
        ([{"choices": ["2025"]}], "answers"),
        ([{"choices": ["2025", "2026"]}, {}, {}], "answers.0"),
        ([{"text": "2027"}, {}, {}], "answers.0"),
        ([{"choices": ["2025"]}, {"choices": ["Mars"]}, {}], "answers.1.choices"),
        ([{}, {}, {"choices": ["EU"]}], "answers.2.choices"),
        ([{}, {}, {"text": "x" * 4001}], "answers.2.text"),
        ([{}, {}, {"text": "a\0"}], "answers.2.text"),
    ):
        refusal = await world.editor.attempt("answerQuestions", requestId=request_id, answers=answers)
        assert (refusal["code"], refusal["field"]) == ("INVALID_INPUT", field)
    assert await world.editor.refused("reviewPlan", requestId=request_id, approve=True) == "INVALID_INPUT"
    assert [tuple(row) for row in await world.sql("select status, response from input_request")] == [
        ("OPEN", None)
    ]

    await world.editor.do(
        "answerQuestions", requestId=request_id, answers=[{}, {"choices": []}, {"text": " "}]
    )
    await world.editor.settled(turn["id"])
    assert [each["skipped"] for each in json.loads(told(provider)[0])["answers"]] == [True] * 3


@pytest.mark.parametrize(("approve", "feedback"), [(True, None), (False, "Use bars")])
async def test_a_plan_is_approved_or_sent_back(world, provider, approve, feedback):
    turn, request_id = await waiting(world, provider, PLAN)
    assert await world.editor.refused("answerQuestions", requestId=request_id, answers=[]) == "INVALID_INPUT"
    await world.editor.do("reviewPlan", requestId=request_id, approve=approve, feedback=feedback)
    assert (await world.editor.settled(turn["id"]))["status"] == "COMPLETED"
    request = await request_of(world, request_id)
    assert (request["plan"], request["status"]) == ("1. Draw a line", "ANSWERED")
    assert request["review"] == json.loads(told(provider)[0]) == {"approved": approve, "feedback": feedback}


@pytest.mark.parametrize("how", ["cancelInputRequest", "cancelTurn", "sendMessage"])
async def test_a_cancelled_request_stays_cancelled(world, provider, how):
    turn, request_id = await waiting(world, provider, ASK)
    at = {"conversationId": turn["conversationId"]}
    if how != "sendMessage":
        await world.editor.do(how, id=turn["id"] if how == "cancelTurn" else request_id)
    assert (await world.editor.ask("Never mind", **at))["status"] == "COMPLETED"
    assert holds(provider.requests[-1].raw, "Not answered.")
    assert (await world.editor.turn(turn["id"]))["status"] == "CANCELLED"
    assert (await request_of(world, request_id))["status"] == "CANCELLED"
    assert (
        await world.editor.refused("answerQuestions", requestId=request_id, answers=SKIPS)
        == "ALREADY_DECIDED"
    )


async def test_racing_answers_and_cancellations_settle_it_once(world, provider):
    turn, request_id = await waiting(world, provider, ASK)
    clients = [world.editor, world.editor.at(await world.another_instance())] * 2
    results = await asyncio.gather(
        *(client.attempt("answerQuestions", requestId=request_id, answers=SKIPS) for client in clients),
        *(client.attempt("cancelInputRequest", id=request_id) for client in clients),
    )
    assert Counter(each.get("code") for each in results) == {None: 1, "ALREADY_DECIDED": 7}
    ending = (
        (await world.editor.settled(turn["id"]))["status"],
        (await request_of(world, request_id))["status"],
    )
    assert (*ending, len(provider.requests)) in (("COMPLETED", "ANSWERED", 2), ("CANCELLED", "CANCELLED", 1))


async def test_a_second_request_of_one_turn_has_its_own_id(world, provider):
    turn, first = await waiting(world, provider, ASK)
    provider.script(Reply(Call(*PLAN), Call(*ASK)))
    await world.editor.do("answerQuestions", requestId=first, answers=SKIPS)
    second = (await world.editor.settled(turn["id"]))["openRequest"]["id"]
    assert await world.editor.refused("reviewPlan", requestId=first, approve=True) == "ALREADY_DECIDED"
    await world.editor.do("reviewPlan", requestId=second, approve=True)
    assert (await world.editor.settled(turn["id"]))["status"] == "COMPLETED"
    assert "already being asked" in told(provider)[1]


async def test_with_its_chart_gone_a_request_can_only_be_cancelled(world, provider):
    _, request_id = await waiting(world, provider, ASK)
    await world.owner.do("deleteChart", id=world.chart)
    assert (
        await world.editor.refused("answerQuestions", requestId=request_id, answers=SKIPS)
        == "CHART_UNAVAILABLE"
    )
    assert (await world.editor.do("cancelInputRequest", id=request_id))["status"] == "CANCELLED"
