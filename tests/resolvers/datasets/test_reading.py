"""Notes and options, from the upload to the chart."""

import asyncio
from pathlib import Path

from support.instances import run_command

SAMPLES = Path(__file__).parents[2] / "sources" / "files" / "samples" / "misread"
NOTES = "notes { code message values }"
ODD = "k,amount,secret\na,1,1\nb,2,4\nc,4,9\nd,9,hush\ne,about 7,3\n"


async def upload(world, content, selection=f"id {NOTES} preview {{ rows }}", name="uploadDataset", **input):
    input = input if "datasetId" in input else input | {"dashboardId": world.dashboard}
    return await world.editor.upload(name, {"file": ("table.csv", content)}, selection, **input)


async def chart(world, dataset, column, **spec):
    return await world.editor.do(
        "createChart",
        f"id vegaLite dataFailure {{ message }} data {{ rows {NOTES} }}",
        dashboardId=world.dashboard,
        datasetId=dataset["id"],
        name="Sum",
        spec={"type": "BAR", "x": "k", "measures": [{"column": column, "aggregate": "SUM"}]} | spec,
    )


async def test_notes_are_previewed_kept_and_replaced(world):
    content = (SAMPLES / "subtotals.csv").read_bytes()
    seen = await upload(world, content, f"{NOTES} lastRows {{ rows }}", "previewFile")
    assert [(note["code"], note["values"]["rows"]) for note in seen["notes"]] == [("total_rows", [4, 7, 8])]
    assert seen["lastRows"]["rows"][-1] == ["US", "B", 400]
    dataset = await upload(world, content)
    assert (await world.editor.node(dataset["id"], "Dataset", NOTES))["notes"] == seen["notes"]
    again = await upload(world, content, name="replaceDataset", datasetId=dataset["id"], keepRows=[4, 7, 8])
    assert (again["notes"], len(again["preview"]["rows"])) == ([], 7)


async def test_options_are_obeyed_and_kept(world):
    dataset = await upload(
        world,
        "a,b,c\nzip,2025,2026\n11000,5,6\n60200,7,8\n",
        headerRow=2,
        skipRows=[4],
        columnTypes=[{"column": "zip", "type": "TEXT"}],
        unpivot={"columns": ["2025", "2026"], "namesTo": "year", "valuesTo": "sales"},
    )
    assert dataset["preview"]["rows"] == [["11000", 2025, 5], ["11000", 2026, 6]]
    kept = "select read_options ->> 'header_row' from dataset where id = $1"
    assert (await world.sql(kept, dataset["id"]))[0][0] == "2"
    assert (await upload(world, ODD, headerRow=-1))["field"] == "headerRow"
    assert (await upload(world, ODD, keepRows=[2], skipRows=[2]))["field"] == "skipRows"


async def test_a_chart_says_what_it_lacks_and_no_more(world):
    dataset = await upload(world, ODD)
    drawn = await chart(world, dataset, "amount")
    (note,) = drawn["data"]["notes"]
    assert (note["code"], note["values"]) == ("values_left_out", {"column": "amount", "count": 1})
    assert note["message"] in drawn["vegaLite"]["title"]["subtitle"]
    assert not any(word in str(drawn) for word in ("secret", "hush", "about 7"))
    assert (await chart(world, dataset, None, measures=[{"aggregate": "COUNT"}]))["data"]["notes"] == []


async def test_currencies_are_never_added(world):
    dataset = await upload(world, (SAMPLES / "currency-column.csv").read_bytes())
    mixed = await chart(world, dataset, "amount", x="category")
    assert 'differ in "currency"' in mixed["dataFailure"]["message"]
    split = await chart(world, dataset, "amount", x="currency")
    assert split["data"]["rows"] == [["EUR", 220], ["JPY", 3000]]
    turn = await world.editor.ask("what is the total amount?", teamId=world.team, context=[dataset["id"]])
    assert "220 EUR" in turn["reply"]["text"] and "3,000 JPY" in turn["reply"]["text"]


async def test_an_answer_and_its_frozen_table_say_what_they_lack(world):
    dataset = await upload(world, ODD)
    turn = await world.editor.ask("what is the total amount?", teamId=world.team, context=[dataset["id"]])
    assert "is 16. This leaves out 1 value" in turn["reply"]["text"]
    await upload(world, "k,amount\na,1\n", name="replaceDataset", datasetId=dataset["id"])
    reply = await world.editor.node(
        turn["reply"]["id"], "Message", "parts { ... on ToolPart { table { notes { code } } } }"
    )
    assert {"table": {"notes": [{"code": "values_left_out"}]}} in reply["parts"]


async def test_the_command_line_takes_the_options_and_prints_the_notes(world, tmp_path):
    path = tmp_path / "wide.csv"
    path.write_text("Report \x1b[2J\nzip,2025,2026\n11000,5,6\n")
    options = "--header-row 2 --column-type zip=text --unpivot 2025 --unpivot 2026 --dashboard Sales"
    command = ("dataset", "load", path, "--user", "editor@example.com", *options.split())
    loaded = await asyncio.to_thread(run_command, *command, database_url=world.database_url)
    assert "Note: Skipped above the table: row 1, starting with 'Report  [2J'." in loaded.stderr
    dataset = await world.editor.node(loaded.stdout.strip(), "Dataset", "preview { rows }")
    assert dataset["preview"]["rows"] == [["11000", 2025, 5], ["11000", 2026, 6]]
