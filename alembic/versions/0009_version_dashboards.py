"""The dashboard on which each version of a chart was made."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("chart_version", sa.Column("dashboard_id", sa.Text(collation="C")))
    # A version that changed nothing was a move. Where the chart was before it is not known.
    op.execute("""
        with last_move as (
            select later.chart_id, max(later.version) as version
            from chart_version later
            join chart_version earlier
                on (earlier.chart_id, earlier.version) = (later.chart_id, later.version - 1)
            where (later.name, later.spec) = (earlier.name, earlier.spec) and later.restored_from is null
            group by later.chart_id
        )
        update chart_version set dashboard_id = chart.dashboard_id
        from chart left join last_move on last_move.chart_id = chart.id
        where chart.id = chart_version.chart_id and chart_version.version >= coalesce(last_move.version, 1)
    """)


def downgrade() -> None:
    op.drop_column("chart_version", "dashboard_id")
