"""A GraphQL client for tests, over real HTTP and WebSockets."""

import asyncio
import json
from contextlib import asynccontextmanager

import aiohttp
from graphql import get_named_type

from support.core_schema import schema

FAILURE = "... on Failure { code message field currentVersion runningTurn { id } }"
CONVERSATION = """
    id title titleSource messageCount createdAt updatedAt studioChartId readOnly
    chartDestination {
      __typename
      ... on AvailableChartDestination { chartId dashboardId chartName }
      ... on UnavailableChartDestination { message }
    }"""
ACTION = (
    "id kind status summary redacted chartId changes { field before after } preview { name data { rows } }"
)
REQUEST = "id status redacted plan questions { text kind options answer { choices text skipped } }"
PART = f"""
    __typename key
    ... on TextPart {{ text }}
    ... on ToolPart {{ name toolStatus: status summary table {{ rows }} }}
    ... on ChartChangePart {{ chartId version changes {{ field before after }} }}
    ... on ChartPreviewPart {{ preview {{ name data {{ rows }} vegaLite }} }}
    ... on ActionPart {{ action {{ {ACTION} }} }}
    ... on InputRequestPart {{ request {{ {REQUEST} }} }}
    ... on SetupLinkPart {{ url }}"""
MESSAGE = f"id role text redacted eventCursor turnStatus parts {{ {PART} }}"
TURN = f"id status failure {{ code message }} reply {{ {MESSAGE} }} openRequest {{ {REQUEST} }}"
CHART = """
    id name version dashboardId viewerCanEdit
    spec { type x timeGrain series limit measures { column aggregate } filters { column operator values } }
    data { columns { name type } rows truncated } dataFailure { code message }"""
TURN_EVENTS = f"""
    subscription($turnId: ID!, $after: String) {{
      turnEvents(turnId: $turnId, after: $after) {{
        __typename cursor
        ... on TextDelta {{ messageId text }}
        ... on ToolProgress {{ part {{ {PART} }} }}
        ... on PartAdded {{ part {{ {PART} }} }}
        ... on ChartChanged {{ chartId version }}
        ... on TurnEnded {{ turn {{ id status failure {{ code }} }} }}
      }}
    }}"""
_SELECTIONS = {
    "Conversation": CONVERSATION,
    "MessageSent": f"conversation {{ {CONVERSATION} }} userMessage {{ id text }} turn {{ id status }}",
    "ConversationResumed": f"conversation {{ {CONVERSATION} }} activeChartId turn {{ id status }}",
    "Turn": "id status",
    "PendingAction": ACTION,
    "Chart": CHART,
    "Deleted": "deletedId",
}


async def eventually(check, seconds=15):
    """Returns the first truthy result of an async or plain callable."""
    async with asyncio.timeout(seconds):
        while True:
            result = check()
            if result := await result if asyncio.iscoroutine(result) else result:
                return result
            await asyncio.sleep(0.01)


def mutation_document(name, selection=None):
    """`name` with a variable for each argument, selecting a usual set of fields from its success."""
    field = schema.mutation_type.fields[name]
    (success,) = (each for each in get_named_type(field.type).types if each.name != "Failure")
    selection = (
        selection or _SELECTIONS.get(success.name) or ("id" if "id" in success.fields else "__typename")
    )
    declared = ", ".join(f"${each}: {argument.type}" for each, argument in field.args.items())
    passed = ", ".join(f"{each}: ${each}" for each in field.args)
    head, call = (f"({declared})", f"({passed})") if field.args else ("", "")
    return f"mutation{head} {{ {name}{call} {{ __typename ... on {success.name} {{ {selection} }} {FAILURE} }} }}"


