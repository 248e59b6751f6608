"""Times every query, mutation and subscription, over HTTP and a WebSocket, on small and large inputs."""

import asyncio
import random
import re
import statistics
import time
from collections import defaultdict
from collections.abc import Awaitable
from datetime import date, timedelta
from typing import Any

from harness import Bench, median_seconds

from chartside.db.access import Role
from chartside.db.database import Database
from chartside.db.migrations import migrate
from chartside.resolvers.accounts.invitations import create_reset_path
from support.client import CHART, CONVERSATION, Client
from support.core_schema import schema
from support.instances import run_command
from support.invoice_files import Sample, factur_x_xml
from support.providers.provider import Call, Gate, Reply, ScriptedProvider
from support.sources.remote_database import remote_cluster
from support.world import REVENUE_SPEC, add_user

SIZES = {"small": (100, 20), "large": (100_000, 2000)}  # rows of data, and messages in the conversation
ROUNDS = 3
PASSWORD = "a long enough password"


class Timed(Client):  # type: ignore[misc]
    """Records how long each root field takes. With a socket, it sends there whatever can go there."""

    socket: Any = None
    times: dict[str, list[float]]

    async def timed(self, name: str, work: Awaitable[Any], over_socket: bool = False) -> Any:
        started = time.perf_counter()
        result = await work
        if over_socket == bool(self.socket):
            self.times[name].append(time.perf_counter() - started)
        return result

    async def raw(self, query: str, /, **variables: object) -> Any:
        name = re.findall(r"{\s*(\w+)", query)[0]
        if self.socket is None or name in (
            "signIn",
            "signOut",
            "startSession",
            "acceptInvitation",
            "resetPassword",
        ):
            return await self.timed(name, super().raw(query, **variables))
        return await self.timed(name, self._over_socket({"query": query, "variables": variables}), True)

    async def _over_socket(self, payload: object) -> Any:
        await self.socket.send_json({"type": "subscribe", "id": "1", "payload": payload})
        result = await self.socket.receive_json()
        assert result["type"] == "next", result
        await self.socket.receive_json()
        return result["payload"]

    async def upload(self, name: str, *arguments: Any, **input: Any) -> Any:
        result = await self.timed(name, super().upload(name, *arguments, **input))
        assert result["__typename"] != "Failure", result
        return result


def _csv(rows: int) -> str:
    chance = random.Random(rows)
    lines = (
        f"{date(2020, 1, 1) + timedelta(chance.randrange(2000))},{chance.choice('ABCDE')},{chance.random() * 999:.2f}"
        for _ in range(rows)
    )
    return "date,region,revenue\n" + "\n".join(lines)


async def _data(me: Timed, team: str, rows: int, address: dict[str, Any]) -> tuple[str, str]:
    dashboard = (await me.do("createDashboard", teamId=team, name="Sales"))["id"]
    await me.do("renameDashboard", dashboardId=dashboard, name="Revenue")
    file = {"file": ("sales.csv", _csv(rows))}
    await me.upload("previewFile", file, dashboardId=dashboard)
    dataset = (await me.upload("uploadDataset", file, dashboardId=dashboard))["id"]
    await me.upload("replaceDataset", file, datasetId=dataset)
    await me.do("renameDataset", datasetId=dataset, name="Sales")
    await me.query(f'{{ dataset(id: "{dataset}") {{ preview {{ rows }} }} }}')
    chart = (
        await me.do(
            "createChart", "id", dashboardId=dashboard, datasetId=dataset, name="Revenue", spec=REVENUE_SPEC
        )
    )["id"]
    await me.do(
        "updateChart", "id", chartId=chart, expectedVersion=1, spec={**REVENUE_SPEC, "timeGrain": "MONTH"}
    )
    await me.do("undoChartChange", "id", chartId=chart, expectedVersion=2)
    await me.do("restoreChartVersion", "id", chartId=chart, expectedVersion=3, version=2)
    await me.chart(chart, f"{CHART} vegaLite versions {{ nodes {{ changes {{ after }} }} }}")
    await me.query(f'{{ dashboard(id: "{dashboard}") {{ charts {{ vegaLite }} datasets {{ name }} }} }}')
    connection = (await me.do("createConnection", dashboardId=dashboard, **address))["id"]
    await me.do("updateConnection", connectionId=connection, **address)
    await me.do(
        "deleteDataset",
        id=(await me.do("addConnectionDataset", connectionId=connection, schema="public", relation="t"))[
            "id"
        ],
    )
    await me.do("deleteConnection", id=connection)
    return dashboard, chart


