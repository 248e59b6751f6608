"""From an upload to Parquet, through the worker process."""

import asyncio
import errno
import gc
import io
import os
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from datetime import date, datetime
from decimal import Decimal as D

import duckdb
import psutil
import pytest

from chartside.core.errors import Failure
from chartside.sources.files import limits, load
from chartside.sources.files.load import read_table
from chartside.sources.files.options import ReadOptions
from chartside.sources.files.staging import Staging


async def upload(text, progress=None, **settings):
    with tempfile.SpooledTemporaryFile(1_000) as file:
        file.write(text.encode())
        return await read_table(file, "table.csv", ReadOptions(), progress, **settings)


def query(parsed, selection):
    with duckdb.connect() as database:
        table = f"read_parquet('/dev/fd/{parsed.file.fileno()}', file_row_number = true)"
        return database.sql(f"SELECT {selection} FROM {table}").fetchall()


def workers():
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):
            found += [child] * ("chartside.sources.files.worker" in child.cmdline())
    return found


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def test_stored_rows_are_the_files():
    parsed = await upload(
        "text;number;ok;day;local;at\n"
        '"a\tb\r\n\\N ž";(1.234,50);TRUE;31.1.2026;31.1.2026 9:05;2026-01-31T10:00+01:00\n'
        "\\N;1e+20;;2026-02-01 00:00;2026-02-01;\n"
    )
    moments = date(2026, 1, 31), datetime(2026, 1, 31, 9, 5), datetime(2026, 1, 31, 9)
    assert query(parsed, "c0, c1, c2, c3, c4, c5 AT TIME ZONE 'UTC'") == [
        ("a\tb\r\n\\N ž", D("-1234.5"), True, *moments),
        ("\\N", 10**20, None, date(2026, 2, 1), datetime(2026, 2, 1), None),
    ]
    assert [repr(row[1]) for row in parsed.preview(2).rows] == [repr(D("-1234.5")), repr(D(10**20))]
    assert (parsed.preview(1).truncated, parsed.encoding, parsed.file.read(4)) == (True, "utf-8", b"PAR1")


async def test_a_long_file_keeps_its_order_and_reports_progress():
    steps = []

    def progress(stage, fraction):
        steps.append((["reading", "converting"].index(stage), fraction))

    rows = "".join(f"{n},0.10,{1 + n % 28}.1.2026\n" for n in range(300_000))
    parsed = await upload("id,amount,day\n" + rows, progress)
    checks = "count(*), sum(c1), bool_and(file_row_number = c0 AND day(c2) = 1 + c0 % 28)"
    assert query(parsed, checks) == [(parsed.row_count, 30_000, True)]
    assert steps == sorted(steps)
    assert (steps[0][0], steps[-1]) == (0, (1, 1))


async def test_the_parquet_goes_with_its_table():
    file = (await upload("a\n1\n")).file
    gc.collect()
    await until(lambda: file.closed)


async def test_a_worker_serves_the_next_file_and_ends_when_idle(monkeypatch):
    await upload("a\n1\n")
    [worker] = workers()
    with pytest.raises(Failure, match="no table"):
        await upload("")
    assert workers() == [worker]
    monkeypatch.setattr(load, "IDLE_SECONDS", 0.01)
    assert (await upload("b\nx\n")).preview(5).rows == [["x"]]
    await until(lambda: not worker.is_running())


async def start_long_read():
    """With so little memory that DuckDB has moved some of it to a temporary folder."""
    load._idle.close()
    rows = "".join(f"{n},{n:0>90}x\n" for n in range(50_000)) * 40
    task = asyncio.create_task(upload("a,b\n" + rows, memory_bytes=400 << 20))
    await until(workers)
    [worker] = workers()
    folder = worker.cmdline()[-1]
    await until(lambda: os.path.exists(folder) or task.done())
    worker.suspend()  # so that it cannot end by finishing
    return task, worker, folder


async def test_cancelling_ends_the_worker_and_leaves_no_file():
    task, worker, folder = await start_long_read()
    task.cancel()
    await until(lambda: not worker.is_running() and not os.path.exists(folder))
    assert task.cancelled()


async def test_a_worker_that_dies_is_a_refusal():
    task, worker, folder = await start_long_read()
    worker.kill()
    with pytest.raises(Failure, match="could not be read"):
        await task
    assert not os.path.exists(folder)


async def test_too_little_memory_is_a_clear_refusal():
    file = io.BytesIO(b'{"rows": [' + b"{}," * 5_000_000 + b"{}]}")
    with pytest.raises(Failure, match="more than 256 MB of memory"):
        await read_table(file, "a.json", ReadOptions(), None, 256 << 20)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
async def test_a_full_disk_is_an_os_error(monkeypatch):
    await upload("a\n1\n")
    files, usual = [open("/dev/full", "wb")], tempfile.TemporaryFile  # noqa: ASYNC230, SIM115
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: files.pop() if files else usual())
    with pytest.raises(OSError, match="No space") as caught:
        await read_table(io.BytesIO(b"a\n1\n"), "table.csv", ReadOptions())
    assert caught.value.errno == errno.ENOSPC


def test_duckdb_is_confined_to_its_own_files(tmp_path):
    (other := tmp_path / "other.csv").write_text("a\n1\n")
    with closing(Staging()) as staging:
        staging.confine([], str(tmp_path / "spill"), limits.MEMORY_BYTES)
        for statement in (f"FROM read_csv('{other}')", f"LOAD '{other}'", "SET memory_limit = '9GB'"):
            with pytest.raises(duckdb.Error, match=r"disabled|locked"):
                staging.database.execute(statement)


def test_the_server_imports_no_parser():
    script = "import sys, chartside.sources.files.load; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-P", "-c", script], text=True).split()
    assert not {"duckdb", "chardet", "clevercsv", "python_calamine"} & set(modules)
