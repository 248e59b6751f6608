"""Each JWT's own roles, sessions made from API tokens, and whether an address is confirmed."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("token", sa.Column("roles", JSONB))
    op.add_column(
        "token", sa.Column("parent_id", sa.Text(collation="C"), sa.ForeignKey("token.id", ondelete="CASCADE"))
    )
    op.create_index("token_parent_id_idx", "token", ["parent_id"])
    op.add_column("member", sa.Column("claimed_role", sa.Text))
    op.alter_column("member", "role", nullable=True)
    op.add_column(
        "deleted_dashboard_reader", sa.Column("granted", sa.Boolean, nullable=False, server_default="true")
    )
    op.add_column("account", sa.Column("email_confirmed", sa.Boolean, nullable=False, server_default="false"))
    # Only `chartside user add` makes an account with no way to sign in, or with an API token in one transaction.
    op.execute("""
        update account set email_confirmed = true
        where password_hash is null and external_id is null or exists (
            select from token where user_id = account.id and kind = 'API' and created_at = account.created_at
        )
    """)
    # Their claims were not kept. A JWT that is still valid gets a new row at its next request.
    op.execute("delete from token where kind = 'JWT'")


def downgrade() -> None:
    op.execute("update member set role = claimed_role where role is null")
    op.execute("delete from token where roles is not null or parent_id is not null")
    op.alter_column("member", "role", nullable=False)
    op.drop_column("account", "email_confirmed")
    op.drop_column("deleted_dashboard_reader", "granted")
    op.drop_column("member", "claimed_role")
    op.drop_column("token", "parent_id")
    op.drop_column("token", "roles")
