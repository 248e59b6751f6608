"""Who could open each dashboard when it was deleted."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

ID = sa.Text(collation="C")


def upgrade() -> None:
    op.create_table(
        "deleted_dashboard",
        sa.Column("id", ID, primary_key=True),
        sa.Column("team_id", ID, sa.ForeignKey("team.id", ondelete="CASCADE"), nullable=False, index=True),
    )
    op.create_table(
        "deleted_dashboard_reader",
        sa.Column("user_id", ID, sa.ForeignKey("account.id", ondelete="CASCADE"), primary_key=True),
        sa.Column(
            "dashboard_id",
            ID,
            sa.ForeignKey("deleted_dashboard.id", ondelete="CASCADE"),
            primary_key=True,
        ),
        sa.Column("team_id", ID, nullable=False),
    )


def downgrade() -> None:
    op.drop_table("deleted_dashboard_reader")
    op.drop_table("deleted_dashboard")
