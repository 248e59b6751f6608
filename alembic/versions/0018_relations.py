"""Relations between datasets, named formulas, the datasets that a chart reads, and a team's calendar."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0018"
down_revision = "0017"

ID = sa.Text(collation="C")


def _dataset(name: str, primary_key: bool) -> sa.Column[str]:
    reference = sa.ForeignKey("dataset.id", ondelete="CASCADE")
    return sa.Column(name, ID, reference, nullable=False, primary_key=primary_key)


def _ids(name: str) -> sa.Column[object]:
    return sa.Column(name, ARRAY(ID), nullable=False, server_default="{}")


def upgrade() -> None:
    op.create_table(
        "dataset_relation",
        _dataset("dataset_id", primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("team_id", ID, nullable=False),
        sa.Column("column_name", sa.Text, nullable=False),
        _dataset("other_dataset_id", primary_key=False),
        sa.Column("other_column_name", sa.Text, nullable=False),
    )
    op.create_index("dataset_relation_other_dataset_id_idx", "dataset_relation", ["other_dataset_id"])
    op.create_table(
        "column_definition",
        _dataset("dataset_id", primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("team_id", ID, nullable=False),
        sa.Column("formula", sa.Text),
        sa.Column("description", sa.Text, nullable=False),
    )
    op.execute(
        "call count_storage('column_definition', 'octet_length(concat(@.name, @.formula, @.description))')"
    )

    op.add_column("chart", _ids("related_dataset_ids"))
    op.add_column("chart", _ids("related_dashboard_ids"))
    op.create_index("chart_related_dataset_ids_idx", "chart", ["related_dataset_ids"], postgresql_using="gin")
    op.add_column("chart_version", sa.Column("dataset_id", ID))
    op.add_column("chart_version", _ids("data_dashboard_ids"))
    op.execute("""
        update chart_version set dataset_id = chart.dataset_id, data_dashboard_ids = array[data_dashboard_id]
        from chart where chart.id = chart_id
    """)
    op.alter_column("chart_version", "dataset_id", nullable=False)

    op.add_column("team", sa.Column("first_weekday", sa.Integer, nullable=False, server_default="1"))
    op.add_column("team", sa.Column("first_month", sa.Integer, nullable=False, server_default="1"))


def downgrade() -> None:
    for table, columns in (
        ("team", ("first_weekday", "first_month")),
        ("chart_version", ("dataset_id", "data_dashboard_ids")),
        ("chart", ("related_dataset_ids", "related_dashboard_ids")),
    ):
        for column in columns:
            op.drop_column(table, column)
    op.execute("delete from column_definition")  # gives its storage back
    op.execute("drop function count_column_definition_storage cascade")
    op.drop_table("column_definition")
    op.drop_table("dataset_relation")
