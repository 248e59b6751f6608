"""Internal faults are masked, with an id that is in the log, and the log holds nobody's words or secrets."""

import logging
import re

from support.client import TURN_EVENTS, mutation_document
from support.providers.provider import Call, Reply
from support.trust import PASSWORD, SECRET, holds, post, signed_in

WORDS = "confidential merger"


def fault_id(message):
    return re.fullmatch(r"Internal fault (\w+)\.", message)[1]


async def test_faults_are_masked_and_logged_without_what_they_quote(model_world, provider, caplog):
    world = model_world
    caplog.set_level(logging.INFO)
    caplog.set_level(logging.DEBUG, "chartside")
    browser = await signed_in(world, world.owner)
    await browser.submit("signIn", email=world.owner.email, password=WORDS)
    invitation = await world.owner.do(
        "inviteMember", "secret", teamId=world.team, email="new@example.com", role="VIEWER"
    )
    await browser.raw(f'{{ "{WORDS}"')
    await browser.raw(mutation_document("sendMessage"), input={"text": [WORDS]})
    provider.script(Reply(WORDS, Call("read_chart", {"chart_id": world.secret_chart})), Reply(status=400))
    turn = await browser.ask(WORDS, teamId=world.team)

    # PostgreSQL quotes the failing row, so these faults' texts hold the words.
    await world.sql("alter table conversation add check (title not like '%merger!')")
    await world.sql("alter table input_request add check (plan is null)")
    sent = await post(
        browser,
        browser.session,
        mutation_document("sendMessage"),
        browser.headers,
        input={"text": f"{WORDS}!", "teamId": world.team},
    )
    provider.script(Reply(Call("propose_plan", {"plan": WORDS})))
    failed = await browser.ask(WORDS, teamId=world.team)
    await world.sql("alter table turn_chunk rename column stop to gone")
    async with world.owner.subscribe(TURN_EVENTS, turnId=turn["id"]) as results:
        streamed = await anext(results)

    assert (sent.code, holds(sent.body, WORDS)) == ("INTERNAL_SERVER_ERROR", False)
    for fault in (sent.body["errors"][0], failed["failure"], streamed["errors"][0]):
        assert f"Internal fault {fault_id(fault['message'])} in" in caplog.text
    assert "CheckViolationError" in caplog.text
    private = (
        WORDS,
        PASSWORD,
        world.owner.token,
        browser.cookie.partition("=")[2],
        invitation["secret"],
        f'Research",{SECRET}',
    )
    assert [each for each in private if each in caplog.text] == []
    caplog.clear()
