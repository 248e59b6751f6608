"""Who may read a chart's earlier versions."""

import json

from alembic.command import downgrade

from chartside.db.migrations import migrate, run_alembic
from support.providers.provider import Call, Reply
from support.world import REVENUE_SPEC, SALARY_SPEC

HISTORY = """oldestReadableVersion
  versions { nodes { version name spec { filters { values } } changes { before after } } pageInfo { hasNextPage } }"""
COMPARE = """query($id: ID!, $a: Int!, $b: Int!) {
  chart(id: $id) { compare(fromVersion: $a, toVersion: $b) { before } }
}"""


async def hide_and_share(world, dataset, spec, column):
    """Versions 1 and 2 name Jane on the closed dashboard. 3 clears, renames and moves the chart; 4 renames it."""
    jane = [{"column": column, "operator": "IN", "values": ["Jane"]}]
    made = await world.owner.do(
        "createChart", dashboardId=world.secret_dashboard, datasetId=dataset, name="About Jane", spec=spec
    )
    for version, change in enumerate(
        [
            {"spec": {**spec, "filters": jane}},
            {"spec": {**spec, "filters": None}, "name": "All", "dashboardId": world.dashboard},
            {"name": "Everyone"},
        ],
        1,
    ):
        await world.owner.do("updateChart", chartId=made["id"], expectedVersion=version, **change)
    return made["id"]


async def readable(client, chart):
    seen = await client.chart(chart, HISTORY)
    numbers = [each["version"] for each in seen["versions"]["nodes"]]
    assert (seen["oldestReadableVersion"], seen["versions"]["pageInfo"]["hasNextPage"]) == (
        numbers[-1],
        False,
    )
    assert ("Jane" in json.dumps(seen)) == (numbers[-1] < 3)
    return numbers


async def test_earlier_versions_need_the_datasets_dashboard(world):
    chart = await hide_and_share(world, world.secret_dataset, SALARY_SPEC, "department")
    for client in (world.viewer, world.editor):
        assert await readable(client, chart) == [4]
        for first, second in ((2, 4), (4, 2), (3, 4)):
            assert await client.error_code(COMPARE, id=chart, a=first, b=second) == "FORBIDDEN"
        for page in ('after: "v4"', 'after: "v3"', 'last: 5, before: "v1"', "last: 1"):
            seen = await client.chart(chart, f"versions({page}) {{ nodes {{ name changes {{ before }} }} }}")
            assert seen["versions"]["nodes"] in ([], [{"name": "Everyone", "changes": []}])
    await world.grant(world.viewer, world.secret_dashboard)
    assert await readable(world.viewer, chart) == [4, 3, 2, 1]


async def test_versions_made_on_another_dashboard_need_that_one(world):
    chart, editor = await hide_and_share(world, world.dataset, REVENUE_SPEC, "region"), world.editor
    assert await readable(world.viewer, chart) == await readable(editor, chart) == [4, 3]
    assert await editor.query(COMPARE, id=chart, a=3, b=4) == {"compare": [{"before": "All"}]}
    assert await editor.error_code(COMPARE, id=chart, a=2, b=4) == "FORBIDDEN"
    assert (
        await editor.refused("restoreChartVersion", chartId=chart, expectedVersion=4, version=2)
        == "FORBIDDEN"
    )
    assert await editor.refused("revertChartChange", chartId=chart, version=3) == "FORBIDDEN"
    await editor.do("undoChartChange", chartId=chart, expectedVersion=4)
    assert await editor.refused("undoChartChange", chartId=chart, expectedVersion=5) == "FORBIDDEN"
    turn = await editor.ask("undo", activeChartId=chart)
    assert "cannot open" in turn["reply"]["text"] and "Jane" not in json.dumps(turn)

    await world.grant(editor, world.secret_dashboard)
    await world.owner.do("deleteDashboard", id=world.secret_dashboard)
    assert await readable(editor, chart) == [5, 4, 3, 2, 1]
    assert await readable(world.viewer, chart) == [5, 4, 3]


async def test_the_assistant_only_proposes_a_version_from_another_dashboard(model_world, provider):
    world, editor = model_world, model_world.editor
    chart = await hide_and_share(world, world.dataset, REVENUE_SPEC, "region")
    await world.grant(editor, world.secret_dashboard)
    provider.script(Reply(Call("undo_change", {}), Call("undo_change", {})), Reply("Done."))
    turn = await editor.ask("Undo twice", activeChartId=chart)
    assert turn["reply"]["parts"][3]["action"]["status"] == "PENDING"
    assert await world.viewer.chart(chart, "name") == {"name": "All"}
    await world.grant(editor, world.secret_dashboard, granted=False)
    assert "Jane" not in json.dumps(await editor.messages(turn["conversationId"]))


async def test_an_upgrade_closes_the_versions_before_a_move(open_world):
    async with open_world() as world:
        at = {"chartId": world.chart}
        await world.owner.do("updateChart", **at, expectedVersion=1, dashboardId=world.secret_dashboard)
        await world.owner.do("updateChart", **at, expectedVersion=2, dashboardId=world.dashboard)
        await world.owner.do("updateChart", **at, expectedVersion=3, name="Later")
        await world._stack.aclose()
        await run_alembic(world.database_url, lambda config: downgrade(config, "0007"))
        await migrate(world.database_url)
        world.use(await world.another_instance())
        assert await readable(world.viewer, world.chart) == [4, 3]
        assert await world.owner.chart(world.chart, "oldestReadableVersion") == {"oldestReadableVersion": 1}
