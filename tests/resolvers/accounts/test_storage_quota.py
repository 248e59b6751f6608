"""A team's storage is counted on every route, and limited."""

import asyncio
import io
import random

import duckdb
import pytest
from alembic import command as alembic
from openpyxl import Workbook

from chartside.db.migrations import migrate, run_alembic
from chartside.db.quota import add_up_changes
from support.client import eventually
from support.histories import exported
from support.invoice_files import Sample, factur_x_xml

LONG = [{"role": "USER", "text": "word " * 10_000}]


def noise(rows):
    rng = random.Random(rows)
    return io.BytesIO(b"name\n" + b"".join(b"x%x\n" % rng.getrandbits(512) for _ in range(rows)))


async def used(world):
    team = await world.viewer.node(world.team, "Team", "storage { usedBytes }")
    return int(team["storage"]["usedBytes"])


async def settled_use(world):
    """Once the profiles of uploads, which are made in the background, are counted."""

    async def profiled():
        return not await world.sql("select from upload where profile is null")

    await eventually(profiled)
    return await used(world)


async def leave_room(world, byte_count):
    limit = await settled_use(world) + byte_count
    await world.sql(
        "insert into team_storage (team_id, limit_bytes) values ($1, $2)"
        " on conflict (team_id) do update set limit_bytes = $2",
        world.team,
        limit,
    )
    await add_up_changes(world.server.services.db)
    return limit


async def upload(world, content, name="a.csv"):
    return await world.editor.upload("uploadDataset", {"file": (name, content)}, dashboardId=world.dashboard)


async def extract(world, conversation):
    files = {"files.0": ("a.xml", factur_x_xml(Sample()))}
    return await world.editor.upload("extractInvoices", files, "drafts { id }", conversationId=conversation)


async def test_deleting_frees_exactly_what_was_counted(world):
    editor, before = world.editor, await settled_use(world)
    dashboard = (await editor.do("createDashboard", teamId=world.team, name="New"))["id"]
    await editor.upload("uploadDataset", {"file": ("a.csv", noise(3000))}, dashboardId=dashboard)
    ((chunks,),) = await world.sql("select sum(length(content)) from upload_chunk")
    assert await settled_use(world) >= chunks > 100_000
    turn = await editor.ask("hello", teamId=world.team)
    await editor.settled((await editor.do("regenerateMessage", messageId=turn["reply"]["id"]))["id"])
    await editor.do("appendMessages", conversationId=turn["conversationId"], messages=LONG)
    for save in (True, False):
        (draft,) = (await extract(world, turn["conversationId"]))["drafts"]
        if save:
            await editor.do("saveInvoice", draftId=draft["id"], dashboardId=dashboard)
    counted = await used(world)
    await add_up_changes(world.server.services.db)
    assert await used(world) == counted > before + 200_000

    await editor.do("deleteConversation", id=turn["conversationId"])
    await world.owner.do("deleteDashboard", id=dashboard)
    assert await used(world) == before


async def test_a_full_team_adds_nothing_but_reads_exports_and_deletes(world):
    editor = world.editor
    turn = await editor.ask("hello", teamId=world.team)
    conversation, reply = turn["conversationId"], turn["reply"]["id"]
    await editor.do("appendMessages", conversationId=conversation, messages=LONG)
    before, history = await editor.messages(conversation), await exported(editor)
    limit = await leave_room(world, -1000)

    spec = {"type": "KPI", "measures": [{"aggregate": "COUNT"}]}
    refusals = [
        await upload(world, noise(10)),
        await extract(world, conversation),
        await world.viewer.upload("importHistory", {"file": ("h.json", history)}, teamId=world.team),
        await editor.attempt("forkConversation", messageId=reply),
        await world.viewer.attempt("sendMessage", teamId=world.team, text="hello"),
        await world.viewer.attempt("createConversation", teamId=world.team),
        await editor.attempt("appendMessages", conversationId=conversation, messages=LONG),
        await editor.attempt("regenerateMessage", messageId=reply),
        await editor.attempt("editMessage", messageId=before[0]["id"], text="hi"),
        await editor.attempt("createDashboard", teamId=world.team, name="New"),
        await editor.attempt("updateChart", chartId=world.chart, expectedVersion=1, name="New"),
        await editor.attempt(
            "createChart", dashboardId=world.dashboard, datasetId=world.dataset, name="New", spec=spec
        ),
    ]
    assert [each.get("code") for each in refusals] == ["STORAGE_FULL"] * len(refusals)
    assert (await used(world), await editor.messages(conversation)) == (limit + 1000, before)
    assert await exported(editor) == history
    assert (await world.stranger.ask("hello", teamId=world.other_team))["status"] == "COMPLETED"

    await editor.do("deleteConversation", id=conversation)
    assert (await editor.ask("hello", teamId=world.team))["status"] == "COMPLETED"