class Client:
    def __init__(self, session, url, token=None, user_id=None, email=None):
        self.session, self.url, self.token, self.id, self.email = session, url, token, user_id, email

    def at(self, instance):
        """The same user, on another instance."""
        return Client(self.session, instance.url, self.token, self.id, self.email)

    @property
    def headers(self):
        return {"authorization": f"Bearer {self.token}"} if self.token else {}

    async def raw(self, query, /, **variables):
        """The whole response body, errors included."""
        body = {"query": query, "variables": variables}
        async with self.session.post(f"{self.url}/graphql", json=body, headers=self.headers) as response:
            assert response.status != 500
            return await response.json()

    async def query(self, query, /, **variables):
        """The value of the one root field. There must be no errors."""
        body = await self.raw(query, **variables)
        assert "errors" not in body, body["errors"]
        (value,) = body["data"].values()
        return value

    async def error_code(self, query, /, **variables):
        return (await self.raw(query, **variables))["errors"][0]["extensions"]["code"]

    async def attempt(self, name, selection=None, /, **input):
        """A mutation's result, success or Failure. Keywords are its input's fields, or its `id`."""
        takes_input = "input" in schema.mutation_type.fields[name].args
        return await self.query(
            mutation_document(name, selection), **({"input": input} if takes_input else input)
        )

    async def do(self, name, selection=None, /, **input):
        result = await self.attempt(name, selection, **input)
        assert result["__typename"] != "Failure", result
        return result

    async def refused(self, name, /, **input):
        """The code of a mutation that must fail."""
        result = await self.attempt(name, **input)
        assert result["__typename"] == "Failure", result
        return result["code"]

    async def upload(self, name, files, selection=None, /, **input):
        """A mutation's result; `files` maps places in its input ("file", "files.0") to (name, content)."""
        form = aiohttp.FormData(quote_fields=False)
        for place in files:
            field, _, index = place.partition(".")
            input[field] = [*input.get(field, []), None] if index else None
        operations = {"query": mutation_document(name, selection), "variables": {"input": input}}
        form.add_field("operations", json.dumps(operations))
        form.add_field("map", json.dumps({place: [f"variables.input.{place}"] for place in files}))
        for place, (filename, content) in files.items():
            form.add_field(
                place, content.encode() if isinstance(content, str) else content, filename=filename
            )
        async with self.session.post(f"{self.url}/graphql", data=form, headers=self.headers) as response:
            body = await response.json()
        assert "errors" not in body, body["errors"]
        return body["data"][name]

    async def get(self, path):
        """The response, and its body."""
        async with self.session.get(self.url + path, headers=self.headers) as response:
            return response, await response.read()

    async def download(self, path):
        """A file's bytes, or the status of a refusal."""
        response, content = await self.get(path)
        return content if response.status == 200 else response.status

    async def node(self, id, type_name, selection):
        return await self.query(
            f"query($id: ID!) {{ node(id: $id) {{ ... on {type_name} {{ {selection} }} }} }}", id=id
        )

    async def conversation(self, id, selection=CONVERSATION):
        return await self.query(f"query($id: ID!) {{ conversation(id: $id) {{ {selection} }} }}", id=id)

    async def messages(self, conversation_id):
        found = await self.conversation(conversation_id, f"messages(last: 100) {{ nodes {{ {MESSAGE} }} }}")
        return found["messages"]["nodes"]

    async def chart(self, id, selection=CHART):
        return await self.query(f"query($id: ID!) {{ chart(id: $id) {{ {selection} }} }}", id=id)

    async def turn(self, id):
        return await self.node(id, "Turn", TURN)

    async def settled(self, turn_id, seconds=30):
        """The turn, once it no longer runs."""

        async def check():
            turn = await self.turn(turn_id)
            return turn if turn["status"] != "RUNNING" else None

        return await eventually(check, seconds)

    async def ask(self, text, **input):
        """Sends, and waits for the turn. The result has `conversationId` beside the turn's fields."""
        sent = await self.do("sendMessage", text=text, **input)
        return {**await self.settled(sent["turn"]["id"]), "conversationId": sent["conversation"]["id"]}

    async def answer(self, turn, *answers):
        """Answers a waiting turn's questions, and waits for the turn again."""
        continued = await self.do("answerQuestions", requestId=turn["openRequest"]["id"], answers=answers)
        return await self.settled(continued["id"])

    async def events(self, turn_id, after=None, transport="ws"):
        async with self.subscribe(TURN_EVENTS, transport, turnId=turn_id, after=after) as results:
            return [result["data"]["turnEvents"] async for result in results]

    @asynccontextmanager
    async def subscribe(self, query, transport="ws", /, **variables):
        """Yields an iterator of results. One that ends the subscription with errors is {"errors": [...]}."""
        body, url = {"query": query, "variables": variables}, f"{self.url}/graphql"
        if transport == "ws":
            async with self.session.ws_connect(url, protocols=["graphql-transport-ws"]) as socket:
                await socket.send_json({"type": "connection_init", "payload": self.headers})
                assert (await socket.receive_json())["type"] == "connection_ack"
                await socket.send_json({"type": "subscribe", "id": "1", "payload": body})
                yield _socket_results(socket)
        else:
            accept, read = _HTTP_STREAMS[transport]
            async with self.session.post(
                url, json=body, headers={**self.headers, "accept": accept}
            ) as response:
                assert response.status == 200, await response.text()
                yield read(response)


async def _socket_results(socket):
    async for frame in socket:
        message = frame.json()
        if message["type"] == "next":
            yield message["payload"]
        elif message["type"] == "error":
            yield {"errors": message["payload"]}
        if message["type"] in ("error", "complete"):
            return


async def _event_stream_results(response):
    async for line in response.content:
        if line.startswith(b"data: {"):
            yield json.loads(line[6:])


async def _multipart_results(response):
    async for line in response.content:
        if line.startswith(b"{") and (part := json.loads(line)):
            yield part["payload"] or {"errors": part["errors"]}


_HTTP_STREAMS = {
    "sse": ("text/event-stream", _event_stream_results),
    "multipart": ('multipart/mixed;subscriptionSpec="1.0", application/json', _multipart_results),
}
TRANSPORTS = ["ws", *_HTTP_STREAMS]
