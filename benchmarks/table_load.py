"""Uploading a CSV file through the API, beside DuckDB's own conversion of the same rows to Parquet."""

import asyncio
import statistics
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb
import psutil
from harness import Bench

from chartside.db.access import Role
from chartside.db.migrations import migrate
from chartside.sources.files import limits
from support.client import Client
from support.world import add_user

TIME_TARGETS = {"clean": 3, "regional": 5}
REPEATS = {30_000: 9, 3_000_000: 3}  # by the number of rows

SALES = """
    SELECT i + 1 AS id, DATE '2022-01-01' + (hash(i, 1) % 1500)::INTEGER AS day,
        ['North', 'South', 'East', 'West', 'Jižní Čechy'][1 + (hash(i, 2) % 5)::INTEGER] AS region,
        'Product ' || hash(i, 3) % 2000 AS product, hash(i, 4) % 500 AS units,
        (hash(i, 5) % 5000000)::INTEGER * 0.01 AS revenue, hash(i, 6) % 2 = 0 AS paid
    FROM range({rows}) AS numbers(i)
"""
AS_IN_CZECH = """
    strftime(day, '%-d.%-m.%Y') AS day,
    translate(format('{:,.2f}', revenue::DOUBLE), ',.', chr(160) || ',') AS revenue
"""


def write_sales(folder: Path, rows: int) -> dict[str, Path]:
    """The same sales twice: as a database exports them, and as a Czech spreadsheet saves them."""
    clean, regional, sales = folder / "clean.csv", folder / "regional.csv", SALES.format(rows=rows)
    with duckdb.connect() as database:
        database.execute(f"COPY ({sales}) TO '{clean}'")
        database.execute(
            f"COPY (SELECT * REPLACE ({AS_IN_CZECH}) FROM ({sales})) TO '{regional}' (DELIM ';')"
        )
    regional.write_text("Přehled prodejů\n" + regional.read_text("utf-8"), "cp1250")
    return {"clean": clean, "regional": regional}


def duckdb_seconds(path: Path) -> float:
    with duckdb.connect() as database:
        started = time.perf_counter()
        database.execute(f"COPY (FROM read_csv('{path}')) TO '{path.with_suffix('.parquet')}'")
        return time.perf_counter() - started


async def upload_seconds(me: Client, dashboard: str, path: Path, rows: int, types: list[str]) -> float:
    files = {"file": (path.name, path.read_bytes())}
    selection = "rowCount columns { type }"
    started = time.perf_counter()
    dataset: Any = await me.upload("uploadDataset", files, selection, dashboardId=dashboard)
    seconds = time.perf_counter() - started
    assert dataset.get("rowCount") == rows, dataset
    assert [column["type"] for column in dataset["columns"]] == types, dataset
    return seconds


def resident_bytes(pid: int) -> int:
    """Of a server and its file readers."""
    server, total = psutil.Process(pid), 0
    for process in (server, *server.children()):
        with suppress(psutil.NoSuchProcess):
            # Between its start and its exec, a child shows its parent's command and memory.
            if process is server or process.cmdline() != server.cmdline():
                total += process.memory_info().rss
    return total


async def added_memory(pid: int, upload: "asyncio.Task[float]") -> int:
    before = peak = psutil.Process(pid).memory_info().rss
    while not upload.done():
        peak = max(peak, resident_bytes(pid))
        await asyncio.wait([upload], timeout=0.02)
    await upload
    return peak - before


async def uploads(bench: Bench) -> None:
    url = await bench.database()
    await migrate(url)
    token, _, team = await add_user(url, "owner@example.com", "Bench", Role.OWNER)
    with bench.chartside(url) as server:
        me = Client(bench.session, server.url, token)
        dashboard = (await me.do("createDashboard", teamId=team, name="Sales"))["id"]
        types = ["NUMBER", "DATE", "TEXT", "TEXT", "NUMBER", "NUMBER", "BOOLEAN"]
        for rows, repeats in REPEATS.items():
            paths = write_sales(bench.folder, rows)
            samples: dict[str, list[float]] = {name: [] for name in ("DuckDB", *paths)}
            for _ in range(repeats):  # in turns, so that noise falls on all alike
                samples["DuckDB"].append(duckdb_seconds(paths["clean"]))
                for form, path in paths.items():
                    samples[form].append(await upload_seconds(me, dashboard, path, rows, types))
            medians = {name: statistics.median(seconds) for name, seconds in samples.items()}
            print(f"{rows:,} rows")
            for name, seconds in samples.items():
                print(f"  {name}: {medians[name]:.3f} s; the first time {seconds[0]:.3f} s")
            for form, target in TIME_TARGETS.items():
                ratio = medians[form] / medians["DuckDB"]
                bench.check(f"{rows:,} rows, {form}, times DuckDB", ratio, at_most=target)

        # Three columns, so that the most rows allowed stay under the limit on an upload's size.
        longest = bench.folder / "longest.csv"
        with duckdb.connect() as database:
            database.execute(
                f"COPY (SELECT id, units, paid FROM ({SALES.format(rows=limits.ROWS)})) TO '{longest}'"
            )
        upload = upload_seconds(me, dashboard, longest, limits.ROWS, ["NUMBER", "NUMBER", "BOOLEAN"])
        memory = await added_memory(server.process.pid, asyncio.create_task(upload))
        bench.check(
            f"{limits.ROWS:,} rows, MB of added memory", memory >> 20, at_most=limits.MEMORY_BYTES >> 20
        )
