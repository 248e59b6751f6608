"""Invoices: drafts in a conversation, and those saved to a dashboard."""

from typing import Any

from sqlalchemy import Column, Date, Index, LargeBinary, Numeric, Table, Text, text
from sqlalchemy.dialects.postgresql import JSONB

from .base import Id, flag, id_column, metadata, reference, required, stamp, team_column


def _contents() -> list[Column[Any]]:
    return [
        Column("supplier", Text),
        Column("number", Text),
        Column("gross_amount", Numeric),
        Column("currency", Text),
        Column("vat_rate", Numeric),
        required("vat_lines", JSONB),
        Column("issue_date", Date),
        Column("due_date", Date),
        Column("description", Text),
        Column("identity", Text),  # supplier and number, normalized to find duplicates
        required("read_method"),
        required("filename"),
        stamp(),
    ]


invoice = Table(
    "invoice",
    metadata,
    id_column(),
    team_column(),
    reference("dashboard_id", "dashboard"),
    reference("saved_by", "account", "SET NULL", nullable=True),
    *_contents(),
    required("content", LargeBinary),
    Index(None, "dashboard_id", "id"),
    Index(None, "team_id", "identity"),
    Index(None, "saved_by", "id"),
)

invoice_draft = Table(
    "invoice_draft",
    metadata,
    id_column(),
    team_column(),
    reference("message_id", "message", index=True),
    required("status"),
    Column("invoice_id", Id),
    *_contents(),
    flag("sign_in_doubt"),
    Column("content", LargeBinary),  # only while it is open
    Index("invoice_draft_open_idx", "team_id", "identity", postgresql_where=text("status = 'OPEN'")),
)