async def _turns(me: Timed, provider: Any, conversation: str) -> None:
    async def ended(turn: dict[str, Any]) -> Any:
        return (
            await me.timed(
                "turnEvents", me.events(turn["id"], transport="ws" if me.socket else "sse"), bool(me.socket)
            )
        )[-1]

    async def ask(call: Any) -> Any:
        provider.script(Reply(call))
        return await me.ask("Go on", conversationId=conversation)

    provider.script(Reply("So", Gate()))
    held = (await me.do("resumeConversation", conversationId=conversation, text="Wait"))["turn"]["id"]
    while not provider.open_streams:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    await me.do("cancelTurn", id=held)
    await ended(await me.do("retryTurn", id=held))
    question = Call("ask_questions", {"questions": [{"text": "Why?", "kind": "FREE_TEXT"}]})
    await ended(
        await me.do(
            "answerQuestions", requestId=(await ask(question))["openRequest"]["id"], answers=[{"text": "So"}]
        )
    )
    await ended(
        await me.do(
            "reviewPlan",
            requestId=(await ask(Call("propose_plan", {"plan": "Do"})))["openRequest"]["id"],
            approve=True,
        )
    )
    await me.do("cancelInputRequest", id=(await ask(question))["openRequest"]["id"])
    proposed = await ask(
        Call("create_chart", {"name": "Rows", "spec": {"type": "KPI", "measures": [{"aggregate": "COUNT"}]}})
    )
    await me.do("decideAction", actionId=proposed["reply"]["parts"][1]["action"]["id"], approve=True)
    await me.do("rateMessage", messageId=proposed["reply"]["id"], rating="UP")
    await me.do(
        "deleteConversation", id=(await me.do("forkConversation", messageId=proposed["reply"]["id"]))["id"]
    )
    await ended(await me.do("regenerateMessage", messageId=proposed["reply"]["id"]))
    await ended(
        (await me.do("editMessage", messageId=(await me.messages(conversation))[-2]["id"], text="Again"))[
            "turn"
        ]
    )


