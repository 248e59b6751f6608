"""Finding anything by its id."""

from typing import Any

from chartside.assistant.references import STATEMENTS as REFERENCES
from chartside.core.ids import Kind, check_id, kind_of
from chartside.db.queries import conversations, invoices, people, requests, turns
from chartside.db.statements import Guarded

from .context import Context
from .conversations import messages
from .conversations.ownership import explain_absence

_IN_CONVERSATIONS: dict[Kind, Guarded[Any]] = {
    Kind.CONVERSATION: conversations.BY_ID,
    Kind.TURN: turns.BY_ID,
    Kind.ACTION: requests.ACTIONS_BY_ID,
    Kind.INPUT_REQUEST: requests.INPUT_BY_ID,
    Kind.INVOICE_DRAFT: invoices.DRAFTS_BY_ID,
}
_STATEMENTS: dict[Kind, Guarded[Any]] = {
    **REFERENCES,
    **_IN_CONVERSATIONS,
    Kind.TEAM: people.TEAMS_BY_ID,
    Kind.INVOICE: invoices.BY_ID,
}


async def node(context: Context, node_id: str, kind: Kind | None = None) -> object:
    if kind:
        check_id(node_id, kind, "id")
    kind = kind_of(node_id, "id")
    if kind is Kind.MESSAGE:
        found = await context.batched(messages.by_ids, node_id)
    else:
        found = await context.one(_STATEMENTS[kind], node_id) if kind in _STATEMENTS else None
    if found is None and (kind is Kind.MESSAGE or kind in _IN_CONVERSATIONS):
        await explain_absence(context.db, context.viewer)
    return found
