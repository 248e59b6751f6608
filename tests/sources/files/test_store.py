"""From an upload to PostgreSQL, through the worker process."""

import asyncio
import io
import subprocess
import sys
from datetime import UTC, date, datetime
from decimal import Decimal as D
from tempfile import SpooledTemporaryFile

import asyncpg
import psutil
import pytest

from chartside.core.errors import Failure
from chartside.sources.files.load import read_table, store_table
from chartside.sources.files.options import ReadOptions


@pytest.fixture
async def connection(empty_database):
    connection = await asyncpg.connect(empty_database)
    yield connection
    await connection.close()


async def upload(text, progress=None):
    with SpooledTemporaryFile(1_000) as file:
        file.write(text.encode())
        return await read_table(file, "table.csv", ReadOptions(), progress)


async def test_stored_rows_are_the_files(connection):
    parsed = await upload(
        "text;number;ok;day;local;at\n"
        '"a\tb\r\n\\.\n\\N ž";(1.234,50);TRUE;31.1.2026;31.1.2026 9:05;2026-01-31T10:00+01:00\n'
        "\\N;1e+30;;2026-02-01 00:00;2026-02-01;\n"
    )
    async with connection.transaction():
        await connection.fetchval("SELECT 1 UNION SELECT 2")
        await store_table(connection, parsed, "public", 'odd "name"')
    rows = await connection.fetch('SELECT * FROM "odd ""name""" ORDER BY n')
    moments = date(2026, 1, 31), datetime(2026, 1, 31, 9, 5), datetime(2026, 1, 31, 9, tzinfo=UTC)
    assert list(map(tuple, rows)) == [
        (1, "a\tb\r\n\\.\n\\N ž", D("-1234.50"), True, *moments),
        (2, "\\N", 10**30, None, date(2026, 2, 1), datetime(2026, 2, 1), None),
    ]
    preview = parsed.preview(1)
    assert (preview.rows[0][:3], preview.truncated) == (list(rows[0])[1:4], True)


async def test_a_long_file_keeps_its_order_and_reports_progress(connection):
    steps = []

    def progress(stage, fraction):
        steps.append((["reading", "converting", "storing"].index(stage), fraction))

    parsed = await upload("id,amount\n" + "".join(f"{n},0.1\n" for n in range(1, 50_001)), progress)
    async with connection.transaction():
        await store_table(connection, parsed, "public", "long", progress)
    totals = await connection.fetchrow("SELECT count(*), sum(c1), bool_and(n = c0) FROM long")
    assert tuple(totals) == (parsed.row_count, 5_000, True)
    plan = await connection.fetch("EXPLAIN SELECT * FROM long WHERE n <= 1000 ORDER BY n LIMIT 20")
    assert "Index Scan" in plan[1][0]
    assert steps == sorted(steps)
    assert {stage for stage, _ in steps} == {0, 1, 2}
    assert steps[-1] == (2, 1)


async def test_a_row_too_wide_for_a_page_is_refused(connection):
    parsed = await upload("a," * 999 + "a\n" + "some longer words," * 999 + "x\n")
    with pytest.raises(Failure, match="1,000 columns is too wide"):
        async with connection.transaction():
            await store_table(connection, parsed, "public", "wide")


async def start_long_read():
    begun = asyncio.Event()
    file = io.BytesIO(b"a,b\n" + b"1,2\n" * 5_000_000)
    task = asyncio.create_task(read_table(file, "long.csv", ReadOptions(), lambda *_: begun.set()))
    await begun.wait()
    [worker] = [child for child in psutil.Process().children() if "long.csv" in "".join(child.cmdline())]
    return task, worker


async def test_cancelling_ends_the_worker():
    task, worker = await start_long_read()
    worker.suspend()  # so that it cannot end by finishing
    task.cancel()
    await asyncio.wait([task])
    async with asyncio.timeout(30):
        while worker.is_running():  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    assert task.cancelled()


async def test_a_worker_that_dies_is_a_refusal():
    task, worker = await start_long_read()
    worker.kill()
    with pytest.raises(Failure, match="could not be read"):
        await task


def test_the_server_imports_no_parser():
    script = "import sys, chartside.sources.files.load; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-P", "-c", script], text=True).split()
    assert not {"polars", "chardet", "clevercsv", "python_calamine"} & set(modules)
