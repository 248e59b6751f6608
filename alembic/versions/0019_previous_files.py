"""Keep what a dataset held before its last replacement, so that the replacement can be undone."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0019"
down_revision = "0018"

ID = sa.Text(collation="C")


def upgrade() -> None:
    op.create_table(
        "previous_file",
        sa.Column("dataset_id", ID, sa.ForeignKey("dataset.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("team_id", ID, nullable=False, index=True),
        sa.Column(
            "upload_id", ID, sa.ForeignKey("upload.id", ondelete="CASCADE"), nullable=False, index=True
        ),
        sa.Column("column_list", JSONB, nullable=False),
        sa.Column("note_list", JSONB, nullable=False),
        sa.Column("read_options", JSONB, nullable=False),
        sa.Column("row_count", sa.BigInteger, nullable=False),
        sa.Column("replaced_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
    )
    op.execute("call count_storage('previous_file', 'octet_length(@.column_list::text)')")


def downgrade() -> None:
    op.execute("""
        delete from upload using dataset, upload present
        where dataset.id = upload.dataset_id and present.id = dataset.relation and upload.id <> present.id
    """)
    op.execute("drop function count_previous_file_storage cascade")
    op.drop_table("previous_file")
