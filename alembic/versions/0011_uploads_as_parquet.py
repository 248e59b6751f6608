"""Store each upload as a Parquet file in chunks, instead of as a table of its own.

This module spells out the file format itself, so that it still does the same when the product's code has moved on.
"""

import json
import tempfile
from collections.abc import Awaitable, Callable
from itertools import count
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0011"
down_revision = "0010"

ID = sa.Text(collation="C")
CHUNK_BYTES = 2 << 20
MAX_PRECISION = 31  # a number with more digits is stored as text: its value × 10^scale
SETTINGS = "set local datestyle = 'ISO, YMD'; set local timezone = 'UTC'; set local statement_timeout = 0"
DUCKDB_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "memory_limit": "1GB",
    "threads": 1,
}
UPLOADS = "select id, team_id, relation, column_list::text from dataset where kind = 'FILE' order by id"


def upgrade() -> None:
    op.create_table(
        "upload",
        sa.Column("id", ID, primary_key=True),
        sa.Column("team_id", ID, nullable=False, index=True),
        sa.Column(
            "dataset_id", ID, sa.ForeignKey("dataset.id", ondelete="CASCADE"), nullable=False, index=True
        ),
        sa.Column("byte_count", sa.BigInteger, nullable=False),
        sa.Column("profile", JSONB),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
    )
    op.create_index("upload_unprofiled_idx", "upload", ["id"], postgresql_where=sa.text("profile IS NULL"))
    op.create_table(
        "upload_chunk",
        sa.Column("upload_id", ID, sa.ForeignKey("upload.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("part", sa.Text, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("team_id", ID, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    # Parquet is compressed already.
    op.execute("alter table upload_chunk alter content set storage external")
    op.execute("""
        create function announce_upload() returns trigger language plpgsql as $$
        begin
            perform pg_notify('chartside', 'uploads');
            return null;
        end $$
    """)
    op.execute(
        "create trigger announce after delete on upload for each row execute function announce_upload()"
    )
    _for_each_upload(_to_parquet)
    op.execute("drop schema dataset_rows cascade")


def downgrade() -> None:
    op.execute("create schema dataset_rows")
    _for_each_upload(_to_table)
    op.drop_table("upload_chunk")
    op.drop_table("upload")
    op.execute("drop function announce_upload")


def _for_each_upload(convert: Callable[..., Awaitable[None]]) -> None:
    async def run(connection: Any) -> None:
        await connection.execute(SETTINGS)
        for dataset_id, team_id, relation, columns in await connection.fetch(UPLOADS):
            with tempfile.TemporaryDirectory() as folder:
                await convert(connection, Path(folder), dataset_id, team_id, relation, json.loads(columns))

    # The driver's own connection, for COPY. It is inside the migration's transaction.
    adapter: Any = op.get_bind().connection.dbapi_connection
    adapter.run_async(run)


def _is_wide(column: dict[str, Any]) -> bool:
    return bool((column.get("precision") or 0) > MAX_PRECISION)


def _stored_type(column: dict[str, Any]) -> str:
    if column["sql_type"] != "numeric":
        return str(column["sql_type"])
    return "text" if _is_wide(column) else f"decimal({column['precision']}, {column['scale']})"


def _duckdb(folder: Path, sql: str, **parameters: Any) -> None:
    import duckdb

    with duckdb.connect(config=DUCKDB_CONFIG | {"temp_directory": str(folder / "spill")}) as database:
        database.execute("set timezone = 'UTC'").execute(sql, parameters)


async def _to_parquet(
    connection: Any, folder: Path, dataset_id: str, team_id: str, relation: str, columns: list[dict[str, Any]]
) -> None:
    table, outputs = f'dataset_rows."{relation}"', ["n"]
    for column in columns:
        key = column["key"]
        if column["sql_type"] == "numeric":
            whole_digits, scale = await connection.fetchrow(
                f"select length(coalesce(trunc(max(abs({key}))), 0)::text), coalesce(max(min_scale({key})), 0)"
                f" from {table}"
            )
            column |= {"precision": whole_digits + scale, "scale": scale}
            key = f"trunc({key} * 1e{scale})" if _is_wide(column) else f"trim_scale({key})"
        outputs.append(key)
    text, parquet = folder / "rows.csv", folder / "rows.parquet"
    await connection.copy_from_query(
        f"select {', '.join(outputs)} from {table} order by n", output=text, format="csv", header=True
    )
    longest = await connection.fetchval(f"select max(octet_length(t::text)) from {table} as t")
    _duckdb(
        folder,
        """copy (
            select * exclude (n) from read_csv(
                $text, columns = $types, auto_detect = false, header = true, delim = ',', quote = '"', escape = '"',
                new_line = '\\n', allow_quoted_nulls = false, parallel = false, hive_partitioning = false,
                max_line_size = $line_bytes, buffer_size = $line_bytes
            )
        ) to $parquet (format parquet)""",
        text=str(text),
        types={"n": "integer"} | {column["key"]: _stored_type(column) for column in columns},
        line_bytes=(longest or 0) + (8 << 20),
        parquet=str(parquet),
    )
    upload_id = "upload_" + relation.partition("_")[2]
    await connection.execute(
        "insert into upload (id, team_id, dataset_id, byte_count) values ($1, $2, $3, $4)",
        *(upload_id, team_id, dataset_id, parquet.stat().st_size),
    )
    with parquet.open("rb") as file:
        for position in count():
            content = file.read(CHUNK_BYTES)
            await connection.execute(
                "insert into upload_chunk values ($1, 'rows', $2, $3, $4)",
                upload_id,
                position,
                team_id,
                content,
            )
            if len(content) < CHUNK_BYTES:  # a short chunk marks the end
                break
    await _point_to(connection, dataset_id, "", upload_id, columns)


async def _to_table(
    connection: Any,
    folder: Path,
    dataset_id: str,
    team_id: str,
    upload_id: str,
    columns: list[dict[str, Any]],
) -> None:
    text, parquet = folder / "rows.csv", folder / "rows.parquet"
    chunk = "select content from upload_chunk where upload_id = $1 and part = 'rows' and position = $2"
    with parquet.open("wb") as file:
        for position in count():
            if file.write(await connection.fetchval(chunk, upload_id, position)) < CHUNK_BYTES:
                break
    outputs = [f"{each['key']} || 'e-{each['scale']}'" if _is_wide(each) else each["key"] for each in columns]
    _duckdb(
        folder,
        f"copy (select file_row_number + 1, {', '.join(outputs)} from read_parquet($parquet))"
        " to $text (format csv, header false)",
        parquet=str(parquet),
        text=str(text),
    )
    relation = "data_" + upload_id.partition("_")[2]
    table = f'dataset_rows."{relation}"'
    definitions = ", ".join(f"{column['key']} {column['sql_type']}" for column in columns)
    await connection.execute(f"create table {table} (n integer not null, {definitions})")
    await connection.execute(f"create index on {table} (n) where n <= 1000")
    await connection.copy_to_table(relation, schema_name="dataset_rows", source=text, format="csv")
    known = ("name", "type", "key", "sql_type", "unit_column")
    await _point_to(
        connection, dataset_id, "dataset_rows", relation, [{k: c[k] for k in known} for c in columns]
    )


async def _point_to(connection: Any, dataset_id: str, schema: str, relation: str, columns: object) -> None:
    await connection.execute(
        "update dataset set schema_name = $2, relation = $3, column_list = $4::text::jsonb where id = $1",
        *(dataset_id, schema, relation, json.dumps(columns)),
    )
