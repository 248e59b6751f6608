"""How a dataset's file was read: the options that were given, and the notes that reading it left."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("dataset", sa.Column("note_list", JSONB, nullable=False, server_default="[]"))
    op.add_column("dataset", sa.Column("read_options", JSONB, nullable=False, server_default="{}"))


def downgrade() -> None:
    op.drop_column("dataset", "read_options")
    op.drop_column("dataset", "note_list")
