"""Count what each team stores, and let the operator limit it."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

ID = sa.Text(collation="C")
# The bytes of a row's large values, where `@` is the row. A message's text is in the search index as well.
SIZES = {
    "upload": "@.byte_count + coalesce(octet_length(@.profile::text), 0)",
    "invoice": "octet_length(@.content)",
    "invoice_draft": "coalesce(octet_length(@.content), 0)",
    "message": "2 * octet_length(@.text) + coalesce(octet_length(array_to_string(@.log, '')), 0)"
    " + coalesce(octet_length(@.rating_comment), 0)",
    "action": "octet_length(@.proposal::text)",
    "chart_version": "octet_length(@.spec::text)",
    "dataset": "octet_length(@.column_list::text)",
    "conversation": None,
    "dashboard": None,
    "connection": None,
}


def upgrade() -> None:
    op.create_table(
        "team_storage",
        sa.Column("team_id", ID, sa.ForeignKey("team.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("byte_count", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("limit_bytes", sa.BigInteger),
    )
    op.create_table(
        "storage_change",
        sa.Column("team_id", ID, nullable=False),
        sa.Column("transaction_id", sa.BigInteger, nullable=False),
        sa.Column("byte_count", sa.BigInteger, nullable=False),
    )
    op.create_index("storage_change_team_id_idx", "storage_change", ["team_id"])
    # Each row also counts 1,000 bytes, for its other columns and its index entries.
    op.execute("""
        create procedure count_storage(counted text, size text) language plpgsql as $procedure$
        declare
            record_change text := 'insert into storage_change (team_id, transaction_id, byte_count) select';
            of_row text := '1000::bigint + ' || coalesce(replace(size, '@', 'changed'), '0');
            growth text := '(' || replace(size, '@', 'new') || ') - (' || replace(size, '@', 'old') || ')';
        begin
            execute format($$
                create function count_%1$s_storage() returns trigger language plpgsql as $body$
                begin
                    if tg_op = 'UPDATE' then
                        %2$s new.team_id, pg_current_xact_id()::text::bigint, %4$s where %4$s <> 0;
                    else
                        %2$s team_id, pg_current_xact_id()::text::bigint,
                            sum(%3$s) * case tg_op when 'INSERT' then 1 else -1 end
                        from changed group by team_id;
                    end if;
                    return null;
                end $body$;
                create trigger count_inserted after insert on %1$I referencing new table as changed
                    execute function count_%1$s_storage();
                create trigger count_deleted after delete on %1$I referencing old table as changed
                    execute function count_%1$s_storage();
                %2$s team_id, 0, sum(%3$s) from %1$I changed group by team_id;
            $$, counted, record_change, of_row, coalesce(growth, '0'));
            if size is not null then
                execute format($$
                    create trigger count_updated after update on %1$I
                    for each row execute function count_%1$s_storage()
                $$, counted);
            end if;
        end $procedure$
    """)
    for table, size in SIZES.items():
        op.execute(
            sa.text("call count_storage(:table, :size)").bindparams(
                sa.bindparam("table", table, sa.Text), sa.bindparam("size", size, sa.Text)
            )
        )


def downgrade() -> None:
    for table in SIZES:
        op.execute(f"drop function count_{table}_storage cascade")
    op.execute("drop procedure count_storage")
    op.drop_table("storage_change")
    op.drop_table("team_storage")
