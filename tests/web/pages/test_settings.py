from playwright.async_api import expect

from support.browser import assert_accessible, choose, heading, submit
from support.client import Client
from support.providers.provider import Reply


async def test_a_token_is_shown_once_copied_on_plain_http_and_revoked(world, pages):
    page = await pages.open(world.viewer, "/settings/tokens", plain_http=True)
    assert await page.evaluate("navigator.clipboard") is None
    await page.get_by_role("button", name="New token").click()
    await page.get_by_label("Name").fill("Reports")
    await submit(page, "Create")
    secret = await page.get_by_label("Token", exact=True).input_value()
    await page.get_by_role("button", name="Copy").click()
    await submit(page, "Done")
    program = Client(world.session, world.server.url, secret)
    assert await program.query("{ viewer { email } }") == {"email": world.viewer.email}

    await page.get_by_role("button", name="New token").click()
    await page.get_by_label("Name").press("ControlOrMeta+v")
    await expect(page.get_by_label("Name")).to_have_value(secret)
    await submit(page, "Cancel")

    await page.get_by_role("listitem").filter(has_text="Reports").get_by_role("button", name="Revoke").click()
    await submit(page, "Revoke")
    assert await program.error_code("{ viewer { email } }") == "UNAUTHENTICATED"


async def test_an_admin_manages_members_and_invitations(world, pages):
    page = await pages.open(world.admin, "/settings/members")
    email = world.viewer.email
    await page.get_by_label(f"Role of {email}").select_option("EDITOR")
    await expect(page.get_by_label(f"Role of {email}")).to_have_value("EDITOR")
    await page.get_by_role("switch", name=f"AI for {email}").press("Space")
    await expect(page.get_by_role("switch", name=f"AI for {email}")).not_to_be_checked()
    await expect(page.get_by_label(f"Role of {world.owner.email}")).to_have_count(0)
    assert await world.viewer.node(world.team, "Team", "viewerRole viewerAiAllowed") == {
        "viewerRole": "EDITOR",
        "viewerAiAllowed": False,
    }

    await choose(page, f"Actions for {email}", "Dashboard access")
    await page.get_by_role("switch", name="Sales").press("Space")
    await expect(page.get_by_role("switch", name="Sales")).not_to_be_checked()
    await assert_accessible(page)
    await submit(page, "Done")
    assert await world.viewer.chart(world.chart) is None

    await choose(page, f"Actions for {email}", "Remove")
    await submit(page, "Remove")
    assert await world.viewer.query("{ viewer { teams { id } } }") == {"teams": []}

    await page.get_by_role("button", name="Invite").click()
    await page.get_by_label("Email").fill("new@example.com")
    await submit(page, "Invite")
    address, secret = (await page.get_by_label("Invitation link").input_value()).split("#")
    await submit(page, "Done")
    invitation = "query($secret: String!) { invitation(secret: $secret) { role } }"
    assert address == f"{world.server.url}/invite"
    assert await world.anonymous.query(invitation, secret=secret) == {"role": "VIEWER"}
    await page.get_by_role("button", name="Withdraw").click()
    await expect(page.get_by_text("new@example.com")).to_have_count(0)
    assert await world.anonymous.query(invitation, secret=secret) is None


async def test_team_and_ai_settings_are_saved_and_usage_is_shown(model_world, provider, pages):
    world = model_world
    provider.script(Reply("Hello.", usage=(500_000, 250_000)))
    await world.editor.ask("Hi", teamId=world.team)
    page = await pages.open(world.owner, "/settings/team")
    await page.get_by_label("Time zone").select_option("Europe/Prague")
    await page.get_by_label("Name").fill("Acme Ltd")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("button", name="Team: Acme Ltd")).to_be_visible()

    await page.get_by_role("link", name="AI settings").click()
    await page.get_by_text("Members can use the assistant").click()
    await page.get_by_label("Standing instructions").fill("Count in euros.\nBe brief.")
    await page.get_by_label("Monthly budget").fill("4")
    async with page.expect_response(lambda each: "setAiSettings" in (each.request.post_data or "")):
        await page.keyboard.press("Enter")
    assert await world.owner.node(world.team, "Team", "timeZone aiEnabled aiInstructions") == {
        "timeZone": "Europe/Prague",
        "aiEnabled": False,
        "aiInstructions": "Count in euros.\nBe brief.",
    }

    await page.get_by_role("link", name="Usage").click()
    await expect(page.get_by_text("$1.00 of $4.00")).to_be_visible()
    row = page.get_by_role("row", name=world.editor.email)
    await expect(row.get_by_role("cell")).to_have_text(["1", "500,000", "250,000", "$1.00"])
    await assert_accessible(page)
    await page.get_by_role("combobox", name="Month").select_option(index=1)
    await expect(page.get_by_text("No model calls in this month")).to_be_visible()


async def test_a_member_can_only_read_the_teams_settings_or_leave(world, pages):
    page = await pages.open(world.editor, "/settings/team")
    await expect(page.get_by_role("button", name="Save")).to_be_disabled()
    await page.get_by_role("button", name="Leave team").click()
    await submit(page, "Leave team")
    await expect(heading(page)).to_have_text("You are not in a team")