async def test_a_replacement_counts_only_the_difference(world):
    dataset = (await upload(world, noise(3000)))["id"]

    async def replace(rows):
        file = {"file": ("a.csv", noise(rows))}
        return await world.editor.upload("replaceDataset", file, "rowCount", datasetId=dataset)

    await leave_room(world, 50_000)
    assert (await upload(world, noise(3100)))["code"] == "STORAGE_FULL"
    assert (await replace(3100))["rowCount"] == 3100
    await leave_room(world, -100_000)
    assert (await replace(9000))["code"] == "STORAGE_FULL"
    assert await world.editor.node(dataset, "Dataset", "rowCount") == {"rowCount": 3100}
    assert (await replace(3000))["rowCount"] == 3000


async def test_writers_on_two_instances_cannot_pass_the_limit_together(world):
    clients = [world.editor, world.viewer.at(await world.another_instance())] * 6
    ids = [(await each.do("createConversation", teamId=world.team))["id"] for each in clients]
    limit = await leave_room(world, 350_000)
    results = await asyncio.gather(
        *(
            client.attempt("appendMessages", conversationId=each, messages=LONG)
            for client, each in zip(clients, ids, strict=True)
        )
    )
    assert [each["__typename"] for each in results].count("Conversation") == 3
    assert await used(world) <= limit


async def test_the_operator_sets_the_default_and_a_teams_own_limit(open_world, command):
    async with open_world(team_storage_mb=1) as world:
        conversation = (await world.editor.do("createConversation", teamId=world.team))["id"]
        append = {"conversationId": conversation, "messages": LONG * 20}
        refusal = await world.editor.attempt("appendMessages", **append)
        assert "kB of its 1 MB of storage, and this needs 1.93 MB more" in refusal["message"]

        said = await command("team", "storage", "Acme", "--limit-mb", 3, database_url=world.database_url)
        assert said.output.endswith("kB of 3 MB.\n")
        await world.editor.do("appendMessages", **append)
        await command("team", "storage", "Acme", "--default", database_url=world.database_url)
        team = await world.viewer.node(world.team, "Team", "storage { limitBytes }")
        assert team["storage"]["limitBytes"] == 1 << 20
        assert len(await world.editor.messages(conversation)) == 20


async def test_the_upgrade_counts_what_is_there(world):
    await world.editor.ask("delete this chart", activeChartId=world.chart)
    before = await settled_use(world)
    await world._stack.aclose()
    await run_alembic(world.database_url, lambda config: alembic.downgrade(config, "0011"))
    await migrate(world.database_url)
    world.use(await world.another_instance())
    assert await used(world) == before


def write_parquet(path):
    duckdb.sql(f"copy (select repeat('ab', 500) as note, 7 as n from range(500000)) to '{path}'")


def write_workbook(path):
    book = Workbook()
    for row in [["note", "n"], *[["ab" * 5000, 7]] * 3000]:
        book.active.append(row)
    book.save(path)


@pytest.mark.parametrize(("name", "write"), [("a.parquet", write_parquet), ("a.xlsx", write_workbook)])
async def test_a_highly_compressible_file_stays_small(world, tmp_path, name, write):
    write(tmp_path / name)
    before = await settled_use(world)
    assert (await upload(world, (tmp_path / name).read_bytes(), name))["__typename"] == "Dataset"
    print(name, (tmp_path / name).stat().st_size, await settled_use(world) - before)
    assert await settled_use(world) - before < 100_000
