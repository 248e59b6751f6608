from support.providers.provider import Call, Gate, Reply

VERSIONS = "replacedVersions { replacedFrom conversation { id archived } }"
LIST = """query($team: ID!, $pinned: Boolean, $archived: Boolean = false, $words: String) {
  conversations(teamId: $team, pinned: $pinned, archived: $archived, search: $words, first: 2) { nodes { id } }
}"""


async def texts(client, conversation):
    return [message["text"] for message in await client.messages(conversation)]


async def listed(world, **filters):
    return [node["id"] for node in (await world.editor.query(LIST, team=world.team, **filters))["nodes"]]


async def test_a_fork_keeps_the_link_the_sources_and_settled_likenesses(world):
    editor = world.editor
    asked = await editor.ask("show the cost", activeChartId=world.chart)
    conversation = asked["conversationId"]
    await editor.answer(asked, {"choices": ["cost_eur"]})
    proposed = await editor.ask("delete this chart", conversationId=conversation)
    await editor.ask("hello", conversationId=conversation)
    forks = [
        await editor.do("forkConversation", messageId=proposed["reply"]["id"], idempotencyKey="once")
        for _ in range(2)
    ]
    fork = forks[0]
    assert (forks[1], fork["studioChartId"], fork["messageCount"]) == (fork, world.chart, 4)
    assert await texts(editor, fork["id"]) == (await texts(editor, conversation))[:4]
    assert await editor.conversation(fork["id"], "forkedFrom { id } pendingActions { id }") == {
        "forkedFrom": {"id": conversation},
        "pendingActions": [],
    }
    assert len((await editor.conversation(conversation, "pendingActions { id }"))["pendingActions"]) == 1

    await editor.do("deleteConversation", id=conversation)
    parts = [part for message in await editor.messages(fork["id"]) for part in message["parts"]]
    (action,), (request,) = ([part[name] for part in parts if name in part] for name in ("action", "request"))
    assert (action["status"], request["questions"][0]["answer"]["choices"]) == ("SUPERSEDED", ["cost_eur"])
    assert await editor.refused("decideAction", actionId=action["id"], approve=True) == "NOT_FOUND"
    assert (await editor.ask("as a line", conversationId=fork["id"]))["status"] == "COMPLETED"
    await world.grant(editor, world.dashboard, granted=False)
    assert [message["redacted"] for message in await editor.messages(fork["id"])] == [False, True] * 3


async def test_an_edit_goes_on_under_the_same_id_and_keeps_what_it_replaced(world):
    editor = world.editor
    conversation = (await editor.ask("as a line", activeChartId=world.chart))["conversationId"]
    await editor.ask("by month", conversationId=conversation)
    proposed = await editor.ask("delete this chart", conversationId=conversation)
    before = await editor.messages(conversation)
    assert await listed(world, words="month") == [conversation]
    edits = [
        await editor.do("editMessage", messageId=before[2]["id"], text="by quarter", idempotencyKey="once")
        for _ in range(2)
    ]
    await editor.settled(edits[0]["turn"]["id"])
    assert (edits[1]["turn"]["id"], edits[1]["conversation"]["id"]) == (edits[0]["turn"]["id"], conversation)
    after = await editor.messages(conversation)
    assert (after[:2], after[2]["text"], len(after)) == (before[:2], "by quarter", 4)
    (kept,) = (await editor.conversation(conversation, VERSIONS))["replacedVersions"]
    assert (kept["replacedFrom"], kept["conversation"]["archived"]) == (3, True)
    assert await texts(editor, kept["conversation"]["id"]) == [message["text"] for message in before]
    assert (
        await editor.refused(
            "decideAction", actionId=proposed["reply"]["parts"][1]["action"]["id"], approve=True
        )
        == "ALREADY_DECIDED"
    )
    assert await listed(world, words="delete", archived=None) == [kept["conversation"]["id"]]
    assert await listed(world, words="quarter") == [conversation]
    assert await editor.refused("editMessage", messageId=after[1]["id"], text="Hi") == "INVALID_INPUT"
    await editor.do("deleteConversation", id=conversation)
    assert await world.sql("select id from conversation") == []


