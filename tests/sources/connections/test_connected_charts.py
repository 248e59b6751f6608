"""Charts of a connected table: how fresh they are, and what they make of its columns."""

from types import SimpleNamespace

import pytest

from chartside.charts import data
from chartside.charts.profiles.columns import CONNECTION_BOUNDS
from chartside.sources.connections.postgresql.link import PostgresLink
from support.databases import execute
from support.sources.remote_database import HOST
from support.sources.source_kinds import Postgres

SCRIPT = """
CREATE SCHEMA addons; CREATE EXTENSION citext SCHEMA addons; CREATE TYPE size AS ENUM ('small', 'medium', 'large');
CREATE TABLE sales (at timestamptz, amount int, size size, region addons.citext, took interval);
INSERT INTO sales VALUES ('2026-01-15Z', 1, 'large', 'EU', '1 day'), ('2026-01-20Z', 2, 'small', 'eu', '90.5 s'),
    ('2026-02-10Z', 4, 'medium', 'US', '1 day');
CREATE VIEW monthly AS SELECT date_trunc('month', at) AS month, sum(amount) AS amount FROM sales GROUP BY 1;
CREATE FUNCTION late() RETURNS text STABLE LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(600); END';
CREATE VIEW slow AS SELECT 'EU' AS region, late() AS note
"""
DATA = "data { rows computedAt maxAgeSeconds }"


def total(column):
    return [{"column": column, "aggregate": "SUM"}]


@pytest.fixture
async def shop(open_world, remote, monkeypatch):
    """`statements` has the SQL that reached the database."""
    statements, run = [], PostgresLink.run
    monkeypatch.setattr(
        PostgresLink, "run", lambda link, sql, *rest: statements.append(sql) or run(link, sql, *rest)
    )
    async with open_world(connection_hosts=[HOST]) as world:
        address, kind = await remote.database(SCRIPT), Postgres(world, remote)

        async def new_chart(table="sales", **spec):
            await kind.table(address, table)
            spec = {"type": "TABLE", "measures": total("amount"), **spec}
            return await world.editor.do(
                "createChart",
                f"id {DATA}",
                dashboardId=world.dashboard,
                datasetId=kind.dataset.id,
                name="Live",
                spec=spec,
            )

        yield SimpleNamespace(
            world=world,
            kind=kind,
            address=address,
            statements=statements,
            new_chart=new_chart,
            execute=lambda sql: execute(remote.url_of(address), sql),
        )


async def test_a_view_counts_months_in_the_teams_zone(shop):
    await shop.world.owner.do("updateTeam", teamId=shop.world.team, timeZone="America/New_York")
    chart = await shop.new_chart("monthly", x="month", timeGrain="MONTH")
    assert chart["data"]["rows"] == [["2026-01-01", 3], ["2026-02-01", 4]]


async def test_enums_citext_and_intervals_keep_their_meaning(shop):
    for spec, rows in (
        ({"x": "size", "sort": "X_ASCENDING"}, [["small", 2], ["medium", 4], ["large", 1]]),
        ({"x": "region", "sort": "X_ASCENDING"}, [["EU", 3], ["US", 4]]),
        ({"filters": [{"column": "region", "operator": "IN", "values": ["Eu"]}]}, [[3]]),
        ({"filters": [{"column": "region", "operator": "NOT_IN", "values": ["Eu"]}]}, [[4]]),
        ({"measures": total("took (seconds)")}, [[172890.5]]),
        (
            {"x": "took", "filters": [{"column": "took", "operator": "IN", "values": ["1 day"]}]},
            [["1 day", 5]],
        ),
    ):
        assert (await shop.new_chart(**spec))["data"]["rows"] == rows


