"""The product as a newcomer meets it: the real command, its own database and the demo."""

import aiohttp

from support.client import CONVERSATION, Client
from support.instances import run_command, server_process

DEMO = "{ viewer { teams { id dashboards { charts { id } datasets { name rowCount } } } } }"
LINKED = f"""query($team: ID!, $chart: ID) {{
  conversations(teamId: $team, studioChartId: $chart) {{ nodes {{ {CONVERSATION} }} }}
}}"""


async def test_a_sentence_changes_the_demo_chart_and_resumes_after_a_restart(tmp_path):
    home = tmp_path / "a home with spaces"
    async with aiohttp.ClientSession() as session:
        with server_process("--demo", home=home) as server:
            demo = Client(session, server.url, server.token)
            (team,) = (await demo.query(DEMO))["teams"]
            assert team["dashboards"][0]["datasets"] == [{"name": "Seattle weather (NOAA)", "rowCount": 1461}]
            chart_id = team["dashboards"][0]["charts"][0]["id"]
            assert (await demo.chart(chart_id))["data"]["rows"][0] == ["2012-01-01", 1226]
            shop = [await demo.chart(each["id"]) for each in team["dashboards"][2]["charts"]]
            assert [(each["dataFailure"], bool(each["data"]["rows"])) for each in shop] == [(None, True)] * 8

            turn = await demo.ask("make it a line chart, by month", teamId=team["id"], activeChartId=chart_id)

            chart = await demo.chart(chart_id)
            assert (turn["status"], chart["spec"]["type"], chart["version"]) == ("COMPLETED", "LINE", 2)
            assert (len(chart["data"]["rows"]), chart["data"]["rows"][0]) == (48, ["2012-01-01", 173.3])
            added = run_command(
                "user", "add", "New@Example.com", "--team", "Demo", "--role", "admin", home=home
            )
            newcomer = Client(session, server.url, added.stdout.removesuffix("\n"))
            assert (await newcomer.chart(chart_id))["version"] == 2
            server.process.kill()

        with server_process("--demo", home=home) as server:
            demo = Client(session, server.url, server.token)
            (listed,) = (await demo.query(LINKED, team=team["id"], chart=chart_id))["nodes"]
            assert (listed["id"], listed["title"]) == (
                turn["conversationId"],
                "make it a line chart, by month",
            )
            resumed = await demo.do(
                "resumeConversation", conversationId=listed["id"], text="as an area chart"
            )
            await demo.settled(resumed["turn"]["id"])
            spec = (await demo.chart(resumed["activeChartId"]))["spec"]
            assert (spec["type"], spec["timeGrain"]) == ("AREA", "MONTH")

        with server_process(home=home) as server:
            assert await demo.at(server).error_code(DEMO) == "UNAUTHENTICATED"
            assert (await newcomer.at(server).chart(chart_id))["version"] == 3
    assert not (home / "postgres" / "data" / "postmaster.pid").exists()


def test_the_demo_is_refused_beyond_loopback(tmp_path):
    refused = run_command("serve", "--demo", "--host", "0.0.0.0", home=tmp_path)
    assert (refused.returncode, "only on loopback" in refused.stderr) == (1, True)
    assert list(tmp_path.iterdir()) == []
