"""Client libraries that others wrote, against a running server."""

import asyncio
import io
import json
import shutil
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import gql
import pytest
from gql.transport.aiohttp import AIOHTTPTransport
from gql.transport.aiohttp_websockets import AIOHTTPWebsocketsTransport
from gql.transport.exceptions import TransportConnectionFailed, TransportQueryError
from graphql import parse, print_ast

from chartside.core.ids import Kind, new_id
from support.programs import output_of, started
from support.providers.provider import Gate, Reply

HERE = Path(__file__).parent
BEFORE, AFTER = "Před 📈\u2028\r\n--graphql\r\n\r\n", "data: after\n\nthe cut"
CSV = "město,počet\nPlzeň,3\n"
EXPECTED = {
    "pages": [["0", "1"], ["2", "3"], ["4"]],
    "failure": {"code": "INVALID_INPUT", "field": "text"},
    "queryError": "INVALID_INPUT",
    "documentError": "GRAPHQL_VALIDATION_FAILED",
    "streamError": "NOT_FOUND",
    "reply": {"text": BEFORE + AFTER, "status": "COMPLETED"},
}
UPLOADED = {"name": "Žluté", "rows": [["Plzeň", 3]]}


class Line:
    """A way to the server that can be cut while the model is halfway through its reply."""

    def __init__(self, server_url):
        self._port, self._writers, self.halfway = urlsplit(server_url).port, [], Gate()

    async def carry(self, reader, writer):
        server_reader, server_writer = await asyncio.open_connection("127.0.0.1", self._port)
        self._writers += [writer, server_writer]
        await asyncio.gather(self._copy(reader, server_writer), self._copy(server_reader, writer))

    async def _copy(self, reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    def cut(self):
        for writer in self._writers:
            writer.transport.abort()
        self.halfway.open()


@pytest.fixture
async def line(model_world, provider):
    for title in "01234":
        await model_world.editor.do("createConversation", teamId=model_world.team, title=title)
    line = Line(model_world.server.url)
    provider.script(Reply(BEFORE, line.halfway, AFTER))
    async with await asyncio.start_server(line.carry, "127.0.0.1", 0) as server:
        line.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/graphql"
        yield line
        line.cut()


async def test_every_audit_of_graphql_http_passes(world):
    printed = await output_of("node", "audit.js", f"{world.server.url}/graphql", world.editor.token, cwd=HERE)
    results = json.loads(printed)
    assert len(results) >= 61
    assert [each for each in results if each["status"] != "ok"] == []


@pytest.mark.parametrize(
    ("name", "uploads"),
    [
        ("apollo", False),
        ("apollo-persisted", False),
        ("apollo-upload-and-socket", True),
        ("urql", True),
        ("urql-persisted", True),
        ("graphql-ws", False),
        ("graphql-sse", False),
    ],
)
async def test_a_javascript_client(model_world, line, name, uploads):
    task = {
        "name": name,
        "url": line.url,
        "token": model_world.editor.token,
        "teamId": model_world.team,
        "dashboardId": model_world.dashboard,
        "missingTurnId": new_id(Kind.TURN),
        "csv": uploads and CSV,
    }
    async with started("node", "drive.js", json.dumps(task), cwd=HERE) as node:
        assert json.loads(await node.stdout.readline()) == BEFORE
        line.cut()
        seen = json.loads((await node.stdout.read()).splitlines()[-1])
    assert seen == EXPECTED | ({"upload": UPLOADED} if uploads else {})


async def test_gql(model_world, line):
    world, headers = model_world, model_world.editor.headers
    definitions = parse((HERE / "operations.graphql").read_text()).definitions
    documents = {each.name.value: print_ast(each) for each in definitions}
    reply, cursors = {"text": ""}, [None]

    def request(name, **variables):
        return gql.GraphQLRequest(documents[name], variable_values=variables)

    async def code_of(operation):
        with pytest.raises(TransportQueryError) as raised:
            await operation
        return raised.value.errors[0]["extensions"]["code"]

    async def follow(turn_id):
        transport = AIOHTTPWebsocketsTransport(line.url.replace("http", "ws"), init_payload=headers)
        async with gql.Client(transport=transport) as socket:
            async for result in socket.subscribe(request("Events", turnId=turn_id, after=cursors[-1])):
                event = result["turnEvents"]
                cursors.append(event["cursor"])
                reply.update(
                    text=reply["text"] + event.get("text", ""), status=event.get("turn", {}).get("status")
                )
                if reply["text"] == BEFORE:
                    line.cut()

    transport = AIOHTTPTransport(f"{world.server.url}/graphql", headers=headers)
    async with gql.Client(transport=transport, fetch_schema_from_transport=True) as session:

        async def send(text):
            return (await session.execute(request("Send", input={"teamId": world.team, "text": text})))[
                "sendMessage"
            ]

        pages, info = [], {"hasNextPage": True, "endCursor": None}
        while info["hasNextPage"]:
            result = await session.execute(
                request("Page", teamId=world.team, first=2, after=info["endCursor"])
            )
            pages.append([edge["node"]["title"] for edge in result["conversations"]["edges"]])
            info = result["conversations"]["pageInfo"]
        assert (pages, await send(" ")) == (EXPECTED["pages"], EXPECTED["failure"])
        assert await code_of(session.execute(request("Page", teamId=world.team, first=0))) == "INVALID_INPUT"
        assert await code_of(follow(new_id(Kind.TURN))) == "NOT_FOUND"

        turn_id = (await send("Hello"))["turn"]["id"]
        with pytest.raises(TransportConnectionFailed):
            await follow(turn_id)
        await follow(turn_id)
        assert reply == EXPECTED["reply"]

        file = gql.FileVar(io.BytesIO(CSV.encode()), filename="Žluté.csv")
        upload = request("Upload", input={"dashboardId": world.dashboard, "file": file})
        dataset = (await session.execute(upload, upload_files=True))["uploadDataset"]
        assert {"name": dataset["name"], **dataset["preview"]} == UPLOADED


async def test_a_file_name_is_decoded_only_where_all_of_it_was_encoded(world):
    names = {
        "Q1%20sales": "Q1 sales",
        "up 5%20": "up 5%20",
        "100%": "100%",
        "%FF": "%FF",
        "a%00b": "a\ufffdb",
    }
    for sent, expected in names.items():
        file = {"file": (f"{sent}.csv", CSV)}
        dataset = await world.editor.upload("uploadDataset", file, "name", dashboardId=world.dashboard)
        assert dataset["name"] == expected


async def test_the_relay_compiler_takes_the_schema_with_paginated_fragments(tmp_path):
    shutil.copytree(HERE / "relay", tmp_path / "src")
    shutil.copy(HERE.parents[1] / "schema.graphql", tmp_path)
    config = {"src": "src", "schema": "schema.graphql", "language": "typescript"}
    (tmp_path / "relay.config.json").write_text(json.dumps(config))
    await output_of(HERE / "node_modules" / ".bin" / "relay-compiler", "--noWatchman", cwd=tmp_path)
    generated = tmp_path / "src" / "__generated__"
    assert "node(id: $id)" in (generated / "chatOlderMessagesQuery.graphql.ts").read_text()
    assert '"direction": "forward"' in (generated / "chat_conversations.graphql.ts").read_text()
