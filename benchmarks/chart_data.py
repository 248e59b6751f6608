"""A chart's data through the API, beside the same SQL run directly."""

import json
import random
from datetime import UTC, date, datetime, timedelta
from functools import partial

import asyncpg
from harness import Bench, median_seconds

from chartside.charts.spec import ChartSpec
from chartside.charts.sql import compile_chart
from chartside.db.access import Role
from chartside.db.migrations import migrate
from chartside.sources.source import Column, ColumnType, Source
from support.client import Client
from support.world import add_user

_SUM = [{"column": "revenue", "aggregate": "SUM"}]
SPECS = {
    "Sum by region": {"type": "BAR", "x": "region", "measures": _SUM},
    "Sum by month and region": {
        "type": "LINE",
        "x": "day",
        "timeGrain": "MONTH",
        "series": "region",
        "measures": _SUM,
    },
    "Median by region": {
        "type": "BAR",
        "x": "region",
        "measures": [{"column": "revenue", "aggregate": "MEDIAN"}],
    },
    "One total": {"type": "KPI", "measures": _SUM},
}


def _csv(rows: int) -> str:
    chance, days = random.Random(rows), [date(2024, 1, 1) + timedelta(each) for each in range(900)]
    return "day,region,revenue\n" + "".join(
        (f"{chance.choice(days)},Region {chance.randrange(8)},{chance.random() * 999:.2f}\n")
        for _ in range(rows)
    )


async def chart_data(bench: Bench) -> None:
    url = await bench.database()
    await migrate(url)
    token, _, team = await add_user(url, "owner@example.com", "Bench", Role.OWNER)
    direct = await asyncpg.connect(url, server_settings={"jit": "off"})
    with bench.chartside(url) as server:
        me = Client(bench.session, server.url, token)
        dashboard = (await me.do("createDashboard", teamId=team, name="Sales"))["id"]
        for rows in (100_000, 1_000_000):
            dataset = (
                await me.upload("uploadDataset", {"file": ("sales.csv", _csv(rows))}, dashboardId=dashboard)
            )["id"]
            await direct.execute("analyze")
            print(f"{rows:,} rows")
            for name, spec in SPECS.items():
                chart = (
                    await me.do("createChart", dashboardId=dashboard, datasetId=dataset, name=name, spec=spec)
                )["id"]
                statement = compile_chart(*await _stored(direct, chart), "UTC", datetime.now(UTC), 10_001)
                ways = (
                    bench.graphql(server.url, token, f'{{ chart(id: "{chart}") {{ data {{ rows }} }} }}'),
                    partial(direct.fetch, statement.sql, *statement.parameters),
                )
                samples = [[await median_seconds(way, 3) for way in ways] for _ in range(5)]
                ours, theirs = map(min, zip(*samples, strict=True))
                bench.check(
                    f"{name} ({1000 * theirs:.0f} ms directly), times that", ours / theirs, at_most=1.2
                )
    await direct.close()


async def _stored(connection: asyncpg.Connection, chart_id: str) -> tuple[Source, ChartSpec]:
    schema, relation, columns, spec = await connection.fetchrow(
        (
            "select schema_name, relation, column_list, spec from chart join dataset on dataset.id = "
            "dataset_id where chart.id = $1"
        ),
        chart_id,
    )
    typed = tuple(Column(**{**each, "type": ColumnType(each["type"])}) for each in json.loads(columns))
    return Source(schema, relation, typed, "n"), ChartSpec.model_validate_json(spec)
