"""Results are cached after the access check, shared while under way, and reused for follow-ups. Work takes turns."""

import asyncio
from types import SimpleNamespace

import pytest

from chartside.sources.uploads import store
from chartside.sources.uploads.engine import QueryEngine
from support.client import eventually
from support.world import REVENUE_SPEC

ROWS = "data { rows }"


@pytest.fixture
async def queries(world, monkeypatch):
    """The SQL that reaches DuckDB. A query that mentions a value in `held` waits until `release` is set."""
    await eventually(lambda: world.sql("select from upload having count(*) = count(profile)"))
    # Once for each dataset, a chart over time also asks where its dates begin and end.
    await world.owner.chart(
        await new_chart(world.owner, world.dashboard, world.dataset, filters=without("None")), ROWS
    )
    seen = SimpleNamespace(sql=[], held=set(), release=asyncio.Event(), cancelled=[])
    fetch = QueryEngine.fetch

    async def watched(self, sql, *arguments):
        seen.sql.append(sql)
        try:
            if any(value in sql for value in seen.held):
                await seen.release.wait()
        except asyncio.CancelledError:
            seen.cancelled.append(sql)
            raise
        return await fetch(self, sql, *arguments)

    monkeypatch.setattr(QueryEngine, "fetch", watched)
    yield seen
    seen.release.set()


async def new_chart(client, dashboard, dataset, **spec):
    made = await client.do(
        "createChart",
        "id",
        dashboardId=dashboard,
        datasetId=dataset,
        name="A chart",
        spec=REVENUE_SPEC | spec,
    )
    return made["id"]


def without(value):
    return [{"column": "region", "operator": "NOT_IN", "values": [value]}]


async def test_a_result_is_reused_only_by_those_who_may_see_it(world, queries):
    expected = {"data": {"rows": [["2025-01-01", 600.6], ["2026-01-01", 400.4]]}}
    assert (
        await world.owner.chart(world.chart, ROWS) == await world.viewer.chart(world.chart, ROWS) == expected
    )
    assert len(queries.sql) == 1
    await world.grant(world.viewer, world.dashboard, False)
    assert await world.viewer.chart(world.chart, ROWS) is None

    file = {"file": ("new.csv", "date,revenue\n2030-05-05,7\n")}
    await world.owner.upload("replaceDataset", file, datasetId=world.dataset)
    assert await world.owner.chart(world.chart, ROWS) == {"data": {"rows": [["2030-01-01", 7]]}}


async def test_follow_ups_that_coarsen_or_reorder_need_no_scan(world, queries):
    average = [{"column": "revenue", "aggregate": "AVERAGE"}]
    for spec, rows in (
        ({"timeGrain": "MONTH", "series": "region", "measures": average}, 2 * 15),
        ({"timeGrain": "YEAR", "type": "LINE"}, [["2025-01-01", 600.6], ["2026-01-01", 400.4]]),
        ({"timeGrain": "QUARTER", "measures": average, "limit": 1}, [["2025-01-01", 200.2]]),
        ({"x": "region", "timeGrain": None, "sort": "VALUE_DESCENDING"}, [["US", 600.6], ["EU", 400.4]]),
        ({"type": "KPI"}, [[1001]]),
    ):
        found = await world.owner.chart(
            await new_chart(world.owner, world.dashboard, world.dataset, **spec), ROWS
        )
        assert rows in (found["data"]["rows"], len(found["data"]["rows"]))
    assert len(queries.sql) == 1

    for aggregate in ("MEDIAN", "COUNT_DISTINCT"):  # these cannot be added up from their parts
        for grain in ("MONTH", "YEAR"):
            spec = {"timeGrain": grain, "measures": [{"column": "revenue", "aggregate": aggregate}]}
            await world.owner.chart(
                await new_chart(world.owner, world.dashboard, world.dataset, **spec), ROWS
            )
    assert len(queries.sql) == 5


