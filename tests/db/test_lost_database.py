"""Connections that break or go silent. Deadlines are shortened, and `PATIENCE` only ends a test that hangs."""

import asyncio
import gc
import io

import pytest

from chartside.db import connection, database
from chartside.db.connection import DatabaseUnavailable, connect
from chartside.db.database import CONNECTION_LOST, Database
from chartside.db.migrations import LOCK, known_revisions, migrate, stored_revision
from support.client import eventually, mutation_document
from support.databases import execute, name_of
from support.relay import relay_to

PATIENCE = 30
VIEWER = "{ viewer { teams { id } } }"
LARGE_FILE = "label,amount\n" + f"marker{'x' * 1000},1\n" * 12_000  # more than the sockets hold


@pytest.fixture(autouse=True)
def short_ticks(monkeypatch):
    monkeypatch.setattr(connection, "TICK_SECONDS", 0.1)


@pytest.fixture
async def relayed(open_world):
    async with open_world() as world, relay_to(world.database_url) as relay:
        world.use(await world.another_instance(database_url=relay.url, database_pool_size=2))
        yield world, relay


@pytest.fixture(params=["direct", "pooled"])
async def relay(request, empty_database):
    url = request.getfixturevalue("pooled_database") if request.param == "pooled" else empty_database
    async with relay_to(url) as opened:
        yield opened


@pytest.fixture
async def db(relay):
    opened = Database(relay.url, 3)
    yield opened
    await opened.close()


async def readiness(world):
    return (await world.anonymous.get("/readyz"))[0].status


async def answers(world):
    return "errors" not in await world.editor.raw(VIEWER)


@pytest.mark.parametrize("fault", ["cut", "silence"])
async def test_an_upload_that_loses_the_database_answers_and_frees_its_place(relayed, fault):
    world, relay = relayed

    def upload():
        files = {"file": ("large.csv", io.BytesIO(LARGE_FILE.encode()))}
        return world.editor.upload("uploadDataset", files, "rowCount", dashboardId=world.dashboard)

    async with asyncio.timeout(PATIENCE):
        relay.when_sent(b"PAR1", getattr(relay, fault))
        with pytest.raises(AssertionError, match="UNAVAILABLE"):
            await upload()
        await eventually(lambda: answers(world))
        assert (await world.editor.chart(world.chart))["data"]["rows"]
        assert (await upload())["rowCount"] == 12_000
    assert len(await world.sql("select from dataset where name = 'large'")) == 1
    gc.collect()  # a forgotten future would log an error now


@pytest.mark.parametrize("marker", [b"begin", b"New", b"commit"])
async def test_a_write_answers_whenever_its_connection_goes_silent(relayed, marker):
    world, relay = relayed
    document, input = mutation_document("createDashboard"), {"teamId": world.team, "name": "New"}
    async with asyncio.timeout(PATIENCE):
        while True:  # background work may meet the silence first
            relay.when_sent(marker, relay.silence)
            if "errors" in (body := await world.editor.raw(document, input=input)):
                break
        assert body["errors"][0]["extensions"]["code"] == "UNAVAILABLE"
        await eventually(lambda: answers(world))


async def test_readiness_and_requests_follow_a_database_that_answers_nothing(open_world):
    async with open_world() as world, relay_to(world.database_url) as relay, asyncio.timeout(PATIENCE):
        world.use(await world.another_instance(database_url=f"{relay.url}?connect_timeout=1"))
        notifications = world.server.services.notifications
        await eventually(lambda: notifications.listening)
        relay.swallows_new = True
        relay.silence()
        assert await asyncio.gather(readiness(world), world.editor.error_code(VIEWER)) == [503, "UNAVAILABLE"]
        await eventually(lambda: not notifications.listening)
        relay.swallows_new = False
        await eventually(lambda: notifications.listening)
        await eventually(lambda: answers(world))
        assert await readiness(world) == 200


async def test_a_server_that_became_read_only_is_not_ready_and_is_left(world, cluster_url):
    name = name_of(world.database_url)
    await execute(cluster_url, f"alter database {name} set default_transaction_read_only = on")
    ending = "select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = $1"
    await execute(cluster_url, ending, name)
    assert [await readiness(world) for _ in range(3)] == [503] * 3
    await execute(cluster_url, f"alter database {name} reset default_transaction_read_only")

    async def ready():
        return await readiness(world) == 200

    await eventually(ready)


