import asyncio
import csv
import json
import random
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from chartside.cli import move_in as moving
from chartside.cli.move_in import Line, read_threads
from support.instances import run_command

ALL = (
    "query($team: ID!) { conversations(teamId: $team) { nodes { title kind messages { nodes { role "
    "text createdAt } } } } }"
)
HEAD = "user,role,content,created_at\n"
ROWS = """editor@example.com,assistant,"  007, ""quoted""
on two lines ",2026-01-13T10:00:05Z
Editor@Example.com,user,n/a,2026-01-13T10:00:00Z
viewer@example.com,user,1.50,2026-02-01T09:00:00+01:00
"""


async def move_in(world, path, content, *options):
    path.write_text(content)
    return await asyncio.to_thread(
        run_command, "history", "move-in", path, "--team", "Acme", *options, database_url=world.database_url
    )


async def test_each_user_gets_one_conversation_in_order_however_often_it_runs(world, tmp_path):
    path = tmp_path / "thread.csv"
    assert (await move_in(world, path, HEAD + ROWS, "--dry-run")).stdout.startswith(
        "Would add 3 message(s) and 2 conv"
    )
    bad = await move_in(
        world,
        path,
        HEAD + ROWS + "nobody@example.com,user,Hi,2026-01-01\neditor@example.com,system,Hi,soon\n",
    )
    assert (bad.returncode, "nobody@example.com" in bad.stderr, "Row 5: role 'system'" in bad.stderr) == (
        1,
        True,
        True,
    )
    assert await world.sql("select id from conversation") == []
    assert (await move_in(world, path, HEAD + ROWS)).stdout.startswith("Added 3 message(s) and 2 conv")
    grown = await move_in(world, path, HEAD + ROWS + "editor@example.com,user,n/a,2026-01-13T10:00:09Z\n")
    assert grown.stdout.startswith("Added 1 message(s) and 0 conv")
    (moved,) = (await world.editor.query(ALL, team=world.team))["nodes"]
    assert (moved["title"], moved["kind"]) == ("Conversation", "GENERAL")
    assert [
        (each["role"], each["text"], each["createdAt"][17:19]) for each in moved["messages"]["nodes"]
    ] == [
        ("USER", "n/a", "00"),
        ("ASSISTANT", '  007, "quoted"\non two lines ', "05"),
        ("USER", "n/a", "09"),
    ]
    assert (await world.admin.query(ALL, team=world.team))["nodes"] == []


MOMENTS = [datetime(2026, 2, 1, 9, tzinfo=UTC), datetime(2026, 2, 13, 9, tzinfo=UTC)]
RECORDS = [
    {
        "user": "a",
        "role": "user",
        "content": "Dobrý den, příliš žluťoučký kůň",
        "created_at": each.isoformat(),
    }
    for each in MOMENTS
]
WORDS = RECORDS[0]["content"]


@pytest.mark.parametrize(
    "content",
    [
        "".join(json.dumps(each) + "\n\n" for each in RECORDS).encode(),
        json.dumps(
            [
                {**each, "created_at": moment.timestamp()}
                for each, moment in zip(RECORDS, MOMENTS, strict=True)
            ]
        ).encode(),
        f"Chat log;;;\r\n;;;\r\nRole;User;Created At;Content\r\nHuman;A;01/02/2026 "
        f"09:00;{WORDS}\r\n\r\nUSER;a;13/02/2026 09:00;{WORDS}\r\n".encode("utf-8-sig"),
        f"user\trole\tcontent\tcreatedAt\na\tuser\t{WORDS}\t1.2.2026 9:00\na\tuser\t{WORDS}\t13.2.2026 9:00\n".encode(
            "utf-16"
        ),
    ],
)
def test_the_table_may_be_saved_in_many_ways(tmp_path, content):
    (tmp_path / "log").write_bytes(content)
    threads = read_threads(tmp_path / "log", None, None, UTC)
    assert (threads.by_user, threads.problems) == ({"a": [Line(each, "USER", WORDS) for each in MOMENTS]}, [])


