"""Uploads that were stored as tables become Parquet files, with every value the same."""

import json
import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from alembic import command as alembic

from chartside.db.migrations import migrate, run_alembic

TEXTS = [
    "plain",
    'a "quoted", text',
    "two\nlines\r\n",
    "\\N",
    "\\.",
    "NULL",
    "Žluťoučký 🐎",
    "\t",
    "x" * 1_000_000,
]
COLUMNS = {
    "text": ("TEXT", TEXTS),
    "numeric": ("NUMBER", ["0", "1.10", "-0.001", "123456789012.5"]),
    "numeric whole": ("NUMBER", ["7", "-9223372036854775809"]),
    "numeric wide": (
        "NUMBER",
        ["1e300", "-1.5e-300", "0.1", "12345678901234567890123456789012345678901234567890"],
    ),
    "numeric empty": ("NUMBER", [None]),
    "boolean": ("BOOLEAN", [True, False]),
    "date": ("DATE", [date.min + timedelta(1), date(2024, 2, 29), date.max - timedelta(1)]),
    "timestamp": ("DATETIME", [datetime(1, 1, 2), datetime(2026, 3, 29, 2, 30, 0, 123456)]),
    "timestamptz": ("DATETIME", [datetime(1900, 1, 1, tzinfo=UTC), datetime(2026, 10, 25, 0, 30, 0, 1, UTC)]),
}


def shown(value):
    return value.isoformat().removesuffix("+00:00") if isinstance(value, date) else value


async def preview(world, dataset):
    body = {"query": f'{{ dataset(id: "{dataset}") {{ preview(first: 1000) {{ rows }} }} }}'}
    async with world.session.post(
        f"{world.server.url}/graphql", json=body, headers=world.owner.headers
    ) as response:
        return json.loads(await response.text(), parse_float=Decimal)["data"]["dataset"]["preview"]["rows"]


async def test_tables_of_the_released_format_keep_every_value(world):
    rng, url = random.Random(0), world.database_url
    chart_before = await world.owner.chart(world.chart)
    await world._stack.aclose()
    await run_alembic(url, lambda config: alembic.downgrade(config, "0007"))

    def some(kind, values):
        value = rng.choice([None, *values])
        return Decimal(value) if value and kind == "NUMBER" else value

    rows = [[some(*column) for column in COLUMNS.values()] for _ in range(40)] + [[None] * len(COLUMNS)]
    columns = [
        {"name": name, "type": kind, "key": f"c{place}", "sql_type": name.split()[0], "unit_column": None}
        for place, (name, (kind, _)) in enumerate(COLUMNS.items())
    ]
    definitions = ", ".join(f"{column['key']} {column['sql_type']}" for column in columns)
    slots = ", ".join(f"${place + 1}" for place in range(len(columns) + 1))
    for name, its_rows in (("full", rows), ("empty", [])):
        await world.sql(f"create table dataset_rows.data_{name} (n integer not null, {definitions})")
        for number, row in sorted(enumerate(its_rows, 1), key=lambda _: rng.random()):
            await world.sql(f"insert into dataset_rows.data_{name} values ({slots})", number, *row)
        await world.sql(
            """insert into dataset
            (id, team_id, dashboard_id, name, kind, column_list, row_count, schema_name, relation)
            values ($1::text, $2, $3, 'Old', 'FILE', $4, $5, 'dataset_rows', $1::text)""",
            *(f"data_{name}", world.team, world.dashboard, json.dumps(columns), len(its_rows)),
        )
    await world.sql("create table dataset_rows.data_deleted (n integer)")
    stored = await world.sql("select * from dataset_rows.data_full order by n")

    await migrate(url)

    world.use(await world.another_instance())
    assert await preview(world, "data_full") == [list(map(shown, row)) for row in rows]
    assert await preview(world, "data_empty") == []
    assert await world.owner.chart(world.chart) == chart_before
    assert await world.sql("select from pg_namespace where nspname = 'dataset_rows'") == []

    await world._stack.aclose()
    await run_alembic(url, lambda config: alembic.downgrade(config, "0007"))
    assert await world.sql("select * from dataset_rows.data_full order by n") == stored