async def test_a_database_that_is_closed_to_connections_is_unavailable(world, cluster_url):
    name = name_of(world.database_url)
    await execute(cluster_url, f"alter database {name} allow_connections false")
    try:
        with pytest.raises(DatabaseUnavailable, match="not currently accepting"):
            await connect(world.database_url)
    finally:
        await execute(cluster_url, f"alter database {name} allow_connections true")


async def test_one_dead_connection_gets_all_idle_ones_replaced(relay, db):
    await asyncio.gather(*(db.fetch("select pg_sleep(0.05)") for _ in range(3)))
    relay.silence()
    async with asyncio.timeout(PATIENCE):
        with pytest.raises(DatabaseUnavailable):
            await db.fetch("select")
        await asyncio.gather(*(db.fetch("select pg_sleep(0.05)") for _ in range(3)))


@pytest.mark.parametrize("step", ["rollback", "cancel", "cursor", "prepared"])
async def test_no_step_of_a_transaction_outwaits_a_silence(relay, db, step):
    with pytest.raises(DatabaseUnavailable):
        async with asyncio.timeout(PATIENCE), db.transaction() as tx:
            statement, cursor = await tx.prepare("select 1"), await tx.cursor("select 1")
            relay.silence()
            match step:
                case "rollback":
                    raise ValueError
                case "cancel":
                    await tx.execute("select", timeout=0.01)
                case "cursor":
                    await cursor.fetch(1)
                case "prepared":
                    await statement.fetch()
    assert await db.fetch("select")


async def test_a_copy_that_waits_for_room_in_the_socket_ends_with_its_connection(relay, db):
    relay.when_sent(b"marker", relay.silence)
    with pytest.raises(CONNECTION_LOST):
        async with asyncio.timeout(PATIENCE), db.transaction() as tx:
            await tx.execute("create table copied (label text)")
            await tx.copy_records_to_table("copied", records=[("marker" * 200_000,)] * 20)


async def test_closing_does_not_wait_for_a_silent_server(relay):
    opened = await connect(relay.url)
    relay.silence()
    await asyncio.wait_for(opened.close(), PATIENCE)
    assert opened.is_closed()


async def test_long_work_and_pauses_between_statements_are_not_taken_for_silence(db):
    async with db.transaction() as tx:
        await tx.execute("select pg_sleep(1)")
        await asyncio.sleep(0.6)
        assert await tx.fetchval("select 1") == 1


async def test_a_statement_has_a_limit_and_a_migration_has_none(empty_database, monkeypatch):
    monkeypatch.setattr(connection, "MAX_STATEMENT_SECONDS", 0.1)
    holder, waiter = await connect(empty_database), await connect(empty_database)
    await holder.execute(f"select pg_advisory_lock({LOCK})")
    migrating = asyncio.create_task(migrate(empty_database))
    await eventually(lambda: holder.fetch("select from pg_locks where locktype = 'advisory' and not granted"))
    with pytest.raises(DatabaseUnavailable, match="took more than"):
        await waiter.execute("select pg_sleep(20)")
    await holder.close()
    await migrating
    assert await stored_revision(empty_database) == known_revisions()[-1]


async def test_waiting_for_a_place_in_the_pool_ends(empty_database, monkeypatch):
    monkeypatch.setattr(database, "POOL_WAIT_SECONDS", 0.05)
    db = Database(empty_database, 1)
    async with db.transaction():
        with pytest.raises(DatabaseUnavailable, match="busy"):
            await db.fetch("select")
    assert await db.fetch("select")
    await db.close()


async def test_a_local_error_is_not_taken_for_a_lost_database(db):
    for error in (OSError(28, "No space left on device"), TimeoutError(), ConnectionResetError()):
        with pytest.raises(type(error)) as raised:
            async with db.transaction():
                raise error
        assert not isinstance(raised.value, CONNECTION_LOST)


@pytest.mark.parametrize(
    ("arguments", "marker"),
    [
        (("doctor",), b"server_encoding"),
        (("user", "add", "new@example.com", "--team", "Acme"), b"CREATE TABLE"),
        (("user", "add", "new@example.com", "--team", "Acme"), b"new@example.com"),
    ],
)
async def test_a_command_ends_when_its_connection_goes_silent(empty_database, command, arguments, marker):
    async with relay_to(empty_database) as relay, asyncio.timeout(PATIENCE):
        relay.when_sent(marker, relay.silence)
        result = await command(*arguments, database_url=relay.url)
    assert (result.status, "went silent" in result.output) == (1, True)
