"""The kinds of database that can be connected. Each has a folder with its dialect, its catalog and its link."""

from enum import StrEnum

from .link import Driver
from .mysql.link import MYSQL
from .postgresql.link import POSTGRESQL
from .trino.link import TRINO


class ConnectionKind(StrEnum):
    POSTGRESQL = "POSTGRESQL"
    MYSQL = "MYSQL"
    TRINO = "TRINO"


DRIVERS: dict[str, Driver] = {
    ConnectionKind.POSTGRESQL: POSTGRESQL,
    ConnectionKind.MYSQL: MYSQL,
    ConnectionKind.TRINO: TRINO,
}
