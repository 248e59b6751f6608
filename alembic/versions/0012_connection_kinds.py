"""A connection's kind and certificate authority, and when a connected dataset was last refreshed."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("connection", sa.Column("kind", sa.Text, nullable=False, server_default="POSTGRESQL"))
    op.add_column("connection", sa.Column("certificate_authority", sa.Text))
    op.add_column("dataset", sa.Column("refreshed_at", sa.DateTime(timezone=True)))


def downgrade() -> None:
    op.drop_column("dataset", "refreshed_at")
    op.drop_column("connection", "certificate_authority")
    op.drop_column("connection", "kind")
