"""Fields that follow an id from one row to others. Each is a guarded statement, shared between sibling rows."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import Any

from chartside.core.errors import not_found
from chartside.db.queries import (
    charts,
    conversations,
    credentials,
    dashboards,
    datasets,
    history,
    invoices,
    people,
    requests,
    turns,
)
from chartside.db.statements import Guarded

from .context import Context
from .conversations import messages
from .conversations.parts import ActionPart, InputRequestPart

Resolver = Callable[[Context, Any], Awaitable[object]]


def optional(statement: Guarded[Any], attribute: str, by: str = "id") -> Resolver:
    return lambda context, row: context.one(statement, getattr(row, attribute), by)


def required(statement: Guarded[Any], attribute: str, noun: str) -> Resolver:
    """For a row that can be missing only if access ended in the middle of the request."""

    async def follow(context: Context, row: Any) -> object:
        if found := await context.one(statement, getattr(row, attribute)):
            return found
        raise not_found(noun)

    return follow


def children(statement: Guarded[Any], by: str) -> Resolver:
    return lambda context, row: context.all(statement, row.id, by)


team = required(people.TEAMS_BY_ID, "team_id", "team")
team_dashboards = children(dashboards.BY_TEAM, "team_id")
team_members = children(people.MEMBERS, "team_id")
team_invitations = children(credentials.INVITATIONS, "team_id")

dashboard = required(dashboards.BY_ID, "dashboard_id", "dashboard")
dashboard_charts = children(charts.BY_DASHBOARD, "dashboard_id")
dashboard_datasets = children(datasets.BY_DASHBOARD, "dashboard_id")
dashboard_connections = children(datasets.CONNECTIONS_BY_DASHBOARD, "dashboard_id")
dataset = optional(datasets.BY_ID, "dataset_id")
connection = optional(datasets.CONNECTIONS_BY_ID, "connection_id")

invoice = optional(invoices.BY_ID, "invoice_id")

conversation = required(conversations.BY_ID, "conversation_id", "conversation")
conversation_if_any = optional(conversations.BY_ID, "conversation_id")
turn = optional(turns.BY_ID, "turn_id")
latest_turn = optional(turns.BY_ID, "latest_turn_id")
running_turn = optional(turns.BY_ID, "running_turn_id")
_stored_action = required(requests.ACTIONS_BY_ID, "action_id", "action")
pending_actions = children(requests.ACTIONS_PENDING, "conversation_id")
_stored_request = required(requests.INPUT_BY_ID, "request_id", "request")
open_request = optional(requests.INPUT_OPEN, "reply_id", by="message_id")
replaced_versions = children(history.REPLACED_VERSIONS, "forked_from_id")
its_conversation = required(conversations.BY_ID, "id", "conversation")


async def forked_from(context: Context, row: conversations.Conversation) -> object:
    lineage = await context.one(history.LINEAGES, row.id)
    return await context.one(conversations.BY_ID, lineage and lineage.forked_from_id)


async def action(context: Context, part: ActionPart) -> object:
    if part.settled is None:
        return await _stored_action(context, part)
    shown = {**part.settled, "expires_at": datetime.fromisoformat(part.settled["expires_at"])}
    return requests.PendingAction(
        id=part.action_id, conversation_id="", turn_id=None, decided=True, redacted=False, **shown
    )


async def input_request(context: Context, part: InputRequestPart) -> object:
    if part.settled is None:
        return await _stored_request(context, part)
    return requests.InputRequest(
        id=part.request_id, conversation_id="", message_id="", turn_id="", redacted=False, **part.settled
    )


def reply(context: Context, row: turns.Turn) -> Awaitable[object]:
    return context.batched(messages.by_ids, row.reply_id)
