"""Makes a reply's log stand alone, for a fork or an export.

An action or a request is a row that belongs to one message. A copy of the message gets a settled likeness of it
instead, inside its log, which shows the same and can never be acted on.
"""

from collections.abc import Sequence
from typing import Any

from chartside.assistant.log import Entry, EntryKind
from chartside.core.ids import Kind, new_id
from chartside.db.database import Queryable
from chartside.db.queries import history
from chartside.db.queries.requests import InputRequestStatus

_ROWS = {
    EntryKind.ACTION: (history.STORED_ACTIONS, Kind.ACTION),
    EntryKind.INPUT: (history.STORED_REQUESTS, Kind.INPUT_REQUEST),
}


async def detach(db: Queryable, logs: Sequence[list[Entry]]) -> None:
    """Changes the entries in place. The caller has checked that the messages are the viewer's."""
    entries = [entry for log in logs for entry in log]
    for kind, (statement, id_kind) in _ROWS.items():
        attached = {
            entry["id"]: entry for entry in entries if entry["kind"] == kind and "settled" not in entry
        }
        for row in await statement.all(db, ids=list(attached)) if attached else ():
            settled: dict[str, Any] = dict(row)
            if settled["status"] == InputRequestStatus.OPEN:
                settled["status"] = InputRequestStatus.CANCELLED
            attached[settled.pop("id")].update(id=new_id(id_kind), settled=settled)
    for entry in entries:
        if entry["kind"] == EntryKind.INVOICES:
            entry["ids"] = []  # drafts stay with the original, so that each can be saved once
