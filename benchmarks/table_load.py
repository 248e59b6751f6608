"""Reading and storing a CSV file, beside psql's \\copy of the same rows."""

import asyncio
import random
import statistics
import subprocess
import time
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import asyncpg
import psutil
from harness import Bench

from chartside.sources.files.load import read_table, store_table
from chartside.sources.files.options import ReadOptions

TIME_TARGET = 4
MEMORY_TARGET = 5
COLUMNS = "id numeric, day date, region text, product text, units numeric, revenue numeric, paid boolean"
REGIONS = ["North", "South", "East", "West", "Jižní Čechy"]


def write_files(clean: Path, regional: Path, rows: int) -> None:
    """The same sales twice: as a database exports them, and as a Czech spreadsheet saves them."""
    draw = random.Random(rows)
    names = [column.split()[0] for column in COLUMNS.split(", ")]
    with clean.open("w", encoding="utf-8") as plain, regional.open("w", encoding="cp1250") as czech:
        print(*names, sep=",", file=plain)
        print(*names, sep=";", file=czech)
        for number in range(1, rows + 1):
            day = date(2022, 1, 1) + timedelta(draw.randrange(1500))
            middle = draw.choice(REGIONS), f"Product {draw.randrange(2000)}", draw.randrange(500)
            revenue, paid = draw.randrange(5_000_000) / 100, draw.choice(["true", "false"])
            print(number, day, *middle, f"{revenue:.2f}", paid, sep=",", file=plain)
            money = f"{revenue:,.2f} Kč".replace(",", "\u00a0").replace(".", ",")
            print(number, f"{day:%d.%m.%Y}", *middle, money, paid, sep=";", file=czech)


def time_psql(url: str, schema: str, path: Path) -> float:
    create, copy = (
        f"CREATE TABLE {schema}.copied ({COLUMNS})",
        f"\\copy {schema}.copied FROM '{path}' CSV HEADER",
    )
    start = time.perf_counter()
    subprocess.run(["psql", url, "-Xq1", "-v", "ON_ERROR_STOP=1", "-c", create, "-c", copy], check=True)
    return time.perf_counter() - start


async def load(connection: "asyncpg.Connection[Any]", schema: str, path: Path) -> None:
    with path.open("rb") as file:
        parsed = await read_table(file, path.name, ReadOptions())
    async with connection.transaction():
        await store_table(connection, parsed, schema, "loaded")


async def time_and_stall(task: "asyncio.Task[None]") -> tuple[float, float]:
    start = last = time.perf_counter()
    stall = 0.0
    while not task.done():
        await asyncio.wait([task], timeout=0.005)
        now = time.perf_counter()
        stall, last = max(stall, now - last - 0.005), now
    await task
    return last - start, stall


async def added_memory(task: "asyncio.Task[None]") -> int:
    """The peak of this process's growth plus the whole of its reader's resident memory."""
    process = psutil.Process()
    before, peak = process.memory_info().rss, 0
    while not task.done():
        with suppress(psutil.NoSuchProcess):
            # Between its start and its exec, a child shows its parent's memory.
            readers = [
                child
                for child in process.children()
                if child.name() != "postgres" and child.cmdline() != process.cmdline()
            ]
            peak = max(peak, sum(each.memory_info().rss for each in [process, *readers]) - before)
        await asyncio.wait([task], timeout=0.005)
    await task
    return peak


async def measure(bench: Bench, url: str, clean: Path, path: Path) -> None:
    schema, repeats = "loads", 5
    connection = await asyncpg.connect(url)
    try:
        await connection.execute(f"CREATE SCHEMA {schema}")
        copies, loads = [], []
        for _ in range(repeats):
            copies.append(time_psql(url, schema, clean))
            loads.append(await time_and_stall(asyncio.create_task(load(connection, schema, path))))
            totals = "SELECT count(*), sum({}), max({}) FROM " + schema + ".{}"
            expected = await connection.fetchrow(totals.format("revenue", "day", "copied"))
            stored = await connection.fetchrow(totals.format("c5", "c1", "loaded"))
            assert expected and stored and tuple(expected) == tuple(stored), (expected, stored)
            await connection.execute(f"DROP TABLE {schema}.copied, {schema}.loaded")
        memory = await added_memory(asyncio.create_task(load(connection, schema, path)))
    finally:
        await connection.execute(f"DROP SCHEMA IF EXISTS {schema} CASCADE")
        await connection.close()
    copy, ours = statistics.median(copies), statistics.median(seconds for seconds, _ in loads)
    size = path.stat().st_size
    print(
        f"{path.stem}: {size / 1e6:.1f} MB in {ours:.2f} s and {memory / 1e6:.0f} MB; "
        f"the event loop's longest stall was {max(stall for _, stall in loads) * 1000:.0f} ms"
    )
    bench.check(f"{path.stem}, times \\copy", ours / copy, at_most=TIME_TARGET)
    bench.check(f"{path.stem}, memory over size", memory / size, at_most=MEMORY_TARGET)


async def uploads(bench: Bench) -> None:
    url = await bench.database()
    for rows in (100_000, 1_000_000):
        clean, regional = (bench.folder / f"{rows} rows, {form}.csv" for form in ("clean", "regional"))
        write_files(clean, regional, rows)
        for path in (clean, regional):
            await measure(bench, url, clean, path)
