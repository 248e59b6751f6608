"""What stays the same from one request to the next, so that a provider can cache it."""

import pytest

from support.providers.provider import Call, Reply, Thought
from support.providers.provider_cache import breakpoint_share, prefix_share

MODELS = {
    "anthropic": "claude-sonnet-4-6",
    "openai": "gpt-4o",
    "openai-responses": "gpt-5.4",
    "google": "gemini-3-flash-preview",
}


@pytest.mark.parametrize(
    ("wire", "turns", "rows"),
    [*((wire, 10, 12) for wire in MODELS), ("anthropic", 20, 200), ("openai", 20, 200)],
)
async def test_most_of_a_conversation_with_edits_can_be_read_from_cache(
    open_world, provider, model_settings, wire, turns, rows
):
    """Turns alternate between an edit and a question. The longer runs outgrow the limits on history."""
    settings = model_settings | {"model": f"{wire}:{MODELS[wire]}", "model_base_url": provider.base_url(wire)}
    table = "product,sold\n" + "".join(f"Product {row} {'x' * 40},{row}\n" for row in range(rows))
    async with open_world(**settings) as world:
        files = {"file": ("Products.csv", table)}
        products = await world.editor.upload("uploadDataset", files, dashboardId=world.dashboard)
        spec = {"type": "TABLE", "x": "product", "measures": [{"column": "sold", "aggregate": "SUM"}]}
        query = Call("query_data", {"dataset_id": products["id"], "spec": spec})
        where = {"activeChartId": world.chart}
        for number in range(turns):
            call = query if number % 2 else Call("change_chart", {"patch": {"name": f"Secret name {number}"}})
            provider.script(Reply(Thought("Let me see. " * 30), call), Reply("Here is the answer. " * 15))
            turn = await world.editor.ask(f"Request {number}", **where)
            assert (turn["status"], turn["reply"]["parts"][0]["toolStatus"]) == ("COMPLETED", "SUCCEEDED")
            where = {"conversationId": turn["conversationId"]}

    share = (breakpoint_share if wire == "anthropic" else prefix_share)(provider.requests)
    print(f"{wire}, {turns} turns, {rows} rows: {share:.1%} from cache")
    assert share >= 0.8
    assert (len({request.instructions for request in provider.requests}), provider.rejected) == (1, [])
    last = provider.requests[-1]
    assert all(name in last.facts and name not in last.instructions for name in ("Secret name", "revenue"))


async def test_standing_instructions_reach_their_own_team_alone(model_world, provider):
    world, rule = model_world, "Our fiscal year starts in April."
    await world.owner.do("setAiSettings", teamId=world.team, instructions=f" {rule}\n")
    await world.owner.do("setAiSettings", teamId=world.team, monthlyBudgetUsd="10")
    assert await world.viewer.node(world.team, "Team", "aiInstructions") == {"aiInstructions": rule}
    await world.editor.ask("Hello", activeChartId=world.chart)
    await world.viewer.ask("Hello", teamId=world.team)
    await world.stranger.ask("Hello", teamId=world.other_team)
    await world.owner.do("setAiSettings", teamId=world.team, instructions="")
    await world.editor.ask("Hello", teamId=world.team)

    editor, viewer, stranger, cleared = (request.instructions for request in provider.requests)
    assert editor == viewer and editor.startswith(cleared) and editor.endswith(rule)
    assert stranger == cleared and rule not in cleared


async def test_only_admins_set_standing_instructions_within_a_limit(world):
    for client, text, code in (
        (world.editor, "Mine", "FORBIDDEN"),
        (world.stranger, "Mine", "NOT_FOUND"),
        (world.owner, "x" * 4001, "INVALID_INPUT"),
        (world.owner, "a\0b", "INVALID_INPUT"),
    ):
        assert await client.refused("setAiSettings", teamId=world.team, instructions=text) == code
