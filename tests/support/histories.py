"""Steps that the tests of export and import share."""

import json
import re

from support.client import MESSAGE
from support.invoice_files import Sample, factur_x_xml

IMPORTED = "importedCount skippedCount unlinkedCount leftOutCount"
ALL = f"""query($team: ID!) {{
  conversations(teamId: $team, archived: null, orderBy: OLDEST_CREATED, first: 8) {{
    nodes {{
      title titleSource pinned archived createdAt updatedAt studioChartId context {{ __typename }}
      replacedVersions {{ replacedFrom }} messages(last: 12) {{ nodes {{ createdAt rating ratingComment {MESSAGE} }} }}
    }}
  }}
}}"""


async def exported(client):
    return (await client.download(await client.query("{ historyExportPath }"))).decode()


async def imported(client, world, content):
    return await client.upload(
        "importHistory", {"file": ("history.json", content)}, IMPORTED, teamId=world.team
    )


async def everything(client, world, team=None):
    """Without the ids that an import makes anew."""
    return re.sub(r"(conv|msg|act|ask)_\w+", "", json.dumps(await client.query(ALL, team=team or world.team)))


async def rich_history(world):
    editor = world.editor
    asked = await editor.ask("show the cost", activeChartId=world.chart)
    studio = asked["conversationId"]
    await editor.answer(asked, {"choices": ["cost_eur"]})
    proposed = await editor.ask("delete this chart", conversationId=studio)
    await editor.do("decideAction", actionId=proposed["reply"]["parts"][1]["action"]["id"], approve=False)
    answer = await editor.ask("what is the total revenue?", conversationId=studio)
    await editor.settled((await editor.do("regenerateMessage", messageId=answer["reply"]["id"]))["id"])
    shown = await editor.ask("show revenue by region", teamId=world.team, context=[world.dataset])
    await editor.ask("connect my database", conversationId=shown["conversationId"])
    await editor.upload(
        "extractInvoices",
        {"files.0": ("a.xml", factur_x_xml(Sample()))},
        conversationId=shown["conversationId"],
    )
    await editor.do("rateMessage", messageId=shown["reply"]["id"], rating="UP", comment="Děkuji")
    await editor.do("updateConversation", conversationId=shown["conversationId"], pinned=True)
    await editor.do("createConversation", teamId=world.team)
    return studio
