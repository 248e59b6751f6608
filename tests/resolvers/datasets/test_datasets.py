import asyncio
import json
from pathlib import Path

from support.databases import execute
from support.instances import run_command
from support.trust import calling, told

SAMPLES = Path(__file__).parents[2] / "sources" / "files" / "samples"
DATASET = "id name rowCount preview(first: 100) { columns { name type } rows }"


async def upload(world, name, content, **input):
    return await world.editor.upload(
        "uploadDataset", {"file": (name, content)}, DATASET, dashboardId=world.dashboard, **input
    )


async def test_the_samples_give_their_right_answers(world):
    for name, expected in json.loads((SAMPLES / "expected.json").read_text()).items():
        dataset = await upload(world, name, (SAMPLES / name).read_bytes())
        if "refused" in expected:
            assert (dataset["code"], dataset["field"], "'day'" in dataset["message"]) == (
                "INVALID_INPUT",
                "dateOrder",
                True,
            )
            settled = await upload(world, name, (SAMPLES / name).read_bytes(), dateOrder="DMY")
            assert settled["preview"]["rows"] == [["2026-02-01", 4], ["2026-04-03", 9]]
        else:
            assert {each["name"]: each["type"] for each in dataset["preview"]["columns"]} == expected[
                "columns"
            ]
            assert (dataset["name"], dataset["preview"]["rows"]) == (Path(name).stem, expected["rows"])


async def test_a_preview_or_a_refusal_saves_nothing(world):
    seen = await world.editor.upload(
        "previewFile",
        {"file": ("a.csv", "a;b\n1,5;x\n")},
        "rowCount table { rows }",
        dashboardId=world.dashboard,
    )
    assert (seen["rowCount"], seen["table"]["rows"]) == (1, [[1.5, "x"]])
    assert (await upload(world, "empty.csv", ""))["code"] == "INVALID_INPUT"
    assert (
        await world.editor.refused("uploadDataset", dashboardId=world.dashboard, file="not a file")
        == "INVALID_INPUT"
    )
    assert (
        await world.viewer.upload("uploadDataset", {"file": ("a.csv", "a\n1\n")}, dashboardId=world.dashboard)
    )["code"] == "FORBIDDEN"
    assert len(await world.sql("select from upload")) == 2


async def test_charts_follow_new_contents_or_name_the_missing_column(world):
    async def replace(content):
        await world.editor.upload("replaceDataset", {"file": ("new.csv", content)}, datasetId=world.dataset)
        return await world.viewer.chart(world.chart)

    assert (await replace("revenue,date\n7,2030-05-05\n"))["data"]["rows"] == [["2030-01-01", 7]]
    broken = await replace("date,turnover\n2030-05-05,7\n")
    assert (broken["data"], broken["dataFailure"]["code"]) == (None, "DATA_UNAVAILABLE")
    assert "revenue" in broken["dataFailure"]["message"]
    assert "turnover" not in broken["dataFailure"]["message"]
    assert len(await world.sql("select from upload")) == 3  # one is kept for an undo


async def test_the_command_line_loads_and_replaces_with_a_users_rights(world, tmp_path):
    path = tmp_path / "days.csv"
    path.write_text("day,n\n03/04/2026,1\n")

    def load(user, *options):
        return asyncio.to_thread(
            run_command, "dataset", "load", path, "--user", user, *options, database_url=world.database_url
        )

    refused, loaded = await asyncio.gather(
        load("editor@example.com", "--dashboard", "Sales"),
        load("editor@example.com", "--dashboard", "Sales", "--date-order", "mdy"),
    )
    assert (refused.returncode, "--date-order" in refused.stderr) == (1, True)
    assert "Storing" in loaded.stderr
    assert (await world.viewer.node(loaded.stdout.strip(), "Dataset", DATASET))["preview"]["rows"] == [
        ["2026-03-04", 1]
    ]
    assert "not change" in (await load("viewer@example.com", "--replace", loaded.stdout.strip())).stderr


async def test_a_connected_table_is_charted_in_place(open_world, remote_database):
    async with open_world(connection_hosts=[f"127.0.0.1:{remote_database.port}"]) as world:
        address = {"dashboardId": world.dashboard, "name": "Shop", **remote_database.input}
        assert await world.editor.refused("createConnection", **address) == "FORBIDDEN"
        assert (await world.admin.attempt("createConnection", **{**address, "password": "wrong"}))[
            "code"
        ] == "INVALID_INPUT"
        connection = await world.admin.do(
            "createConnection", "id sslMode relations { schema relation }", **address
        )
        assert connection["relations"] == [{"schema": "public", "relation": "sales"}]
        assert address["password"] not in str(
            await world.sql("select connection::text, encrypted_password from connection")
        )
        dataset = await world.editor.do(
            "addConnectionDataset", connectionId=connection["id"], schema="public", relation="sales"
        )
        spec = {"type": "BAR", "x": "region", "measures": [{"column": "amount", "aggregate": "SUM"}]}
        chart = await world.editor.do(
            "createChart", dashboardId=world.dashboard, datasetId=dataset["id"], name="Live", spec=spec
        )
        assert chart["data"]["rows"] == [["EU", 3.3], ["US", 4]]

        await execute(remote_database.url, "insert into sales values ('2026-02-02', 'EU', 10)")
        await world.editor.ask("monthly, only the EU", activeChartId=chart["id"])
        assert [row[1] for row in (await world.viewer.chart(chart["id"]))["data"]["rows"]] == [3.3, 10]
        assert await world.admin.refused("deleteConnection", id=connection["id"]) == "INVALID_INPUT"

        for settings, words in (
            ({"connection_hosts": []}, "host"),
            ({"secret_key": "k" * 32}, "CHARTSIDE_SECRET_KEY"),
        ):
            elsewhere = world.editor.at(await world.another_instance(**settings))
            assert words in (await elsewhere.chart(chart["id"]))["dataFailure"]["message"]


