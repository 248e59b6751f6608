import asyncio

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from chartside.resolvers.conversations.titles import title_from

FAMILY = "👨‍👩‍👧"


async def new(world, **input):
    return await world.editor.do("createConversation", teamId=world.team, **input)


async def append(world, conversation, *texts, role="USER", **input):
    messages = [{"role": role, "text": text} for text in texts]
    return await world.editor.attempt(
        "appendMessages", conversationId=conversation, messages=messages, **input
    )


async def test_the_first_user_message_names_the_conversation(world):
    created = await new(world)
    assert (created["title"], created["titleSource"]) == ("New conversation", "DEFAULT")
    assert (await append(world, created["id"], "Welcome", role="ASSISTANT"))["titleSource"] == "DEFAULT"
    named = await append(world, created["id"], "  Sales\nby region ", "Second")
    assert (named["title"], named["titleSource"], named["messageCount"]) == (
        "Sales by region",
        "AUTOMATIC",
        3,
    )
    assert named["updatedAt"] > created["updatedAt"]
    assert (await append(world, created["id"], "Later"))["title"] == "Sales by region"


async def test_a_title_that_a_person_set_stays_whichever_write_comes_first(world):
    for _ in range(8):
        conversation = (await new(world))["id"]
        rename = world.editor.do("renameConversation", conversationId=conversation, title="New conversation")
        await asyncio.gather(append(world, conversation, "Hello"), rename)
        found = await world.editor.conversation(conversation)
        assert (found["title"], found["titleSource"]) == ("New conversation", "USER")
    assert (await append(world, (await new(world, title="Mine"))["id"], "Hello"))["title"] == "Mine"


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("x" * 60, "x" * 60),
        ("x" * 61, "x" * 60 + "…"),
        ("word " * 20, "word " * 11 + "word…"),
        ("x" * 59 + FAMILY + "yz", "x" * 59 + FAMILY + "…"),
        ("e\u0301" * 60, "e\u0301" * 60),
    ],
)
def test_a_title_is_about_sixty_visible_characters(text, title):
    assert title_from(text) == title


@given(
    st.lists(
        st.sampled_from(["a", " ", "\n", FAMILY, "🇨🇿", "e\u0301", "語", "o" + "\u0301" * 40]), max_size=120
    )
    .map("".join)
    .filter(str.strip)
)
def test_a_title_is_cut_between_whole_visible_characters(text):
    title, whole = title_from(text), regex.findall(r"\X", " ".join(text.split()))
    kept = regex.findall(r"\X", title.removesuffix("…"))
    assert 0 < len(title) <= 255
    assert kept == whole[: len(kept)]


async def test_a_title_takes_1_to_255_characters(world):
    conversation = (await new(world))["id"]
    assert (await world.editor.do("renameConversation", conversationId=conversation, title="😀" * 255))[
        "title"
    ] == "😀" * 255
    for title in ("", " \n", "x" * 256):
        refusal = await world.editor.attempt("renameConversation", conversationId=conversation, title=title)
        assert (refusal["code"], refusal["field"]) == ("INVALID_INPUT", "title")


async def test_appending_is_all_or_none_and_in_order(world):
    conversation = (await new(world))["id"]
    for texts, field in (([], "messages"), (["x"] * 21, "messages"), (["fine", "a\0b"], "messages.1.text")):
        assert (await append(world, conversation, *texts))["field"] == field
    await asyncio.gather(
        *(append(world, conversation, *(f"{batch}{place}" for place in range(3))) for batch in "abcd")
    )
    texts = [message["text"] for message in await world.editor.messages(conversation)]
    assert sorted(texts[start : start + 3] for start in range(0, 12, 3)) == [
        [f"{batch}{place}" for place in range(3)] for batch in "abcd"
    ]
    assert len(texts) == 12


async def test_only_if_none_creates_one_however_many_ask(world):
    await world.editor.ask("as a line", activeChartId=world.chart)
    created = await asyncio.gather(*(new(world, onlyIfNone=True) for _ in range(6)))
    assert len({each["id"] for each in created}) == 1
    assert created[0]["studioChartId"] is None
