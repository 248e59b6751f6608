"""Uploads live in PostgreSQL. Each instance keeps bounded local copies, and DuckDB reaches only those."""

import asyncio
import io
import random
from datetime import UTC, datetime
from decimal import Decimal

import duckdb
import pytest

from chartside.core.errors import Failure
from chartside.sources.uploads import store
from chartside.sources.uploads.engine import QueryEngine
from support.chart_specs import chart, computed
from support.client import eventually
from support.sources.source_kinds import Upload

ENDLESS = "SELECT count(*) FROM range(1000000000000) AS r (n) WHERE hash(n) = 7"


def copies(server):
    return server.services.sources.uploads.copies.upload_ids()


def noise(seed, rows):
    rng = random.Random(seed)
    return "name,n\n" + "".join(f"x{rng.getrandbits(160):x},1\n" for _ in range(rows))


async def total(client, world, dataset):
    spec = {"type": "KPI", "measures": [{"column": "name", "aggregate": "COUNT_DISTINCT"}]}
    made = await client.do("createChart", dashboardId=world.dashboard, datasetId=dataset, name="n", spec=spec)
    return made["data"]["rows"] if made["data"] else made["dataFailure"]


async def upload(world, text):
    return (
        await world.owner.upload(
            "uploadDataset", {"file": ("a.csv", io.BytesIO(text.encode()))}, dashboardId=world.dashboard
        )
    )["id"]


async def test_another_instance_reads_an_upload_of_many_chunks(world, monkeypatch):
    monkeypatch.setattr(store, "CHUNK_BYTES", 1000)
    dataset = await upload(world, noise(0, 500))
    other = await world.another_instance()
    assert await total(world.owner.at(other), world, dataset) == [[500]]


async def test_deleting_or_replacing_a_dataset_removes_its_copies_everywhere(world):
    other = await world.another_instance()
    deleted, replaced = await upload(world, noise(0, 5)), await upload(world, noise(1, 5))
    old = {
        each
        for (each,) in await world.sql(
            "select id from upload where dataset_id = any($1)", [deleted, replaced]
        )
    }
    for dataset in (deleted, replaced):
        await world.owner.at(other).node(dataset, "Dataset", "preview { rows }")
    assert old <= set(copies(other)) & set(copies(world.server))

    await world.owner.do("deleteDataset", id=deleted)
    await world.owner.upload("replaceDataset", {"file": ("b.csv", noise(2, 3))}, datasetId=replaced)
    await world.owner.do("discardPreviousFile", datasetId=replaced)

    assert await world.sql("select from upload_chunk where upload_id = any($1)", list(old)) == []
    await eventually(lambda: old.isdisjoint(copies(other) + copies(world.server)))
    assert await total(world.owner.at(other), world, replaced) == [[3]]


async def test_local_copies_are_bounded_and_come_back_when_needed(open_world):
    async with open_world(cache_size_mb=1) as world:
        first, second = await upload(world, noise(0, 30_000)), await upload(world, noise(1, 30_001))
        await eventually(lambda: world.sql("select from upload having count(*) = count(profile)"), 60)
        assert [await total(world.owner, world, each) for each in (first, second)] == [[[30_000]], [[30_001]]]
        files = list(world.server.services.sources.uploads.copies.folder.glob("*.parquet"))
        assert len(files) == 1 or sum(file.stat().st_size for file in files) <= 2**20


async def test_a_damaged_copy_is_fetched_again(world):
    dataset = await upload(world, noise(0, 50))
    await eventually(lambda: world.sql("select from upload having count(*) = count(profile)"))
    for file in world.server.services.sources.uploads.copies.folder.glob("*.parquet"):
        file.write_bytes(file.read_bytes()[:100])
    assert await total(world.owner, world, dataset) == [[50]]


async def test_numbers_beyond_38_digits_stay_exact(world):
    huge, tiny = "1" + "0" * 50 + ".5", "0." + "0" * 40 + "1"
    source = await Upload(world).of_text(f"n\n{huge}\n{tiny}\n0.01\n0.02\n")
    measures = ("SUM n", "MEDIAN n", "MIN n", "MAX n")
    table = await computed(
        world.server.services.data, source, chart("KPI", None, *measures), "UTC", datetime.now(UTC)
    )
    exact_sum = "1" + "0" * 50 + ".53" + "0" * 38 + "1"
    assert table.rows == [[Decimal(exact_sum), Decimal("0.015"), Decimal(tiny), Decimal(huge)]]


async def test_results_of_long_texts_are_refused(world):
    dataset = await upload(world, "name,n\n" + "".join(f"{'long text ' * 2000}{n},1\n" for n in range(1000)))
    spec = {"type": "BAR", "x": "name", "measures": [{"aggregate": "COUNT"}]}
    made = await world.owner.do(
        "createChart", dashboardId=world.dashboard, datasetId=dataset, name="n", spec=spec
    )
    assert "larger than 16 MB" in made["dataFailure"]["message"]
    response, body = await world.owner.get(f"/files/charts/{made['id']}.csv")
    assert (response.ok, b"larger than 16 MB" in body) == (False, True)
    query = "query($id: ID!, $n: Int!) { dataset(id: $id) { preview(first: $n) { rows } } }"
    assert await world.owner.error_code(query, id=dataset, n=1000) == "DATA_UNAVAILABLE"
    assert len((await world.owner.query(query, id=dataset, n=20))["preview"]["rows"]) == 20


async def test_one_operation_cannot_hold_many_large_results(world):
    dataset = await upload(world, "name,n\n" + "".join(f"{'long text ' * 1500}{n},1\n" for n in range(1000)))
    fields = " ".join(f"p{n}: preview(first: {1000 - n}) {{ truncated }}" for n in range(6))
    body = await world.owner.raw(f"query($id: ID!) {{ dataset(id: $id) {{ {fields} }} }}", id=dataset)
    assert sum(each is not None for each in body["data"]["dataset"].values()) == 4
    assert "64 MB" in body["errors"][0]["message"]


@pytest.fixture
async def engine(tmp_path):
    (tmp_path / "own").mkdir()
    opened = QueryEngine(tmp_path / "own", 64 << 20, threads=1, slots=1)
    yield opened
    await opened.close()


async def test_the_engine_reaches_only_its_folder(engine, tmp_path):
    for path in (tmp_path / "own" / "a.csv", tmp_path / "b.csv"):
        path.write_text("n\n1\n")
    assert await engine.fetch(f"FROM '{tmp_path}/own/a.csv'") == [(1,)]
    for sql in (f"FROM '{tmp_path}/b.csv'", f"FROM '{tmp_path}/own/../b.csv'", "SET memory_limit = '9GB'"):
        with pytest.raises((duckdb.PermissionException, duckdb.InvalidInputException)):
            await engine.fetch(sql)


async def test_a_query_past_its_memory_or_time_says_so(engine):
    with pytest.raises(Failure, match=r"64 MB of memory.*CHARTSIDE_DATA_MEMORY_MB"):
        await engine.fetch("SELECT quantile_disc(n, 0.5) FROM range(50000000) AS r (n)")
    with pytest.raises(Failure, match=r"more than 0\.1 seconds"):
        await engine.fetch(ENDLESS, 0.1)


@pytest.mark.parametrize("delay", [0, 0.2])
async def test_a_cancelled_query_stops(engine, delay):
    running = asyncio.create_task(engine.fetch(ENDLESS, 200))
    await asyncio.sleep(delay)
    running.cancel()
    await asyncio.wait([running], timeout=60)
    assert running.cancelled()