async def test_a_result_is_reused_until_anyone_refreshes_it_on_any_instance(shop):
    world, chart = shop.world, await shop.new_chart()
    await shop.execute("UPDATE sales SET amount = 10")
    shop.statements.clear()
    assert (await world.viewer.chart(chart["id"], DATA))["data"] == chart["data"]
    assert (shop.statements, chart["data"]["maxAgeSeconds"]) == ([], 30)
    assert (await world.viewer.chart(world.chart, DATA))["data"]["maxAgeSeconds"] is None

    await world.viewer.at(await world.another_instance()).do("refreshChart", "id", id=chart["id"])
    fresh = (await world.viewer.chart(chart["id"], DATA))["data"]
    assert fresh["rows"] == [[30]]
    assert fresh["computedAt"] > chart["data"]["computedAt"]

    for moved, is_read in (
        ("1 minute", False),
        ("-6 seconds", True),
    ):  # the last refresh was just now, or not
        await world.sql(f"update dataset set refreshed_at = now() + interval '{moved}'")
        before = await world.viewer.chart(chart["id"], DATA)
        after = await world.viewer.do("refreshChart", DATA, id=chart["id"])
        assert (after["data"] != before["data"]) == is_read


async def test_a_changed_connection_is_used_at_once(shop, remote):
    world, chart = shop.world, await shop.new_chart()
    other = await remote.database("CREATE TABLE sales AS SELECT 100 AS amount")
    fields = {each: getattr(other, each) for each in ("host", "port", "database", "user", "password")}
    admin = world.admin.at(await world.another_instance())
    await admin.do("updateConnection", connectionId=shop.kind.dataset.connection_id, name="Moved", **fields)
    assert (await world.viewer.chart(chart["id"], DATA))["data"]["rows"] == [[100]]


async def test_a_new_column_can_be_charted_at_once(shop):
    world, chart = shop.world, await shop.new_chart()
    await shop.execute("ALTER TABLE sales ADD tax int DEFAULT 2")
    changed = await world.editor.do(
        "updateChart",
        DATA,
        chartId=chart["id"],
        expectedVersion=1,
        spec={"type": "KPI", "measures": total("tax")},
    )
    assert changed["data"]["rows"] == [[6]]

    await shop.execute("ALTER TABLE sales ADD fee int DEFAULT 3")
    spec = {"type": "KPI", "measures": total("fee")}
    made = await world.editor.do(
        "createChart",
        DATA,
        dashboardId=world.dashboard,
        datasetId=shop.kind.dataset.id,
        name="Fees",
        spec=spec,
    )
    assert made["data"]["rows"] == [[9]]


async def test_a_new_column_is_listed_and_understood(shop):
    world, chart = shop.world, await shop.new_chart(type="BAR", x="size")
    dataset = shop.kind.dataset.id

    async def add(column):
        await shop.execute(f"ALTER TABLE sales ADD {column} int DEFAULT 1000")
        await world.sql("update dataset set refreshed_at = now()")  # as when the kept columns have expired

    await add("tax")
    assert {"name": "tax"} in (await world.viewer.node(dataset, "Dataset", "columns { name }"))["columns"]
    await add("freight")
    assert "3,000" in str(
        await world.editor.ask("what is the total freight?", teamId=world.team, context=[dataset])
    )
    await add("channel")
    await world.editor.ask("put channel on the x axis", activeChartId=chart["id"])
    assert (await world.editor.chart(chart["id"], DATA))["data"]["rows"] == [[1000, 7]]

    await shop.execute("DROP TABLE sales CASCADE")
    await world.sql("update dataset set refreshed_at = now()")
    assert {"name": "tax"} in (await world.viewer.node(dataset, "Dataset", "columns { name }"))["columns"]


async def test_a_profile_is_kept_until_a_refresh(shop):
    chart, reader = await shop.new_chart(), shop.world.server.services.data
    assert await reader.find_values(shop.kind.dataset, ["us", "asia"]) == {"region": ["US"]}
    await shop.execute("UPDATE sales SET region = 'Asia'")
    assert await reader.find_values(shop.kind.dataset, ["us", "asia"]) == {"region": ["US"]}
    await shop.world.viewer.do("refreshChart", "id", id=chart["id"])
    await shop.kind.open(shop.kind.dataset.id)
    assert await reader.find_values(shop.kind.dataset, ["us", "asia"]) == {"region": ["Asia"]}


async def test_a_slow_tables_profile_holds_what_was_read_in_time(shop, monkeypatch):
    monkeypatch.setattr(data, "CONNECTION_BOUNDS", CONNECTION_BOUNDS._replace(seconds=2))
    await shop.kind.table(shop.address, "slow")
    profile = await shop.world.server.services.data.profile(shop.kind.dataset)
    assert {name: each.values for name, each in profile.columns.items() if each.values} == {"region": ["EU"]}
