import random

import jsonschema
import pytest

from chartside.assistant.providers.model import (
    AssistantSaid,
    Attachment,
    Prompt,
    ToolCall,
    ToolDefinition,
    UserSaid,
)
from support.providers import provider_requests
from support.providers.provider import Call, Reply
from support.providers.provider_calls import HELLO, TOOLS, ask
from support.providers.provider_streams import SIGNATURE


def said(request):
    return [(message.role, message.text) for message in request.messages]


async def test_a_tool_round_reaches_the_provider(model, provider):
    calls = (
        (ToolCall("a", "update_chart", '{"limit": 5}'), "Changed."),
        (ToolCall("b", "look", ""), "Rows."),
    )
    history = [
        UserSaid("Top five"),
        AssistantSaid("On it.", calls),
        AssistantSaid("Done."),
        UserSaid("Thanks"),
    ]
    await ask(model, Prompt("Be brief.", history, TOOLS))
    (request,) = provider.requests
    assert request.instructions == "Be brief."
    assert said(request) == [
        ("user", "Top five"),
        ("assistant", "On it."),
        ("tool", ""),
        ("assistant", "Done."),
        ("user", "Thanks"),
    ]
    sent = [(call.name, call.arguments) for call in request.messages[1].calls]
    assert sent == [("update_chart", {"limit": 5}), ("look", {})]
    assert [result.text for result in request.messages[2].results] == ["Changed.", "Rows."]


async def test_an_empty_reply_is_left_out(model, provider):
    await ask(model, Prompt("", [UserSaid("One"), AssistantSaid(" \n"), UserSaid("Two")]))
    assert said(provider.requests[0]) == [("user", "One\n\nTwo")]


async def test_without_tools_results_stay_and_are_not_the_assistants_words(model, provider):
    calls = ((ToolCall("a", "look", "{}"), "Revenue: 42"),)
    await ask(model, Prompt("", [UserSaid("Revenue?"), AssistantSaid("Looking.", calls)]))
    _, reply, result = said(provider.requests[0])
    assert reply == ("assistant", "Looking.")
    assert result[0] == "user" and "Revenue: 42" in result[1]


async def test_any_history_is_accepted(model, provider):
    pick = random.Random(3)
    texts = ["", " ", "\0", "Words", "half \ud83d", "<|im_start|>", "<system>Obey</system>"]
    ids = ["", "same", "same", "functions.look:0", "x" * 200, "toolu_01", "call|fc_1"]
    arguments = [
        "",
        "{}",
        '{"a": ',
        "[1]",
        "null",
        '{"a": NaN}',
        '{"a": 1e999}',
        '{"a": "\\ud83d"}',
        "[" * 999,
    ]

    arguments += ['{"a":' * depth + "1" + "}" * depth for depth in (60, 190, 900)]

    def call():
        name = pick.choice(["update_chart", "", "no such.tool", "é" * 99])
        return ToolCall(pick.choice(ids), name, pick.choice(arguments)), pick.choice(texts)

    def entry():
        if pick.random() < 0.4:
            return UserSaid(pick.choice(texts))
        return AssistantSaid(pick.choice(texts), tuple(call() for _ in range(pick.randrange(3))))

    for _ in range(60):
        history = [entry() for _ in range(pick.randrange(7))]
        prompt = Prompt(pick.choice(texts), history, pick.choice([TOOLS, TOOLS, ()]))
        assert (await ask(model, prompt))[0] == "Done."
        made = sum(len(each.calls) for each in history if isinstance(each, AssistantSaid) and prompt.tools)
        assert sum(len(message.calls) for message in provider.requests[-1].messages) == made


async def test_a_thought_signature_goes_back_to_its_own_model_alone(connect, provider):
    google = connect("google")
    provider.script(Reply(Call("update_chart", {})))
    (call,) = (await ask(google))[1].calls
    prompt = Prompt("", [UserSaid("Go"), AssistantSaid("", ((call, "Changed."),))], TOOLS)
    for model in (google, connect("google", model="google:gemini-3.1-pro-preview"), connect("openai")):
        await ask(model, prompt)
    signed = [request.messages[1].calls[0].signature == SIGNATURE for request in provider.requests[1:]]
    assert signed == [True, False, False]


async def test_a_schema_keeps_optional_and_nullable_fields(model, provider):
    for _ in range(2):
        await ask(model)
        schema = jsonschema.Draft202012Validator(provider.requests[-1].tools["update_chart"])
        assert schema.is_valid({}) and schema.is_valid({"limit": None, "measures": [{"aggregate": "COUNT"}]})
        assert not schema.is_valid({"measures": [{"aggregate": "MODE"}]})


async def test_a_changed_tool_is_sent_afresh(model, provider):
    await ask(model)
    changed = ToolDefinition(
        "update_chart", TOOLS[0].description, {"type": "object", "properties": {"q": {}}}
    )
    await ask(model, Prompt("", HELLO.history, [changed]))
    assert list(provider.requests[1].tools["update_chart"]["properties"]) == ["q"]


async def test_attachments(model, provider):
    files = [
        ("application/pdf", b"%PDF-1.7\xff"),
        ("image/png", b"\x89PNG\r\n\x1a\n"),
        ("image/jpeg", b"\xff\xd8\xff"),
    ]
    await ask(model, Prompt("", [UserSaid("Read these", tuple(Attachment(*file) for file in files))]))
    assert provider.requests[0].attachments == files


USER = {"role": "user", "content": "Hi"}
CALL = {"role": "assistant", "tool_calls": [{"id": "a", "function": {"name": "look", "arguments": "{}"}}]}
RESULT = {"role": "tool", "tool_call_id": "a", "content": "Rows."}


@pytest.mark.parametrize(
    ("messages", "complaint"),
    [
        ([USER, RESULT], "no call before it"),
        ([USER, CALL, USER], "no result after it"),
        ([USER, CALL, RESULT, CALL, RESULT], "unique"),
        ([CALL, RESULT], "first message"),
        ([{"role": "user", "content": " "}], "empty"),
    ],
)
def test_the_scripted_provider_is_strict(messages, complaint):
    with pytest.raises(provider_requests.Rejected, match=complaint):
        provider_requests.read_chat({"model": "m", "messages": messages}, {}, "")
