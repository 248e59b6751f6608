"""Sends what schemathesis makes up to every query and mutation: no 500, no internal fault, no hang.

    python benchmarks/fuzz_schema.py [--seconds 180] [--seed 1] [--only REGEX]

Most ids, and many other values, are swapped for real ones, so that requests get past the first checks.
It brings its own server and databases, all on loopback, and exits with 1 if it finds a fault.
"""

import argparse
import asyncio
import itertools
import json
import random
import re
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import aiohttp
import graphql
import hypothesis
import schemathesis
from hypothesis import strategies as st
from schemathesis.graphql import nodes

from chartside.db.access import Role
from chartside.db.cluster import LocalCluster
from chartside.server.graphql.sdl import sdl

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.client import Client
from support.databases import create_database
from support.instances import server_process
from support.invoice_files import Sample, factur_x_xml
from support.sources.remote_database import remote_cluster
from support.world import REVENUE_SPEC, SALES, add_user

SCHEMA = graphql.build_schema(sdl())
CASES_AT_A_TIME = 15
HANG_SECONDS = 20
PASSWORD = "a long enough password"
COLUMNS = SALES.partition("\n")[0].split(",")
PLAUSIBLE = {
    **dict.fromkeys(("x", "series", "column"), COLUMNS),
    **{name: [PASSWORD] for name in ("password", "currentPassword", "newPassword")},
    "values": ["EU", "100", "2025-01-10", "3", "MONTH"],
    "colors": ["#336699"],
    "currency": ["EUR"],
    "encoding": ["utf-8", "cp1250", "utf-16"],
    "timeZone": ["Europe/Prague"],
    "schema": ["public"],
    "relation": ["orders"],
    "text": ["make it a line chart", "undo", "delete this chart", "show the cost", "total revenue by region"],
    "choices": ["cost_usd"],
}
DRAWABLE = graphql.parse_value('{type: BAR, x: "date", measures: [{column: "revenue", aggregate: SUM}]}')
FILES = {"extractInvoices": factur_x_xml(Sample())}
# An id's prefix, by a word in the name of its argument or, for a plain `id`, of its field. The first match counts.
PREFIXES = {
    "draft": "draft", "invoice": "inv", "invitation": "invite", "token": "token", "team": "team", "user": "user",
    "dashboard": "dash", "dataset": "data", "connection": "conn", "chart": "chart", "conversation": "conv",
    "message": "msg", "turn": "turn", "action": "act", "request": "ask",
}  # fmt: skip


class Team:
    """An owner with one of everything. `known` holds the ids and cursors that the server has shown them."""

    def __init__(self, owner, remote_address):
        self.owner, self.remote = owner, remote_address
        self.known = defaultdict(list, PLAUSIBLE | {"email": [owner.email, f"new-{owner.email}"]})
        self.files = dict(FILES)

    def learn(self, result):
        for id, prefix in set(re.findall(r"\b(([a-z]+)_[0-9a-f]{28})\b", json.dumps(result))):
            if id not in self.known[prefix]:
                self.known[prefix].append(id)
        return result

    async def furnish(self, team_id, member_id):
        async def do(name, selection=None, /, **input):
            return self.learn(await self.owner.do(name, selection, **input))

        async def upload(name, files, selection=None, /, **input):
            return self.learn(await self.owner.upload(name, files, selection, **input))

        self.learn([team_id, member_id, self.owner.id])
        on_dashboard = {"dashboardId": (await do("createDashboard", teamId=team_id, name="Sales"))["id"]}
        dataset = await upload("uploadDataset", {"file": ("sales.csv", SALES)}, **on_dashboard)
        chart = await do(
            "createChart", "id", datasetId=dataset["id"], name="A", spec=REVENUE_SPEC, **on_dashboard
        )
        for text in ("show the cost", "make it an area chart", "delete this chart"):
            self.learn(await self.owner.ask(text, activeChartId=chart["id"]))
        chat = self.learn(await self.owner.ask("hello", teamId=team_id, context=[chart["id"]]))[
            "conversationId"
        ]
        invoices = {
            f"files.{place}": ("a.xml", factur_x_xml(Sample(number=str(place)))) for place in range(3)
        }
        drafts = (await upload("extractInvoices", invoices, "drafts { id }", conversationId=chat))["drafts"]
        await do("saveInvoice", "invoice { id }", draftId=drafts[0]["id"], **on_dashboard)
        await do("createConnection", name="Orders", **self.remote, **on_dashboard)
        await do("changePassword", newPassword=PASSWORD)
        await do("createApiToken", "token { id }", name="Spare")
        invited = await do(
            "inviteMember",
            "secret invitation { id }",
            teamId=team_id,
            email=self.known["email"][1],
            role="VIEWER",
        )
        page = await self.owner.conversation(chat, "messages { edges { cursor node { id } } }")
        cursors = [edge["cursor"] for edge in self.learn(page)["messages"]["edges"]]
        self.known.update(secret=[invited["secret"]], after=cursors, before=cursors)
        async with self.owner.session.get(
            f"{self.owner.url}/files/history.json", headers=self.owner.headers
        ) as export:
            self.files["importHistory"] = await export.read()


