"""Deleting a dashboard neither takes answers away nor gives them back."""

import json

import pytest

from support.client import eventually
from support.providers.provider import Call, Reply
from support.trust import SECRET, action_of, calling, holds, parts, told
from support.world import SALARY_SPEC

SEARCH = """query($team: ID!, $text: String!) {
  conversations(teamId: $team, search: $text) { nodes { id } }
}"""


@pytest.fixture
async def world(model_world):
    await model_world.grant(model_world.editor, model_world.secret_dashboard)
    return model_world


async def read_salaries(world, provider, client):
    read = ("read_chart", {"chart_id": world.secret_chart})
    return await calling(provider, client, read, then=f"It is {SECRET}.", teamId=world.team)


async def can_read(client, conversation_id):
    return holds(await client.messages(conversation_id), SECRET)


async def set_role(world, client, role):
    await world.owner.do("updateMember", "role", teamId=world.team, userId=client.id, role=role)


async def test_later_roles_change_nothing_in_transcripts_forks_and_search(world, provider):
    turns = {each: await read_salaries(world, provider, each) for each in (world.admin, world.editor)}

    async def found(client):
        return len((await client.query(SEARCH, team=world.team, text=SECRET))["nodes"])

    for client in turns:
        await eventually(lambda client=client: found(client))
    await world.grant(world.editor, world.secret_dashboard, False)
    await world.owner.do("deleteDashboard", id=world.secret_dashboard)
    await set_role(world, world.admin, "VIEWER")
    await set_role(world, world.editor, "ADMIN")

    for client, turn in turns.items():
        keeps = client is world.admin
        assert await found(client) == keeps
        fork = await client.do("forkConversation", "id", messageId=turn["reply"]["id"])
        assert [await can_read(client, each) for each in (turn["conversationId"], fork["id"])] == [keeps] * 2
        provider.script(Reply("Again."))
        await client.ask("Say it again", conversationId=fork["id"])
        assert holds(provider.requests[-1].raw, SECRET) == keeps


@pytest.mark.parametrize("keeps", [True, False])
async def test_importing_an_earlier_export_changes_nothing(world, provider, keeps):
    editor = world.editor
    turn = await read_salaries(world, provider, editor)
    exported = await editor.download(await editor.query("{ historyExportPath }"))
    await world.grant(editor, world.secret_dashboard, keeps)
    await world.owner.do("deleteDashboard", id=world.secret_dashboard)
    await editor.do("deleteConversation", id=turn["conversationId"])

    await editor.upload("importHistory", {"file": ("h.json", exported)}, "importedCount", teamId=world.team)

    listed = await editor.query(
        "query($id: ID!) { conversations(teamId: $id) { nodes { id } } }", id=world.team
    )
    assert [await can_read(editor, each["id"]) for each in listed["nodes"]] == [keeps]


async def test_a_turn_under_way_goes_on(world, provider):
    new_chart = {"dataset_id": world.secret_dataset, "name": "New", "spec": SALARY_SPEC}
    provider.script(Reply(Call("create_chart", new_chart), Call("propose_plan", {"plan": "Go"})))
    turn = await world.editor.ask("Plan it.", teamId=world.team)
    await world.owner.do("deleteDashboard", id=world.secret_dashboard)

    provider.script(Reply(Call("read_chart", {"chart_id": world.secret_chart})), Reply(f"It was {SECRET}."))
    await world.editor.do("reviewPlan", requestId=turn["openRequest"]["id"], approve=True)
    turn = await world.editor.settled(turn["id"])

    assert (turn["status"], turn["reply"]["text"]) == ("COMPLETED", f"It was {SECRET}.")
    assert parts(turn, "ToolPart")[-1]["toolStatus"] == "FAILED"
    assert (
        await world.editor.refused("decideAction", actionId=action_of(turn)["id"], approve=True)
        == "NOT_FOUND"
    )


async def test_deleting_a_dashboard_that_find_listed_hides_nothing(world, provider):
    empty = await world.owner.do("createDashboard", teamId=world.team, name="Empty")
    turn = await calling(provider, world.owner, ("find", {}), teamId=world.team)
    assert holds(told(provider), "Empty")
    await world.owner.do("deleteDashboard", id=empty["id"])
    assert (await world.owner.turn(turn["id"]))["reply"]["text"] == "Done."


@pytest.mark.parametrize(
    ("search", "names", "stays_home"),
    [
        ({}, ["Sales", "Revenue", "Sales"], True),
        ({"words": "sal"}, ["Sales", "Sales"], True),
        ({"words": "nothing"}, [], True),
        ({"words": "salaries"}, ["Salaries"], False),
        ({"words": "sal", "everywhere": True}, ["Sales", "Sales", "Salaries"], False),
    ],
)
async def test_beside_a_chart_find_starts_with_its_dashboard(world, provider, search, names, stays_home):
    turn = await calling(provider, world.editor, ("find", search), activeChartId=world.chart)
    assert [each["name"] for each in json.loads(told(provider)[0])["found"]] == names

    edit = ("change_chart", {"patch": {"type": "LINE"}})
    edited = await calling(provider, world.editor, edit, conversationId=turn["conversationId"])
    assert bool(parts(edited, "ChartChangePart")) == stays_home
    await world.grant(world.editor, world.secret_dashboard, False)
    assert (await world.editor.turn(turn["id"]))["reply"]["redacted"] != stays_home
