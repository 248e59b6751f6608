"""Passwords, cookies, one-time links and API tokens, and other sites' attempts to borrow them."""

import asyncio
import json
from collections import Counter

import aiohttp
import asyncpg
import pytest

from support.client import Client, eventually, mutation_document
from support.instances import run_command
from support.trust import PASSWORD, VIEWER, Browser, operate, post, signed_in, websocket

NEW_PASSWORD = "caf\u00e9 au lait, please"
EVIL, HOST_APP = "https://evil.example.com", "https://app.example.com"


async def is_signed_in(client):
    return "errors" not in await client.raw(VIEWER)


async def reset_secret(world, user):
    made = await asyncio.to_thread(
        run_command,
        "user",
        "reset-link",
        user.email,
        database_url=world.database_url,
        home=world.settings["home"],
    )
    return made.stdout.strip().partition("#")[2]


async def test_a_password_opens_a_session_in_an_http_only_cookie(world):
    await world.editor.do("changePassword", newPassword=PASSWORD)
    browser = Browser(world)
    refusals = [
        (await browser.submit("signIn", email=email, password="not the password")).value
        for email in ("editor@example.com", "viewer@example.com", "nobody@example.com")
    ]
    assert refusals == [refusals[0]] * 3 and (refusals[0]["code"], browser.cookie) == ("INVALID_INPUT", None)

    behind_tls = {
        "origin": HOST_APP,
        "sec-fetch-site": "same-origin",
        "authorization": "Basic cHJveHk6cHJveHk=",
    }
    answer = await browser.submit("signIn", behind_tls, email=" Editor@Example.com", password=PASSWORD)

    assert {"HttpOnly", "SameSite=Lax", "Secure"} <= set(answer.headers["set-cookie"].split("; "))
    assert await browser.query(VIEWER) == {"email": "editor@example.com"}
    stored = str(await world.sql("select account::text from account union all select token::text from token"))
    assert ("$argon2id$" in stored, PASSWORD in stored, browser.cookie.partition("=")[2] in stored) == (
        True,
        False,
        False,
    )
    cookie = browser.cookie
    assert "Max-Age=0" in (await browser.submit("signOut")).headers["set-cookie"]
    browser.cookie = cookie
    assert not await is_signed_in(browser)


async def test_changing_a_password_takes_the_old_one_and_ends_other_sessions(world):
    first, second = await signed_in(world, world.editor), Browser(world)
    await second.submit("signIn", email=world.editor.email, password=PASSWORD)
    assert await first.refused("changePassword", newPassword=NEW_PASSWORD) == "INVALID_INPUT"
    assert (
        await first.refused("changePassword", currentPassword=PASSWORD, newPassword="short")
        == "INVALID_INPUT"
    )
    await first.do("changePassword", currentPassword=PASSWORD, newPassword=NEW_PASSWORD)
    assert [await is_signed_in(each) for each in (first, second)] == [True, False]
    respelled = NEW_PASSWORD.replace("\u00e9", "e\u0301")
    assert (await second.submit("signIn", email=world.editor.email, password=respelled)).code is None


@pytest.mark.parametrize("how", ["change", "reset"])
async def test_a_new_password_ends_the_sessions_that_a_token_started(world, how):
    first, second, third = Browser(world), Browser(world), Browser(world)
    for browser in (first, second):
        await browser.submit("startSession", world.editor.headers)
    await third.submit("startSession", {"authorization": f"Bearer {first.cookie.partition('=')[2]}"})
    assert [await is_signed_in(each) for each in (first, second, third)] == [True] * 3

    if how == "change":
        await third.do("changePassword", newPassword=PASSWORD)
    else:
        await third.submit("resetPassword", secret=await reset_secret(world, world.editor), password=PASSWORD)

    assert [await is_signed_in(each) for each in (first, second, third)] == [False, False, True]
    assert await is_signed_in(world.editor) == (how == "change")


async def test_a_session_does_not_outlast_the_token_that_started_it(world):
    made = await world.editor.do("createApiToken", "secret token { id }", name="Brief", expiresInDays=1)
    browser = Browser(world)
    await browser.submit("startSession", {"authorization": f"Bearer {made['secret']}"})
    await browser.submit("startSession")
    assert len(await world.sql("select distinct expires_at from token where expires_at is not null")) == 1
    await world.editor.do("revokeApiToken", id=made["token"]["id"])
    assert not await is_signed_in(browser)


async def test_wrong_passwords_are_throttled_across_instances(world):
    await world.editor.do("changePassword", newPassword=PASSWORD)
    servers, document = [world.server, await world.another_instance()], mutation_document("signIn")

    def attempt(server, password, email=world.editor.email):
        return post(server, world.session, document, input={"email": email, "password": password})

    answers = await asyncio.gather(*(attempt(server, "wrong") for server in servers * 7))
    assert Counter(each.code for each in answers) == {"INVALID_INPUT": 10, "RATE_LIMITED": 4}
    right = await attempt(world.server, PASSWORD)
    assert (right.status, right.headers["retry-after"]) == (429, "900")
    assert (await attempt(world.server, "wrong", world.owner.email)).code == "INVALID_INPUT"
    await world.sql("update sign_in_attempt set created_at = created_at - interval '16 minutes'")
    assert (await attempt(world.server, PASSWORD)).code is None


async def test_a_reset_link_works_once_and_revokes_everything(world):
    old, browser = await signed_in(world, world.editor), Browser(world)
    secret = await reset_secret(world, world.editor)
    assert (await browser.submit("acceptInvitation", secret=secret, password=PASSWORD)).code == "NOT_FOUND"
    assert (await browser.submit("resetPassword", secret=secret, password="short")).code == "INVALID_INPUT"
    answers = await asyncio.gather(
        *(browser.submit("resetPassword", secret=secret, password=NEW_PASSWORD) for _ in range(2))
    )
    assert {each.code for each in answers} == {None, "NOT_FOUND"}
    assert [await is_signed_in(each) for each in (browser, old, world.editor)] == [True, False, False]


