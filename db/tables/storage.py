"""How much each team stores: its total here, plus the changes that have not been added to it yet."""

from sqlalchemy import BigInteger, Column, Index, Table

from .base import metadata, reference, required, team_column

team_storage = Table(
    "team_storage",
    metadata,
    reference("team_id", "team", primary_key=True),
    required("byte_count", BigInteger, server_default="0"),
    Column("limit_bytes", BigInteger),  # set by the operator; null for the server's default
)

storage_change = Table(
    "storage_change",
    metadata,
    team_column(),
    required("transaction_id", BigInteger),
    required("byte_count", BigInteger),  # negative for what was freed
    Index(None, "team_id"),
)
"""Written by triggers, so that no write or cascade is missed. They only insert, so writers share no lock.

To count another table, call `count_storage` in a migration, as the one that made these tables does.
"""
