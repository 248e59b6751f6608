"""The Markdown export, as a Markdown reader shows it."""

import html
import re

from markdown_it import MarkdownIt

from support.providers.provider import CUT, Call, Gate, Reply
from support.turns import send, until_text
from support.world import REVENUE_SPEC

MARKUP = ["10. a", "a | b \\| c", "<b>d</b> &amp;", "# e ##", "**f** `g` [h](i) ~~j~~", "- k", "```", "2)"]


async def rendered(client, conversation_id):
    path = (await client.conversation(conversation_id, "exportPath"))["exportPath"]
    return MarkdownIt().enable(["table", "strikethrough"]).render((await client.download(path)).decode())


def texts(page, tag):
    """Of the elements that hold nothing but text."""
    return [html.unescape(each) for each in re.findall(f"<{tag}(?: [^>]*)?>([^<]*)</{tag}>", page)]


async def test_results_and_previews_are_tables_with_exact_numbers(model_world, provider):
    world = model_world
    spec = {"type": "BAR", "x": "region", "measures": REVENUE_SPEC["measures"]}
    query = {"dataset_id": world.dataset, "spec": spec}
    provider.script(
        Reply(Call("query_data", query), Call("show_chart", {**query, "name": "Regions"})), Reply("So.")
    )
    turn = await world.editor.ask("By region?", teamId=world.team)
    page = await rendered(world.editor, turn["conversationId"])
    assert texts(page, "td") == ["EU", "400.4", "US", "600.6"] * 2


async def test_users_text_stays_text(world):
    rows = "name,size\n" + "".join(f"{each},1\n" for each in MARKUP)
    dataset = await world.editor.upload(
        "uploadDataset", {"file": ("a.csv", rows)}, dashboardId=world.dashboard
    )
    turn = await world.editor.ask("show size by name", teamId=world.team, context=[dataset["id"]])
    conversation = turn["conversationId"]
    messages = [{"role": "USER", "text": each} for each in MARKUP]
    await world.editor.do("appendMessages", conversationId=conversation, messages=messages)
    await world.editor.do("renameConversation", conversationId=conversation, title="<i>Sizes</i> #")
    page = await rendered(world.editor, conversation)
    assert texts(page, "h1") == ["<i>Sizes</i> #"]
    assert sorted(texts(page, "td")[::2]) == sorted(MARKUP)
    assert texts(page, "p")[-len(MARKUP) :] == MARKUP


async def test_an_unfinished_reply_says_so_and_leaves_no_code_block_open(model_world, provider):
    editor, code = model_world.editor, "```sql\nselect"
    provider.script(
        Reply(Call("read_chart", {"chart_id": "chart_1"})),
        Reply("Half", CUT),
        Reply(code, Gate()),
        Reply("Whole"),
    )
    conversation = (await editor.ask("One", teamId=model_world.team))["conversationId"]
    turn, _ = await send(editor, "Two", conversationId=conversation)
    await until_text(editor, turn, code)
    assert texts(await rendered(editor, conversation), "em")[-1] == "This reply is still being written."
    await editor.do("cancelTurn", id=turn)
    await editor.ask("Three", conversationId=conversation)
    page = await rendered(editor, conversation)
    assert texts(page, "em") == [
        "This reply failed before it was finished.",
        "This reply was stopped before it was finished.",
    ]
    assert "<p>Failed: " in page
    assert texts(page, "p")[-2:] == ["Three", "Whole"]