class Grounder(graphql.Visitor):
    """Swaps real values into a document, each with the chance `share`. `uploads` counts its file variables."""

    def __init__(self, team, chance, types):
        super().__init__()
        self.team, self.chance, self.types = team, chance, types
        self.share, self.uploads = chance.choice([0.5, 0.9, 1, 1]), 0

    def leave_argument(self, node, *_):
        value = self.value(
            node.name.value, node.value, graphql.get_named_type(self.types.get_input_type()).name
        )
        return graphql.REMOVE if value is None else type(node)(name=node.name, value=value)

    leave_object_field = leave_argument

    def value(self, name, node, type_name):
        chance, known, remote = self.chance, self.team.known, self.team.remote
        if name in ("host", "port"):  # always: no made-up address is ever tried
            return graphql.parse_value(json.dumps(remote[name]))
        if isinstance(node, graphql.ListValueNode):
            return graphql.ListValueNode(
                values=tuple(self.value(name, each, type_name) for each in node.values[:12])
            )
        if isinstance(node, graphql.NullValueNode) or chance.random() >= self.share:
            return node
        if name in ("last", "before", "after") and chance.random() < 0.8:
            return None
        if name == "spec" and chance.random() < 0.8:  # a whole made-up one is hardly ever drawable
            changes = chance.sample(node.fields, min(3, len(node.fields)))
            fields = {each.name.value: each for each in (*DRAWABLE.fields, *changes)}
            return graphql.ObjectValueNode(fields=tuple(fields.values()))
        if type_name == "Upload":
            self.uploads += 1
            return graphql.parse_value(f"$file{self.uploads}")
        if type_name == "Int":
            return nodes.Int(chance.choice([1, 1, 2, 2, 3]))
        choices = known.get(name)
        if type_name == "ID":
            named = (self.field_name if name == "id" else name).lower()
            fitting = [prefix for word, prefix in PREFIXES.items() if word in named]
            choices = known[fitting[0] if fitting else chance.choice(list(PREFIXES.values()))]
        elif name in remote and self.field_name.endswith("Connection"):
            return graphql.parse_value(remote[name] if name == "sslMode" else json.dumps(remote[name]))
        elif name == "text" and chance.random() < 0.5:
            return node
        return nodes.String(chance.choice(choices)) if choices else node

    def enter_field(self, node, *_):
        self.field_name = node.name.value


def made_up(operation, seed):
    documents = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=CASES_AT_A_TIME,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(operation.as_strategy())
    def collect(case):
        documents.append(case.body)

    collect()
    return documents


def request_for(team, name, document, chance):
    """The grounded document, and its request's body."""
    types = graphql.TypeInfo(SCHEMA)
    grounder = Grounder(team, chance, types)
    query = graphql.print_ast(
        graphql.visit(graphql.parse(document), graphql.TypeInfoVisitor(types, grounder))
    )
    if not grounder.uploads:
        return query, {"json": {"query": query}}
    files = [f"file{number + 1}" for number in range(grounder.uploads)]
    query = query.replace("mutation", f"mutation({' '.join(f'${each}: Upload!' for each in files)})", 1)
    form = aiohttp.FormData()
    form.add_field("operations", json.dumps({"query": query, "variables": dict.fromkeys(files)}))
    form.add_field("map", json.dumps({each: [f"variables.{each}"] for each in files}))
    for each in files:
        content = bytearray(team.files.get(name, SALES.encode()))
        for _ in range(chance.choice([0, 0, 1, 10])):
            content[chance.randrange(len(content))] = chance.randrange(256)
        form.add_field(each, bytes(content), filename=chance.choice(["a.csv", "ž 1.xml", "x" * 300]))
    return query, {"data": form}