async def _conversations(me: Timed, provider: Any, team: str, chart: str, messages: int) -> None:
    conversation = (await me.do("createConversation", teamId=team))["id"]
    batch = [
        {"role": ("USER", "ASSISTANT")[n % 2], "text": f"Revenue grew by {n} in the north. " * 8}
        for n in range(20)
    ]
    for _ in range(messages // 20):
        await me.do("appendMessages", conversationId=conversation, messages=batch)
    await me.ask("Look", conversationId=conversation, context=[chart])
    await me.do("assignConversationToChart", conversationId=conversation, chartId=chart)
    async with me.subscribe(
        "subscription { conversationChanged { conversationId } }", "ws" if me.socket else "sse"
    ) as changes:
        await asyncio.sleep(0.05)
        await me.do("renameConversation", conversationId=conversation, title="Revenue")
        await me.timed("conversationChanged", anext(changes), bool(me.socket))
    await me.do("updateConversation", conversationId=conversation, pinned=True)
    await me.query(
        f'{{ conversations(teamId: "{team}") {{ nodes {{ {CONVERSATION} latestTurn {{ status }} }} }} }}'
    )
    await _turns(me, provider, conversation)
    files = {
        f"files.{n}": (f"{n}.xml", factur_x_xml(Sample(number=str(n))))
        for n in range(max(2, messages // 100))
    }
    first, second, *_ = (
        await me.upload("extractInvoices", files, "drafts { id }", conversationId=conversation)
    )["drafts"]
    await me.do("updateInvoiceDraft", draftId=first["id"], fields={"supplier": "Example"})
    invoice = (await me.do("saveInvoice", "invoice { id }", draftId=first["id"]))["invoice"]["id"]
    await me.do("updateInvoice", invoiceId=invoice, fields={"number": "7"})
    await me.do("deleteInvoice", id=invoice)
    await me.do("discardInvoiceDraft", id=second["id"])
    async with me.session.get(
        me.url + await me.query("{ historyExportPath }"), headers=me.headers
    ) as response:
        history = await me.timed("GET history.json", response.read())
    await me.do("deleteHistory")
    await me.upload("importHistory", {"file": ("history.json", history)}, teamId=team)
    await me.do("deleteHistory")


async def _people(me: Timed, url: str, team: str, dashboard: str) -> None:
    for query in (
        "{ viewer { teams { members { email } usage { calls } dashboards { name } } } }",
        "{ assistant { model } }",
    ):
        await me.query(query)
    await me.do("updateTeam", teamId=team, timeZone="Europe/Prague")
    await me.do("setAiSettings", teamId=team, monthlyBudgetUsd="1000")
    await me.do("setRetention", teamId=team, days=365)
    await me.do(
        "revokeApiToken", id=(await me.do("createApiToken", "token { id }", name="CI"))["token"]["id"]
    )
    invitation = {"teamId": team, "email": "guest@example.com", "role": "EDITOR"}
    await me.do(
        "revokeInvitation",
        id=(await me.do("inviteMember", "invitation { id }", **invitation))["invitation"]["id"],
    )
    secret = (await me.do("inviteMember", "secret", **invitation))["secret"]
    await me.query(f'{{ invitation(secret: "{secret}") {{ teamName }} }}')
    guest = (await me.do("acceptInvitation", secret=secret, password=PASSWORD))["id"]
    await me.do("signIn", email=invitation["email"], password=PASSWORD)
    db = Database(url, 1)
    async with db.transaction() as tx:
        reset = await create_reset_path(tx, invitation["email"])
    await db.close()
    await me.do("resetPassword", secret=reset.partition("#")[2], password=PASSWORD)
    await me.do("changePassword", currentPassword=PASSWORD, newPassword=PASSWORD)
    await me.do("setDashboardAccess", dashboardId=dashboard, userId=guest, granted=True)
    await me.do("updateMember", teamId=team, userId=guest, role="VIEWER")
    await me.do("removeMember", teamId=team, userId=guest)
    await me.do("startSession")
    await me.do("signOut")


async def wide(bench: Bench) -> None:
    url = await bench.database()
    await migrate(url)
    token, _, team = await add_user(url, "owner@example.com", "Bench", Role.OWNER)
    columns: dict[str, dict[str, list[float]]] = {}
    with remote_cluster(bench.folder / "remote") as remote, ScriptedProvider() as provider:
        shop = await remote.database("create table t (a int)")
        address = {
            "name": "Shop",
            **{name: getattr(shop, name) for name in ("host", "port", "database", "user", "password")},
        }
        model = {"model": "openai:scripted", "model_base_url": provider.base_url(), "model_price": "1,1"}
        with bench.chartside(url, connection_hosts=shop.host, **model) as server:
            me = Timed(bench.session, server.url, token)
            async with bench.session.ws_connect(
                f"{server.url}/graphql",
                protocols=["graphql-transport-ws"],
                headers=me.headers,
                max_msg_size=0,
            ) as socket:
                await socket.send_json({"type": "connection_init"})
                await socket.receive_json()
                for size, (rows, messages) in SIZES.items():
                    for _ in range(ROUNDS):
                        for transport, me.socket in (("HTTP", None), ("WebSocket", socket)):
                            me.times = columns.setdefault(f"{transport}, {size}", defaultdict(list))
                            dashboard, chart = await _data(me, team, rows, address)
                            await _conversations(me, provider, team, chart, messages)
                            await _people(me, url, team, dashboard)
                            await me.do("deleteChart", id=chart)
                            await me.do("deleteDashboard", id=dashboard)
    _report(columns)
    for arguments in (["--help"], ["user", "add", "owner@example.com", "--team", "Bench"]):
        seconds = await median_seconds(
            lambda each=arguments: asyncio.to_thread(run_command, *each, database_url=url), 5
        )
        print(f"chartside {' '.join(arguments[:2])}: {1000 * seconds:.0f} ms")


def _report(columns: dict[str, dict[str, list[float]]]) -> None:
    slowest = columns["HTTP, large"]
    roots = {
        name
        for root in (schema.query_type, schema.mutation_type, schema.subscription_type)
        if root
        for name in root.fields
    }
    assert roots <= set(slowest), f"not timed: {roots - set(slowest)}"
    print(f"{'Median milliseconds':<28}" + "".join(f"{name:>18}" for name in columns))
    for name in sorted(slowest, key=lambda name: -statistics.median(slowest[name])):
        cells = (
            f"{1000 * statistics.median(times[name]):.1f}" if times.get(name) else "-"
            for times in columns.values()
        )
        print(f"{name:<28}" + "".join(f"{cell:>18}" for cell in cells))
