"""A replaced version reads its first messages from its original, instead of holding copies."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("conversation", sa.Column("shared_count", sa.Integer, nullable=False, server_default="0"))
    op.add_column("conversation", sa.Column("superseded_action_ids", ARRAY(sa.Text(collation="C"))))
    op.create_check_constraint(
        "conversation_shared_check", "conversation", "shared_count = 0 or replaced_from is not null"
    )


def downgrade() -> None:
    op.execute("""
        insert into message
            (id, conversation_id, team_id, position, role, text, log, sources, turn_status, created_at)
        select 'msg_' || substr(c.id, 6) || 'p' || m.position, c.id,
            m.team_id, m.position, m.role, m.text, m.log, m.sources, m.turn_status, m.created_at
        from conversation c join message m on m.conversation_id = c.forked_from_id and m.position <= c.shared_count
    """)
    op.drop_column("conversation", "superseded_action_ids")
    op.drop_column("conversation", "shared_count")
