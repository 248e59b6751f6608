"""Marks an invoice draft whose sign a person should check."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column(
        "invoice_draft", sa.Column("sign_in_doubt", sa.Boolean(), nullable=False, server_default="false")
    )


def downgrade() -> None:
    op.drop_column("invoice_draft", "sign_in_doubt")
