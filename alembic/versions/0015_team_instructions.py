"""A team's standing instructions for its assistant."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("team", sa.Column("ai_instructions", sa.Text, nullable=False, server_default=""))


def downgrade() -> None:
    op.drop_column("team", "ai_instructions")