async def test_regenerating_leaves_each_change_made_once(world):
    editor = world.editor
    conversation = (await editor.ask("as a line", activeChartId=world.chart))["conversationId"]
    await editor.ask("by month", conversationId=conversation)
    turn = await editor.ask("undo", conversationId=conversation)
    for _ in range(2):
        turn = await editor.settled(
            (await editor.do("regenerateMessage", messageId=turn["reply"]["id"]))["id"]
        )
    undone_once = {"spec": {"type": "LINE", "timeGrain": "YEAR"}}
    assert await editor.chart(world.chart, "spec { type timeGrain }") == undone_once
    assert ((await editor.chart(world.chart))["version"], len(await editor.messages(conversation))) == (8, 6)
    fork = await editor.do("forkConversation", messageId=turn["reply"]["id"])
    copied = (await editor.messages(fork["id"]))[-1]
    await editor.settled((await editor.do("regenerateMessage", messageId=copied["id"]))["id"])
    assert await editor.chart(world.chart, "spec { type timeGrain }") == undone_once
    proposed = await editor.ask("delete this chart", conversationId=conversation)
    await editor.settled((await editor.do("regenerateMessage", messageId=proposed["reply"]["id"]))["id"])
    assert len((await editor.conversation(conversation, "pendingActions { id }"))["pendingActions"]) == 1


async def test_the_model_does_not_see_what_was_replaced_and_a_running_reply_is_not_replaced(
    model_world, provider
):
    editor, gate = model_world.editor, Gate()
    provider.script(Reply(Call("find", {})), Reply("First."), Reply("Second", gate))
    first = await editor.ask("Question", teamId=model_world.team)
    again = await editor.do("regenerateMessage", messageId=first["reply"]["id"])
    request, running = await editor.messages(first["conversationId"])
    for name, input in (
        ("editMessage", {"messageId": request["id"], "text": "X"}),
        ("forkConversation", {"messageId": running["id"]}),
    ):
        assert await editor.refused(name, **input) == "CONVERSATION_BUSY"
    gate.open()
    assert (await editor.settled(again["id"]))["reply"]["text"] == "Second"
    assert [message.text for message in provider.requests[-1].messages] == ["Question"]


async def test_pins_and_archives_filter_before_paging(world):
    editor = world.editor
    ids = [(await editor.do("createConversation", teamId=world.team))["id"] for _ in range(5)]
    await editor.do("updateConversation", conversationId=ids[0], pinned=True)
    for each in ids[3:]:
        await editor.do("updateConversation", conversationId=each, archived=True)
    assert await listed(world) == [ids[2], ids[1]]
    assert await listed(world, pinned=True) == [ids[0]]
    assert await listed(world, archived=True) == await listed(world, archived=None) == [ids[4], ids[3]]
    await editor.ask("hello", conversationId=ids[3])
    assert await listed(world, archived=True) == [ids[4]]


async def test_admins_see_totals_of_ratings_and_nothing_else(world):
    answers = [(await world.editor.ask("hello", teamId=world.team))["reply"]["id"] for _ in range(3)]
    for answer, rating in zip([*answers, answers[2]], ["UP", "DOWN", "UP", None], strict=True):
        rated = await world.editor.do(
            "rateMessage", "rating ratingComment", messageId=answer, rating=rating, comment="Why"
        )
        assert (rated["rating"], rated["ratingComment"]) == (rating, rating and "Why")
    assert await world.admin.node(world.team, "Team", "feedback { up down }") == {
        "feedback": {"up": 1, "down": 1}
    }
    assert await world.editor.node(world.team, "Team", "feedback { up }") == {"feedback": None}
    assert await world.admin.node(answers[0], "Message", "ratingComment") is None


async def test_a_copied_set_up_link_leads_back_to_the_fork(world):
    turn = await world.editor.ask("connect my database", teamId=world.team)
    fork = (await world.editor.do("forkConversation", messageId=turn["reply"]["id"]))["id"]
    (url,) = (part["url"] for part in (await world.editor.messages(fork))[1]["parts"] if "url" in part)
    assert f"aiConversationId={fork}" in url


async def test_a_moment_out_of_range_is_bad_input(world):
    query = "query($id: ID!, $since: DateTime) { node(id: $id) { ... on Team { feedback(since: $since) { up } } } }"
    for since in ("0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-14:00"):
        assert await world.admin.error_code(query, id=world.team, since=since) == "BAD_USER_INPUT"