@pytest.mark.parametrize("content", ["", "\n", "[]", "[\n]\n", HEAD])
def test_empty_input_is_nothing_to_do(tmp_path, content):
    (tmp_path / "log").write_text(content)
    threads = read_threads(tmp_path / "log", None, None, UTC)
    assert (threads.by_user, threads.problems) == ({}, [])


def test_a_date_with_two_readings_is_a_bad_row(tmp_path):
    (tmp_path / "log").write_text(HEAD + "a,user,Hi,03/04/2026 10:00\n")
    (problem,) = read_threads(tmp_path / "log", None, None, UTC).problems
    assert all(each in problem for each in ("2026-03-04", "2026-04-03", "--date-order"))


def test_nothing_of_a_message_is_taken_for_layout(tmp_path):
    rows = "content,user,role,created_at\n  indented,a,user,2026-01-01\ntotal revenue,a,user,2026-01-02\n"
    (tmp_path / "log").write_text(rows)
    lines = read_threads(tmp_path / "log", None, None, UTC).by_user["a"]
    assert [line.text for line in lines] == ["  indented", "total revenue"]


@pytest.mark.parametrize("moment", ["9999999999", "1970-01-01T00:00:00+01:00"])
def test_a_time_that_an_import_would_refuse_is_a_bad_row(tmp_path, moment):
    (tmp_path / "log").write_text(f"{HEAD}a,user,Hi,{moment}\n")
    assert len(read_threads(tmp_path / "log", None, None, UTC).problems) == 1


async def test_a_second_run_adds_nothing_after_an_edit_or_at_a_change_of_clocks(world, tmp_path):
    (tmp_path / "log").write_text(
        HEAD
        + "editor@example.com,user,One,2025-10-26 02:30\n"
        + "editor@example.com,user,Two,2025-10-27 09:00\n"
        + "viewer@example.com,user,Mine,2025-10-27 09:00\n"
    )
    db, threads = (
        world.server.services.db,
        read_threads(tmp_path / "log", None, None, ZoneInfo("Europe/Prague")),
    )

    async def run():
        destination = await moving.find_destination(db, "Acme")
        return await moving.move_in(db, threads, destination, "Old", False, lambda *_: None)

    assert (await run(), await run()) == ((2, 3, 0), (0, 0, 3))
    ((second,),) = await world.sql("select id from message where text = 'Two'")
    await world.editor.settled(
        (await world.editor.do("editMessage", messageId=second, text="2"))["turn"]["id"]
    )
    assert await run() == (0, 0, 3)

    file = {"file": ("history.json", await world.viewer.download("/files/history.json"))}
    taken_over = await world.editor.upload("importHistory", file, "importedCount", teamId=world.team)
    assert taken_over["importedCount"] == 1, "another person's thread is not the importer's own"


def test_any_text_comes_through_a_csv_writer_unchanged(tmp_path):
    chance = random.Random(1)
    bits = [
        "a",
        "; ",
        ",",
        '"',
        "\n",
        "|",
        "\t",
        " ",
        "'",
        "\\",
        "Total",
        "1",
        "é",
        "#",
        "\r\n",
        "```",
        "x;y;z",
    ]
    for _ in range(400):
        texts = ["".join(chance.choices(bits, k=chance.randint(1, 9))) for _ in range(chance.randint(1, 6))]
        texts, columns = [each for each in texts if each.strip()], list(moving.COLUMNS)
        chance.shuffle(columns)
        with (tmp_path / "log").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, columns, delimiter=chance.choice(",;\t"))
            writer.writeheader()
            writer.writerows({**RECORDS[0], "content": each} for each in texts)
        assert [line.text for line in read_threads(tmp_path / "log", None, None, UTC).by_user["a"]] == texts
