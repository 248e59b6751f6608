"""The metadata, and the columns that many tables share."""

from datetime import datetime
from typing import Any

from sqlalchemy import Boolean, Column, DateTime, ForeignKey, MetaData, Text, func, text
from sqlalchemy.dialects.postgresql import ARRAY

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pkey",
        "fk": "%(table_name)s_%(column_0_name)s_fkey",
        "uq": "%(table_name)s_%(column_0_N_name)s_key",
        "ix": "%(table_name)s_%(column_0_N_name)s_idx",
    }
)

Id = Text(collation="C")
Timestamp = DateTime(timezone=True)


def id_column() -> Column[str]:
    return Column("id", Id, primary_key=True)


def reference(name: str, table: str, on_delete: str = "CASCADE", **options: Any) -> Column[str]:
    return Column(name, Id, ForeignKey(f"{table}.id", ondelete=on_delete), **{"nullable": False, **options})


def team_column() -> Column[str]:
    """For a table whose parent row already refers to the team."""
    return Column("team_id", Id, nullable=False)


def required(name: str, type_: Any = Text, **options: Any) -> Column[Any]:
    return Column(name, type_, nullable=False, **options)


def flag(name: str, default: bool = False) -> Column[bool]:
    return Column(name, Boolean, nullable=False, server_default=text(str(default).lower()))


def id_list(name: str) -> Column[Any]:
    return Column(name, ARRAY(Id), nullable=False, server_default="{}")


def stamp(name: str = "created_at") -> Column[datetime]:
    return Column(name, Timestamp, nullable=False, server_default=func.now())
