"""Charts of uploads through the API, beside DuckDB on a Parquet file of the same rows."""

import asyncio
import json
import statistics
import time
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import psutil
from harness import Bench, median_seconds

from chartside.db.access import Role
from chartside.db.migrations import migrate
from support.client import Client, eventually
from support.databases import execute
from support.world import add_user

ROUNDS = 7
# Two shapes of table, under the same column names: a shop's orders in no order, and trips sorted by time.
TABLES = {
    "orders": """
        select date '2021-01-01' + (hash(n, 1) % 1500)::int as day,
            ['EU', 'US', 'APAC', 'LATAM'][1 + (hash(n, 2) % 4)::int] as region,
            'Product ' || hash(n, 3) % 2000 as product, 'Customer ' || hash(n, 4) % ($rows // 8) as customer,
            (hash(n, 5) % 100000 / 100)::decimal(9, 2) as revenue
        from range($rows) as r (n)""",
    "trips": """
        select timestamp '2023-01-01' + to_seconds(n * 60000000 // $rows) as day,
            ['EU', 'North', 'South', 'East', 'West', 'Centre', 'Port'][1 + (sqrt(hash(n, 2) % 49))::int % 7] as region,
            'Zone ' || (sqrt(hash(n, 3) % 70000))::int as product, hash(n, 4) % ($rows // 100) as customer,
            (exp(hash(n, 5) % 6000 / 1000))::decimal(9, 3) as revenue
        from range($rows) as r (n)""",
}


def _measure(aggregate: str, column: str = "revenue") -> list[dict[str, str]]:
    return [{"column": column, "aggregate": aggregate}]


CHARTS: dict[str, tuple[dict[str, Any], str]] = {
    "Monthly sums by region": (
        {"type": "LINE", "x": "day", "timeGrain": "MONTH", "series": "region", "measures": _measure("SUM")},
        "select date_trunc('month', day), region, sum(revenue) from {} group by 1, 2 order by 1, 2",
    ),
    "Top ten products": (
        {"type": "BAR", "x": "product", "limit": 10, "measures": _measure("SUM")},
        "select product, sum(revenue) from {} group by 1 order by 2 desc limit 10",
    ),
    "Distinct customers": (
        {"type": "BAR", "x": "region", "measures": _measure("COUNT_DISTINCT", "customer")},
        "select region, count(distinct customer) from {} group by 1 order by 1",
    ),
    "Median": (
        {"type": "BAR", "x": "region", "measures": _measure("MEDIAN")},
        "select region, median(revenue) from {} group by 1 order by 1",
    ),
    "Weekly average": (
        {"type": "LINE", "x": "day", "timeGrain": "WEEK", "measures": _measure("AVERAGE")},
        "select date_trunc('week', day), avg(revenue) from {} group by 1 order by 1",
    ),
}


@dataclass
class Team:
    bench: Bench
    url: str
    server: Any
    client: Client
    dashboard: str
    charts_made: int = 0

    @classmethod
    async def named(cls, bench: Bench, url: str, server: Any, name: str) -> "Team":
        token, _, team = await add_user(url, f"{name}@example.com", name, Role.OWNER)
        client = Client(bench.session, server.url, token)
        return cls(
            bench, url, server, client, (await client.do("createDashboard", teamId=team, name=name))["id"]
        )

    async def upload(self, path: Path) -> str:
        with path.open("rb") as file:
            made = await self.client.upload(
                "uploadDataset", {"file": (path.name, file)}, dashboardId=self.dashboard
            )
        await eventually(
            lambda: execute(self.url, "select from upload having count(*) = count(profile)"), 600
        )
        return str(made["id"])

    async def new_chart(self, dataset: str, spec: dict[str, Any]) -> str:
        """Its filter drops no row, but differs each time, so that no earlier result can serve it."""
        self.charts_made += 1
        unique = {"column": "revenue", "operator": "GT", "values": [str(-self.charts_made)]}
        made = await self.client.do(
            "createChart",
            "id",
            dashboardId=self.dashboard,
            datasetId=dataset,
            name="A chart",
            spec=spec | {"filters": [unique]},
        )
        return str(made["id"])

    async def read(self, chart: str) -> None:
        query = "query($id: ID!) { chart(id: $id) { data { rows } } }"
        content = await self.bench.graphql(self.server.url, self.client.token, query, id=chart)()
        assert b'"rows":[[' in content, content


@asynccontextmanager
async def open_team(bench: Bench) -> AsyncIterator[Team]:
    url = await bench.database()
    await migrate(url)
    with bench.chartside(url) as server:
        yield await Team.named(bench, url, server, "first")


async def _seconds(work: Awaitable[object]) -> float:
    started = time.perf_counter()
    await work
    return time.perf_counter() - started


def _write(bench: Bench, table: str, rows: int, extension: str) -> Path:
    path = bench.folder / f"{table}{rows}.{extension}"
    with duckdb.connect() as database:
        database.execute(f"copy ({TABLES[table].replace('$rows', str(rows))}) to '{path}'")
    return path