async def outcome_of(team, body):
    """One of "ok", "null", a refusal's code, and a line that starts with FAULT."""
    owner = team.owner
    try:
        async with (
            asyncio.timeout(HANG_SECONDS),
            owner.session.post(f"{owner.url}/graphql", headers=owner.headers, **body) as response,
        ):
            text = await response.text()
    except (TimeoutError, aiohttp.ClientError) as error:
        return f"FAULT {error!r}"
    if response.status >= 500 or '"code":"INTERNAL_SERVER_ERROR"' in text:
        return f"FAULT {response.status} {text[:500]}"
    result = json.loads(text)
    if "errors" in result:
        return result["errors"][0]["extensions"]["code"]
    (value,) = team.learn(result)["data"].values()
    return "null" if value is None else value.get("code", "ok") if isinstance(value, dict) else "ok"


def with_failure_code(query):
    """Every mutation's result is a union with Failure. Its code tells how far the request got."""
    return (
        re.sub(r"\}\s*\}\s*$", "... on Failure { code } } }", query)
        if query.startswith("mutation")
        else query
    )


async def fuzz(arguments, database_url, server_url, remote):
    decimals = st.decimals().map(str) | st.decimals(0, 1000, places=2).map(str)
    schemathesis.graphql.scalar("Decimal", decimals.map(nodes.String))
    schemathesis.graphql.scalar("Upload", st.text().map(nodes.String))
    operations = [each.ok() for each in schemathesis.graphql.from_file(sdl()).get_all_operations()]
    operations = [each for each in operations if re.search(arguments.only, each.label)]
    chance, outcomes, numbers = random.Random(arguments.seed), defaultdict(Counter), itertools.count()
    deadline, team, faults = time.monotonic() + arguments.seconds, None, 0

    async def new_team():
        name = f"team{next(numbers)}"
        token, user_id, team_id = await add_user(database_url, f"{name}@example.com", name, Role.OWNER)
        _, member_id, _ = await add_user(database_url, f"editor-{name}@example.com", name, Role.EDITOR)
        made = Team(Client(session, server_url, token, user_id, f"{name}@example.com"), remote)
        await made.furnish(team_id, member_id)
        return made

    async with aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as session:
        for operation in itertools.takewhile(
            lambda _: time.monotonic() < deadline, itertools.cycle(operations)
        ):
            name, team = operation.definition.field_name, team or await new_team()
            for document in made_up(operation, chance.getrandbits(32)):
                query, body = request_for(team, name, with_failure_code(document), chance)
                outcome = await outcome_of(team, body)
                if outcome.startswith("FAULT"):
                    faults += 1
                    print(f"{outcome}\n{query[:3000]!a}\n", flush=True)
                outcomes[operation.label][outcome.split()[0]] += 1
            if operation.label.startswith("Mutation"):
                team = None  # it may have deleted or used up what the next one needs
    for label, counts in outcomes.items():
        print(f"{label:40} {', '.join(f'{code} {count}' for code, count in counts.most_common())}")
    total = sum(outcomes.values(), Counter())
    print(
        f"{total.total()} requests to {len(outcomes)} of {len(operations)} fields; {total['ok']} succeeded, "
        f"at {sum('ok' in each for each in outcomes.values())} fields; {faults} faults"
    )
    return faults


async def main(arguments, home):
    with (
        LocalCluster(home / "own", {"fsync": "off"}) as cluster_url,
        remote_cluster(home / "remote") as other,
    ):
        url = await create_database(cluster_url)
        address = await other.database("CREATE TABLE orders AS SELECT 1 AS amount")
        remote = {name: getattr(address, name) for name in ("host", "port", "database", "user", "password")}
        allowed = f"{address.host}:{address.port}"
        settings = {"home": home, "database_url": url, "connection_hosts": allowed, "rate_limit": "off"}
        with (home / "log").open("w") as log, server_process(stderr=log, **settings) as server:
            faults = await fuzz(arguments, url, server.url, remote | {"sslMode": "DISABLE"})
    # A turn's fault comes after its request was answered, so only the log has it.
    logged = (home / "log").read_text()
    print(logged or "The server logged nothing.")
    return faults or logged


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=180)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="fields whose names match, such as Mutation.*Chart")
    with tempfile.TemporaryDirectory(prefix="chartside-fuzz-") as folder:
        sys.exit(1 if asyncio.run(main(parser.parse_args(), Path(folder))) else 0)
