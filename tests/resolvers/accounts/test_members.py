"""Inviting, listing, changing and removing members. A team keeps an owner."""

import asyncio

import asyncpg
import pytest

from chartside.db.queries.accounts import people
from support.trust import PASSWORD, Browser

PREVIEW = "query($secret: String!) { invitation(secret: $secret) { teamName email role hasAccount } }"


async def invite(world, inviter, email="new@example.com", role="EDITOR"):
    return await inviter.do(
        "inviteMember", "secret invitation { id }", teamId=world.team, email=email, role=role
    )


async def roles(world, client):
    team = await client.node(world.team, "Team", "members { email role }")
    return {each["email"].partition("@")[0]: each["role"] for each in team["members"]}


async def test_an_invitation_makes_an_account_once(world):
    secret = (await invite(world, world.admin, "New@Example.com"))["secret"]
    assert await world.anonymous.query(PREVIEW, secret=secret) == {
        "teamName": "Acme",
        "email": "new@example.com",
        "role": "EDITOR",
        "hasAccount": False,
    }
    listed = "invitations { email }"
    assert await world.owner.node(world.team, "Team", listed) == {
        "invitations": [{"email": "new@example.com"}]
    }
    assert await world.editor.node(world.team, "Team", listed) == {"invitations": []}
    browser = Browser(world)
    assert (await browser.submit("resetPassword", secret=secret, password=PASSWORD)).code == "NOT_FOUND"
    answers = await asyncio.gather(
        *(browser.submit("acceptInvitation", secret=secret, password=PASSWORD) for _ in range(2))
    )
    assert {each.code for each in answers} == {None, "NOT_FOUND"}
    assert (await roles(world, browser))["new"] == "EDITOR"
    assert await browser.node(world.team, "Team", "dashboards { id }") == {"dashboards": []}


async def test_an_invitation_does_not_open_an_account_that_exists(world):
    secret = (await invite(world, world.admin, world.stranger.email))["secret"]
    browser = Browser(world)
    for headers in ({}, world.admin.headers):
        assert (
            await browser.submit("acceptInvitation", headers, secret=secret, password=PASSWORD)
        ).code == "INVALID_INPUT"
    assert browser.cookie is None
    await world.stranger.do("acceptInvitation", secret=secret)
    assert (await roles(world, world.stranger))["stranger"] == "EDITOR"


@pytest.mark.parametrize("how", ["revoked", "replaced", "expired", "inviter demoted"])
async def test_an_invitation_lapses(world, how):
    made = await invite(world, world.admin)
    assert await world.editor.refused("revokeInvitation", id=made["invitation"]["id"]) == "NOT_FOUND"
    await {
        "revoked": lambda: world.owner.do("revokeInvitation", id=made["invitation"]["id"]),
        "replaced": lambda: invite(world, world.owner),
        "expired": lambda: world.sql("update one_time_link set expires_at = now()"),
        "inviter demoted": lambda: world.owner.do(
            "updateMember", "role", teamId=world.team, userId=world.admin.id, role="EDITOR"
        ),
    }[how]()
    assert await world.anonymous.query(PREVIEW, secret=made["secret"]) is None
    assert (
        await world.anonymous.refused("acceptInvitation", secret=made["secret"], password=PASSWORD)
        == "NOT_FOUND"
    )


async def test_nobody_gives_or_takes_more_than_their_role_allows(world):
    team, before = {"teamId": world.team}, await roles(world, world.viewer)
    for client, code in (
        (world.editor, "FORBIDDEN"),
        (world.viewer, "FORBIDDEN"),
        (world.stranger, "NOT_FOUND"),
    ):
        assert [
            await client.refused("inviteMember", **team, email="new@example.com", role="VIEWER"),
            await client.refused("removeMember", **team, userId=world.admin.id),
            (await client.attempt("updateMember", "role", **team, userId=client.id, role="ADMIN"))["code"],
            await client.refused(
                "setDashboardAccess", dashboardId=world.dashboard, userId=client.id, granted=True
            ),
            await client.refused("deleteDashboard", id=world.dashboard),
        ] == [code] * 5
    assert [
        await world.admin.refused("inviteMember", **team, email="new@example.com", role="OWNER"),
        await world.admin.refused("updateMember", **team, userId=world.admin.id, role="OWNER"),
        await world.admin.refused("updateMember", **team, userId=world.owner.id, role="VIEWER"),
        await world.admin.refused("removeMember", **team, userId=world.owner.id),
        await world.owner.refused("updateMember", **team, userId=world.owner.id, role="ADMIN"),
        await world.owner.refused("removeMember", **team, userId=world.owner.id),
    ] == ["FORBIDDEN"] * 6
    outsider = {"dashboardId": world.dashboard, "userId": world.stranger.id, "granted": True}
    assert await world.owner.refused("setDashboardAccess", **outsider) == "NOT_FOUND"
    assert await roles(world, world.viewer) == before
    await world.viewer.do("removeMember", **team, userId=world.viewer.id)
    assert "viewer" not in await roles(world, world.owner)


@pytest.mark.parametrize("name", ["updateMember", "removeMember"])
@pytest.mark.parametrize("whom", ["themselves", "each other"])
async def test_two_owners_cannot_both_go(world, name, whom):
    owners = [world.owner, world.admin.at(await world.another_instance())]
    change = {"teamId": world.team, **({"role": "ADMIN"} if name == "updateMember" else {})}
    for _ in range(3):
        for each in ("owner", "admin"):
            await world.add_user(each, "OWNER")
        pairs = zip(owners, owners if whom == "themselves" else owners[::-1], strict=True)
        results = await asyncio.gather(
            *(actor.attempt(name, userId=target.id, **change) for actor, target in pairs)
        )
        assert [each["__typename"] for each in results].count("Failure") == 1
        assert list((await roles(world, world.viewer)).values()).count("OWNER") == 1


async def test_a_team_that_is_locked_by_name_still_takes_new_conversations(world):
    """Erasing a user and applying a JWT's teams lock it so, and then wait for writes that refer to it."""
    async with world.server.services.db.transaction() as tx:
        assert await people.ensure_team(tx, "Acme") == world.team
        await asyncio.wait_for(world.editor.do("createConversation", teamId=world.team), 5)
        with pytest.raises(asyncpg.LockNotAvailableError):
            await world.sql("select from team where id = $1 for no key update nowait", world.team)