async def test_equal_requests_share_a_run_that_ends_with_the_last_caller(world, queries):
    queries.held = {"Shared", "Abandoned"}
    shared, abandoned = [
        await new_chart(world.owner, world.dashboard, world.dataset, filters=without(value))
        for value in ("Shared", "Abandoned")
    ]
    leaving, staying, alone = (
        asyncio.create_task(world.owner.chart(c, ROWS)) for c in (shared, shared, abandoned)
    )
    runs = world.server.services.sources.cache._runs._runs
    await eventually(lambda: len(queries.sql) == 2 and any(run.waiting == 2 for run in runs.values()))
    leaving.cancel()
    alone.cancel()
    await eventually(lambda: queries.cancelled)
    queries.release.set()
    assert len((await staying)["data"]["rows"]) == 2
    assert (len(queries.sql), ["Abandoned" in sql for sql in queries.cancelled]) == (2, [True])


@pytest.mark.parametrize("way", ["ws", "sse", "download"])
async def test_hanging_up_cancels_the_query_on_every_transport(world, queries, way):
    queries.held = {"Abandoned"}
    chart = await new_chart(world.owner, world.dashboard, world.dataset, filters=without("Abandoned"))

    async def ask():
        if way == "download":
            await world.owner.get(f"/files/charts/{chart}.csv")
        async with world.owner.subscribe(f'{{ chart(id: "{chart}") {{ {ROWS} }} }}', way) as results:
            await anext(results)

    asking = asyncio.create_task(ask())
    await eventually(lambda: queries.sql)
    asking.cancel()
    await eventually(lambda: queries.cancelled)


async def test_one_teams_backlog_holds_up_neither_small_work_nor_another_team(world, queries, monkeypatch):
    monkeypatch.setattr(store, "_SMALL_ROWS", 3)  # the sales are large, and the payroll is small
    queries.held = {"Slow"}
    charts = [
        await new_chart(world.owner, world.dashboard, world.dataset, filters=without(f"Slow {n}"))
        for n in range(30)
    ]
    backlog = asyncio.gather(*(world.owner.chart(chart, ROWS) for chart in charts))
    await eventually(lambda: queries.sql)

    assert len((await world.owner.chart(world.secret_chart, ROWS))["data"]["rows"]) == 2
    dashboard = (await world.stranger.do("createDashboard", teamId=world.other_team, name="Theirs"))["id"]
    file = {"file": ("large.csv", "date,revenue\n" + "2030-05-05,1\n" * 9)}
    dataset = await world.stranger.upload("uploadDataset", file, dashboardId=dashboard)
    theirs = await world.stranger.chart(await new_chart(world.stranger, dashboard, dataset["id"]), ROWS)
    assert theirs["data"]["rows"] == [["2030-01-01", 9]]

    queries.release.set()
    assert all(len(each["data"]["rows"]) == 2 for each in await backlog)


async def test_understanding_a_message_scans_nothing(world, queries):
    turn = await world.editor.ask("only the eu", activeChartId=world.chart)
    assert turn["status"] == "COMPLETED"
    assert (await world.editor.chart(world.chart))["spec"]["filters"][0]["values"] == ["EU"]
    assert len(queries.sql) == 1  # the new chart's own numbers


async def test_rare_values_are_found_through_the_index_on_any_instance(world):
    rows = "".join(f"2026-01-01,Shop {n},{n}\n" for n in range(9000)) + "2026-01-01,Žlutý Kůň,5\n"
    file = {"file": ("shops.csv", f"date,shop,revenue\n{rows}")}
    dataset = (await world.owner.upload("uploadDataset", file, dashboardId=world.dashboard))["id"]
    await eventually(lambda: world.sql("select from upload_chunk where part = 'index'"), 60)
    chart = await new_chart(world.owner, world.dashboard, dataset)

    owner = world.owner.at(await world.another_instance())
    await owner.ask("only žlutý kůň", activeChartId=chart)

    assert await owner.chart(chart, ROWS) == {"data": {"rows": [["2026-01-01", 5]]}}
    distinct = "select profile #>> '{columns,shop,distinct}' from upload where dataset_id = $1"
    assert await world.sql(distinct, dataset) == [("9001",)]