async def test_a_viewer_learns_nothing_of_a_connections_address(
    open_world, remote_database, provider, model_settings
):
    address = remote_database.input
    async with open_world(connection_hosts=[f"127.0.0.1:{remote_database.port}"]) as world:
        made = await world.admin.do("createConnection", dashboardId=world.dashboard, name="Shop", **address)
        dataset = await world.editor.do(
            "addConnectionDataset", connectionId=made["id"], schema="public", relation="sales"
        )
        spec = {"type": "KPI", "measures": [{"column": "amount", "aggregate": "SUM"}]}
        chart = await world.editor.do(
            "createChart", dashboardId=world.dashboard, datasetId=dataset["id"], name="Live", spec=spec
        )
        fields = "{ host database user }"
        closed = await world.another_instance(connection_hosts=[], **model_settings)
        await execute(remote_database.url, "drop table sales")
        await world.viewer.do("refreshChart", "id", id=chart["id"])

        async def answers(client):
            """Each way to the address. One server finds no table, and the other may not reach the host."""
            yield await client.node(made["id"], "Connection", "host database user")
            yield await client.node(world.dashboard, "Dashboard", f"connections {fields}")
            yield await client.node(dataset["id"], "Dataset", f"connection {fields}")
            yield await client.ask("total amount", teamId=world.team, context=[dataset["id"]])
            for each in (client, client.at(closed)):
                yield await each.chart(chart["id"])
                yield await each.raw(
                    f'{{ node(id: "{dataset["id"]}") {{ ... on Dataset {{ preview {{ rows }} }} }} }}'
                )
                yield (await each.get(f"/files/charts/{chart['id']}.csv"))[1]
            for call in (
                ("read_chart", {"chart_id": chart["id"]}),
                ("read_dataset", {"dataset_id": dataset["id"]}),
            ):
                await calling(provider, client.at(closed), call, teamId=world.team)
                yield told(provider)

        for client, may_know in ((world.editor, True), (world.viewer, False)):
            tells = [
                any(address[name] in str(answer) for name in ("host", "database", "user"))
                async for answer in answers(client)
            ]
            assert tells == [may_know] * 12


async def test_no_host_is_allowed_by_default(world, remote_database):
    refusal = await world.owner.attempt(
        "createConnection", dashboardId=world.dashboard, name="Shop", **remote_database.input
    )
    assert (refusal["code"], refusal["field"]) == ("INVALID_INPUT", "host")


async def test_the_set_up_link_leads_back_to_the_conversation(world):
    turn = await world.editor.ask("connect my database", teamId=world.team)
    (url,) = (part["url"] for part in turn["reply"]["parts"] if "url" in part)
    assert url == f"/connections/new?aiConversationId={turn['conversationId']}&aiTeamId={world.team}"


async def test_a_failure_tells_nothing_of_a_connection_that_is_closed_to_the_viewer(
    open_world, remote_database
):
    async with open_world(connection_hosts=[f"127.0.0.1:{remote_database.port}"]) as world:
        connection = await world.admin.do(
            "createConnection", dashboardId=world.secret_dashboard, name="Shop", **remote_database.input
        )
        await execute(remote_database.url, "alter table sales rename to takeover")
        dataset = await world.admin.do(
            "addConnectionDataset", connectionId=connection["id"], schema="public", relation="takeover"
        )
        spec = {"type": "KPI", "measures": [{"column": "amount", "aggregate": "SUM"}]}
        chart = await world.admin.do(
            "createChart", dashboardId=world.dashboard, datasetId=dataset["id"], name="Live", spec=spec
        )
        assert (await world.viewer.chart(chart["id"]))["data"]["rows"] == [[7.3]]
        await execute(remote_database.url, "drop table takeover")
        await world.viewer.do("refreshChart", "id", id=chart["id"])
        full, bare = [(await each.chart(chart["id"]))["dataFailure"] for each in (world.admin, world.viewer)]
        assert ("takeover" in full["message"], "takeover" in bare["message"]) == (True, False)
        assert bare["code"] == "DATA_UNAVAILABLE"
