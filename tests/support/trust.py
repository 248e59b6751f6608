"""Short ways to script a turn, and to speak HTTP and WebSockets as a browser would."""

import json
from contextlib import asynccontextmanager
from types import SimpleNamespace

from support.client import Client, mutation_document
from support.providers.provider import Call, Reply
from support.world import SALARY_SPEC

SECRET = "77001"  # a salary, on the dashboard that is granted to nobody
PASSWORD = "correct horse battery"
VIEWER = "{ viewer { email } }"
SALARIES = {**SALARY_SPEC, "type": "TABLE"}


async def calling(provider, client, *calls, then="Done.", **input):
    """A turn in which the model makes these calls, each a (name, arguments), and then says `then`, if it can."""
    provider.script(Reply(*(Call(*call) for call in calls)), *([Reply(then)] if then else []))
    return await client.ask("Please.", **input)


def parts(turn, type_name):
    return [part for part in turn["reply"]["parts"] if part["__typename"] == type_name]


def action_of(turn):
    (part,) = parts(turn, "ActionPart")
    return part["action"]


def told(provider):
    """The results of the last round of calls, as the model got them."""
    return [result.text for result in provider.requests[-1].messages[-1].results]


def holds(value, text):
    return text in json.dumps(value, ensure_ascii=False)


async def post(server, session, query, headers=None, **variables):
    async with session.post(
        f"{server.url}/graphql", json={"query": query, "variables": variables}, headers=headers
    ) as response:
        body = await response.json()
    (value, *_) = (body.get("data") or {"": None}).values()
    refusal = body["errors"][0]["extensions"] if "errors" in body else value
    return SimpleNamespace(
        status=response.status,
        headers=response.headers,
        body=body,
        value=value,
        code=refusal.get("code") if isinstance(refusal, dict) else None,
    )


class Browser(Client):
    """Holds a session cookie, and no token."""

    def __init__(self, world):
        super().__init__(world.session, world.server.url)
        self.cookie = None

    @property
    def headers(self):
        return {"cookie": self.cookie} if self.cookie else {}

    async def submit(self, name, headers=None, /, **input):
        variables = {"input": input} if input else {}
        sent = {**self.headers, **(headers or {})}
        answer = await post(self, self.session, mutation_document(name), sent, **variables)
        if "set-cookie" in answer.headers:
            self.cookie = answer.headers["set-cookie"].partition(";")[0]
        return answer


async def signed_in(world, user):
    """Gives a user with no password one, and signs in with it."""
    await user.do("changePassword", newPassword=PASSWORD)
    browser = Browser(world)
    assert (await browser.submit("signIn", email=user.email, password=PASSWORD)).code is None
    return browser


@asynccontextmanager
async def websocket(client, payload=None, headers=None):
    """Yields the socket, and the server's answer to `connection_init`."""
    async with client.session.ws_connect(
        f"{client.url}/graphql", protocols=["graphql-transport-ws"], headers=headers
    ) as socket:
        await socket.send_json({"type": "connection_init", "payload": payload})
        yield socket, await socket.receive()


async def operate(socket, query, **variables):
    """One operation's result on an open socket."""
    await socket.send_json(
        {"type": "subscribe", "id": "1", "payload": {"query": query, "variables": variables}}
    )
    message = await socket.receive_json()
    if message["type"] == "error":
        return {"errors": message["payload"]}
    assert (await socket.receive_json())["type"] == "complete"
    return message["payload"]