async def chart_data(bench: Bench) -> None:
    async with open_team(bench) as team:
        for rows in (30_000, 3_000_000):
            for table in TABLES:
                print(f"{table}, {rows:,} rows")
                dataset = await team.upload(_write(bench, table, rows, "csv"))
                ratio = await _new_charts(team, dataset, _write(bench, table, rows, "parquet"))
                what = "A new chart, times DuckDB (geometric mean)"
                if rows > 1_000_000:
                    bench.check(what, ratio, at_most=1.3)
                else:
                    print(f"  {what}: {ratio:.2f}")
                await _same_chart(team, dataset)
                await _edit_by_talking(team, dataset)
        await _beside_another_team(team, dataset)


async def _new_charts(team: Team, dataset: str, parquet: Path) -> float:
    ratios = []
    with duckdb.connect() as database:
        for name, (spec, sql) in CHARTS.items():
            ours, theirs = [], []
            for place in range(ROUNDS):
                ours.append(await _seconds(team.read(await team.new_chart(dataset, spec))))
                started = time.perf_counter()
                database.execute(sql.format(f"'{parquet}' where revenue > -{place + 1}")).fetchall()
                theirs.append(time.perf_counter() - started)
            api, direct = statistics.median(ours), statistics.median(theirs)
            print(f"  {name:<24}{1000 * api:7.1f} ms, DuckDB {1000 * direct:6.1f} ms")
            ratios.append(api / direct)
    return statistics.geometric_mean(ratios)


async def _same_chart(team: Team, dataset: str) -> None:
    spec = CHARTS["Monthly sums by region"][0]
    chart = await team.new_chart(dataset, spec)
    await team.read(chart)
    team.bench.check(
        "The same chart again, ms", 1000 * await median_seconds(lambda: team.read(chart), 50), at_most=5
    )
    follow_ups = []
    for _ in range(ROUNDS):
        await team.read(chart := await team.new_chart(dataset, spec))
        yearly = {"type": "BAR", "timeGrain": "YEAR", "measures": _measure("SUM")}
        await team.client.do("updateChart", "id", chartId=chart, expectedVersion=1, spec=yearly)
        follow_ups.append(await _seconds(team.read(chart)))
    print(f"  Yearly, after monthly: {1000 * statistics.median(follow_ups):.1f} ms")


async def _edit_by_talking(team: Team, dataset: str) -> None:
    start = {"type": "BAR", "x": "day", "timeGrain": "YEAR", "measures": _measure("SUM")}
    talking, alone = [], []

    async def talk(chart: str) -> None:
        text = "monthly, only the EU, as a line"
        await team.client.events(
            (await team.client.do("sendMessage", activeChartId=chart, text=text))["turn"]["id"]
        )
        await team.read(chart)

    for _ in range(ROUNDS):
        talking.append(await _seconds(talk(chart := await team.new_chart(dataset, start))))
        spec = (await team.client.chart(chart, "spec { timeGrain filters { column operator values } }"))[
            "spec"
        ]
        assert (spec["timeGrain"], spec["filters"][1]["values"]) == ("MONTH", ["EU"]), json.dumps(spec)
        spec["filters"][0]["values"][0] += ".5"
        await team.client.do("updateChart", "id", chartId=chart, expectedVersion=2, spec=start | spec)
        alone.append(await _seconds(team.read(chart)))
    extra = statistics.median(talking) - statistics.median(alone)
    team.bench.check("An edit by talking, ms beyond its chart", 1000 * extra, at_most=50)


async def _beside_another_team(team: Team, large: str) -> None:
    other = await Team.named(team.bench, team.url, team.server, "second")
    small = await other.upload(_write(team.bench, "orders", 30_000, "csv"))
    spec = CHARTS["Top ten products"][0]

    async def small_chart() -> float:
        return await _seconds(other.read(await other.new_chart(small, spec)))

    idle = [await small_chart() for _ in range(30)]
    busy: list[float] = []
    for _ in range(3):
        charts = [await team.new_chart(large, each) for each, _ in list(CHARTS.values()) * 4]
        dashboard = asyncio.gather(*map(team.read, charts))
        while not dashboard.done():
            busy.append(await small_chart())
        await dashboard
    usual = statistics.median(idle)
    print(f"A small chart ({1000 * usual:.1f} ms when idle), while another team runs 20 large ones")
    team.bench.check("Median, times idle", statistics.median(busy) / usual, at_most=5)
    team.bench.check("95th percentile, times idle", statistics.quantiles(busy, n=20)[-1] / usual, at_most=5)


async def chart_memory(bench: Bench) -> None:
    """The server's peak at the limit of rows, with many charts asked for at once."""
    async with open_team(bench) as team:
        process, peak = psutil.Process(team.server.process.pid), 0

        async def watch() -> None:
            nonlocal peak
            while True:
                peak = max(peak, process.memory_info().rss)
                await asyncio.sleep(0.01)

        watching = asyncio.create_task(watch())
        path = _write(bench, "orders", 10_000_000, "parquet")
        started = time.perf_counter()
        dataset = await team.upload(path)
        print(f"10,000,000 rows: uploaded and profiled in {time.perf_counter() - started:.0f} s")
        by_customer = {"type": "BAR", "x": "customer", "limit": 10, "measures": _measure("AVERAGE")}
        specs = [by_customer, *(spec for spec, _ in CHARTS.values())] * 2
        await asyncio.gather(*[team.read(await team.new_chart(dataset, spec)) for spec in specs])
        watching.cancel()
        bench.check("The server's peak memory, MB", peak / 2**20, at_most=1024)
