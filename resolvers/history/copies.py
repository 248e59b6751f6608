"""Makes a reply's log stand alone, for a fork or an export.

An action or an input request is a row that belongs to one message. A copy of the message gets a snapshot of that
row inside its log instead, which looks the same to the reader and can never be acted on.
"""

from collections.abc import Sequence

from asyncpg import Record

from chartside.assistant.log_entries import ActionEntry, Entry, InputEntry, SettledAction, SettledRequest
from chartside.core.ids import Kind, new_id
from chartside.db.database import Queryable
from chartside.db.queries import history
from chartside.db.queries.requests import InputRequestStatus


async def detach(db: Queryable, logs: Sequence[list[Entry]]) -> None:
    """Changes the entries in place. The caller has checked that the messages are the viewer's."""
    actions: dict[str, ActionEntry] = {}
    requests: dict[str, InputEntry] = {}
    for entry in (entry for log in logs for entry in log):
        if entry["kind"] == "action" and "settled" not in entry:
            actions[entry["id"]] = entry
        elif entry["kind"] == "input" and "settled" not in entry:
            requests[entry["id"]] = entry
        elif entry["kind"] == "invoices":
            entry["ids"] = []  # drafts stay with the original, so that each can be saved once
    for row in await history.STORED_ACTIONS.all(db, ids=list(actions)) if actions else ():
        actions[row["id"]].update({"id": new_id(Kind.ACTION), "settled": _settled_action(row)})
    for row in await history.STORED_REQUESTS.all(db, ids=list(requests)) if requests else ():
        requests[row["id"]].update({"id": new_id(Kind.INPUT_REQUEST), "settled": _settled_request(row)})


def _settled_action(row: Record) -> SettledAction:
    return SettledAction(
        kind=row["kind"],
        summary=row["summary"],
        chart_id=row["chart_id"],
        chart_version=row["chart_version"],
        proposal=row["proposal"],
        failure_message=row["failure_message"],
        expires_at=row["expires_at"].isoformat(),
        status=row["status"],
    )


def _settled_request(row: Record) -> SettledRequest:
    return SettledRequest(
        status="CANCELLED" if row["status"] == InputRequestStatus.OPEN else row["status"],
        questions=row["questions"],
        plan=row["plan"],
        response=row["response"],
    )