async def test_no_credential_slips_past_a_reset_in_progress(world):
    old = await signed_in(world, world.editor)
    resetting = await asyncpg.connect(world.database_url)
    async with resetting.transaction():
        await resetting.execute("update account set password_hash = 'new' where id = $1", world.editor.id)
        await resetting.execute("delete from token where user_id = $1", world.editor.id)
        racing = asyncio.gather(
            Browser(world).submit("signIn", email=world.editor.email, password=PASSWORD),
            old.submit("createApiToken", name="Foothold"),
        )

        async def both_wait():
            waiting = (
                "select from pg_stat_activity where wait_event_type = 'Lock' and datname = current_database()"
            )
            return racing.done() or len(await world.sql(waiting)) == 2

        await eventually(both_wait)
    await resetting.close()
    assert [each.code for each in await racing] == ["INVALID_INPUT", "UNAUTHENTICATED"]
    assert await world.sql("select from token where user_id = $1", world.editor.id) == []


async def test_api_tokens_are_listed_revoked_and_expire(world):
    made = [
        await world.viewer.do("createApiToken", "secret token { id }", name=name, expiresInDays=1)
        for name in "AB"
    ]
    first, second = (Client(world.session, world.server.url, each["secret"]) for each in made)
    listed = await first.query("{ viewer { apiTokens { name } } }")
    assert [each["name"] for each in listed["apiTokens"]] == ["Test", "A", "B"]
    assert await world.owner.refused("revokeApiToken", id=made[0]["token"]["id"]) == "NOT_FOUND"
    browser = Browser(world)
    await browser.submit("startSession", first.headers)
    assert await is_signed_in(browser)

    await second.do("revokeApiToken", id=made[0]["token"]["id"])
    await world.sql("update token set expires_at = now() where name = 'B'")

    assert [await is_signed_in(each) for each in (first, browser, second, world.viewer)] == [
        False,
        False,
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("headers", "allowed"),
    [
        ({"origin": EVIL}, False),
        ({"origin": "null"}, False),
        ({"origin": f"{HOST_APP}.evil.example.com", "sec-fetch-site": "cross-site"}, False),
        ({"origin": "http://127.0.0.1:1", "sec-fetch-site": "same-site"}, False),
        ({"origin": EVIL, "authorization": "Basic cHJveHk6cHJveHk="}, False),
        ({"origin": HOST_APP, "sec-fetch-site": "same-site"}, True),
        ({"origin": "own"}, True),
    ],
)
async def test_only_our_own_and_named_origins_can_use_the_cookie(open_world, headers, allowed):
    async with open_world(cors_origins=[HOST_APP]) as world:
        url, browser = world.server.url, Browser(world)
        await browser.submit("startSession", world.editor.headers)
        headers = {**browser.headers, **headers, **({"origin": url} if headers["origin"] == "own" else {})}
        form = aiohttp.FormData()
        upload = {
            "query": mutation_document("previewFile"),
            "variables": {"input": {"dashboardId": "x", "file": None}},
        }
        form.add_field("operations", json.dumps(upload))
        form.add_field("map", '{"0": ["variables.input.file"]}')
        form.add_field("0", b"a\n1\n", filename="a.csv")
        for request in (
            world.session.post(f"{url}/graphql", json={"query": VIEWER}, headers=headers),
            world.session.get(f"{url}/graphql", params={"query": VIEWER}, headers=headers),
            world.session.post(f"{url}/graphql", data=form, headers=headers),
            world.session.get(f"{url}/files/charts/{world.chart}.csv", headers=headers),
        ):
            async with request as response:
                assert response.status == (200 if allowed else 403)
        async with websocket(browser, headers=headers) as (_, answer):
            assert answer.json()["type"] == "connection_ack" if allowed else answer.data == 4403
        async with websocket(browser, world.viewer.headers, headers) as (socket, _):
            assert (await operate(socket, VIEWER))["data"]["viewer"]["email"] == world.viewer.email


async def test_what_a_link_or_a_form_can_send_changes_nothing(world):
    url, mutation = (
        f"{world.server.url}/graphql",
        f'mutation {{ deleteChart(id: "{world.chart}") {{ __typename }} }}',
    )
    headers = {"cookie": f"chartside_session={world.owner.token}"}
    for request, status in (
        (world.session.get(url, params={"query": mutation}, headers=headers), 405),
        (world.session.post(url, data={"query": mutation}, headers=headers), 415),
        (world.session.post(url, data=json.dumps({"query": mutation}), headers=headers), 415),
    ):
        async with request as response:
            assert response.status == status
    assert await world.owner.chart(world.chart, "version") == {"version": 1}


async def test_cors_is_closed_until_origins_are_named(world):
    named = await world.another_instance(cors_origins=[HOST_APP])
    asking = {"access-control-request-method": "POST", "access-control-request-headers": "authorization"}
    for server, origin, granted in (
        (world.server, HOST_APP, None),
        (named, EVIL, None),
        (named, HOST_APP, HOST_APP),
    ):
        async with world.session.options(
            f"{server.url}/graphql", headers={"origin": origin, **asking}
        ) as preflight:
            assert preflight.headers.get("access-control-allow-origin") == granted
        answer = await post(server, world.session, VIEWER, {"origin": origin, **world.viewer.headers})
        assert answer.headers.get("access-control-allow-origin") == granted
