"""Puts rows into a real Trino, and opens them as a source."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from support.sources.random_charts import TEXTS
from support.sources.remote_database import HOST
from support.sources.source_kinds import Postgres, SourceKind
from support.sources.trino_server import USER

_TYPES = {
    TEXTS[0]: "varchar",
    "varchar": "varchar(20)",
    "enum": "char(8)",
    "uuid": "uuid",
    "v0": "decimal(16, 2)",
    "wide": "decimal(34, 12)",
    "int": "integer",
    "big": "bigint",
    "double": "double",
    "real": "real",
    "cash": "decimal(38, 2)",
    "day": "date",
    "wall": "timestamp(3)",
    "instant": "timestamp(9) with time zone",
    "flag": "boolean",
}


def _cell(place, name, value):
    if name in ("double", "real"):
        value = str(Postgres.stored(place, name, value)).replace("nan", "NaN").replace("inf", "Infinity")
        return "" if value == "None" else value
    if isinstance(value, datetime) and value.tzinfo:
        # Trino keeps a zone with each value, and no result may depend on it.
        return value.astimezone([UTC, ZoneInfo("Asia/Tokyo")][place % 2]).isoformat(" ")
    if name in ("v0", "wide", "cash") and value is not None:
        return f"{value:f}"
    return "" if value is None else str(value)


class Trino(SourceKind):
    def __init__(self, world, server):
        super().__init__(world)
        self.server = server

    async def holding(self, rows):
        """The rows travel as one text, since Trino is slow to plan a long VALUES."""
        lines = ";".join(
            "|".join(_cell(place, *cell) for cell in row.items()) for place, row in enumerate(rows)
        )
        columns = ", ".join(
            f"""CAST(nullif(split_part(line, '|', {place}), '') AS {_TYPES[name]}) AS "{name.replace('"', '""')}" """
            for place, name in enumerate(rows[0], 1)
        )
        text = lines.replace("'", "''")
        return await self.selecting(f"SELECT {columns} FROM UNNEST(split('{text}', ';')) AS v (line)")

    async def selecting(self, select, kind="TABLE"):
        schema = await self.server.schema(f'CREATE {kind} {{}}."every.thing" AS {select}')
        address = {"host": HOST, "port": self.server.port, "user": USER, "password": ""}
        return await self.connect(schema, "every.thing", kind="TRINO", database=f"memory.{schema}", **address)
