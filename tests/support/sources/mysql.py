"""A MariaDB server on a free loopback port. CHARTSIDE_TEST_MYSQLD names a MySQL server program to use instead."""

import os
import secrets
import shutil
import subprocess
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pymysql

from chartside.sources.connections.address import RemoteAddress
from support.sources.random_charts import TEXTS
from support.sources.remote_database import HOST, free_port
from support.sources.source_kinds import SourceKind

# No result may depend on these. The server has no zone tables either.
ODD_DEFAULTS = (
    "--default-time-zone=+05:45",
    "--character-set-server=latin1",
    "--sql-mode=ANSI,NO_BACKSLASH_ESCAPES,ONLY_FULL_GROUP_BY,PAD_CHAR_TO_FULL_LENGTH,NO_ZERO_DATE",
    "--local-infile=1",
)


@dataclass(frozen=True)
class MySqlServer:
    port: int
    home: Path

    @contextmanager
    def cursor(self, database=None):
        """As the superuser, over the socket."""
        connection = pymysql.connect(
            unix_socket=str(self.home / "socket"),
            user="root",
            database=database,
            autocommit=True,
            client_flag=pymysql.constants.CLIENT.MULTI_STATEMENTS,
            init_command="SET sql_mode = 'ALLOW_INVALID_DATES', time_zone = '+00:00'",
        )
        with closing(connection), connection.cursor() as cursor:
            yield cursor

    def execute(self, sql, database=None):
        with self.cursor(database) as cursor:
            cursor.execute(sql)
            rows = cursor.fetchall()
            while cursor.nextset():
                pass
            return rows

    def database(self, script="DO 0", grant="ALL ON {database}.*"):
        """Runs a script in a new database, and gives the address of a user with that grant."""
        name = f"db{secrets.token_hex(6)}"
        address = RemoteAddress(HOST, self.port, name, f"u{name}", f"ž{secrets.token_hex(8)}", kind="MYSQL")
        self.execute(
            f"""CREATE DATABASE {name} CHARACTER SET utf8mb4; USE {name}; {script};
            CREATE USER {address.user}@'{HOST}' IDENTIFIED BY '{address.password}';
            GRANT {grant.format(database=name)} TO {address.user}@'{HOST}'"""
        )
        return address


@contextmanager
def mysql_server(home, *options, tls=False):
    path = f"{os.environ['PATH']}:/usr/sbin"
    mysqld = os.environ.get("CHARTSIDE_TEST_MYSQLD")
    program = mysqld or shutil.which("mariadbd", path=path)
    assert program, "MariaDB is not installed: run scripts/setup --tests."
    common = ["--no-defaults", f"--datadir={home / 'data'}", *["--user=root"] * (os.geteuid() == 0)]
    if mysqld:
        install, options = (
            [mysqld, *common, "--initialize-insecure"],
            ("--mysqlx=0", "--skip-log-bin", *options),
        )
    else:
        install = [
            shutil.which("mariadb-install-db", path=path),
            *common,
            "--auth-root-authentication-method=normal",
        ]
        common.append("--innodb-log-file-size=8M")
    if not tls:
        options = ("--tls-version=" if mysqld else "--skip-ssl", *options)
    subprocess.run(install, check=True, capture_output=True)
    server = MySqlServer(free_port(), home)
    listening = [f"--bind-address={HOST}", f"--port={server.port}", f"--socket={home / 'socket'}"]
    settings = [
        "--skip-name-resolve",
        "--innodb-flush-log-at-trx-commit=0",
        f"--log-error={home / 'log.err'}",
    ]
    with subprocess.Popen([program, *common, *listening, *settings, *ODD_DEFAULTS, *options]) as process:
        try:
            while not (home / "socket").exists():
                assert process.poll() is None, (home / "log.err").read_text()
                time.sleep(0.1)
            time.sleep(0.1)  # it listens a moment after it has made the socket
            server.execute("DO 0")
            yield server
        finally:
            process.kill()


class MySql(SourceKind):
    TYPES = {  # noqa: RUF012
        TEXTS[0]: "text",
        "varchar": "varchar(20) CHARACTER SET latin2",
        "enum": "enum('fine', 'sad')",
        "uuid": "char(40)",
        "v0": "decimal(20, 2)",
        "wide": "decimal(40, 12)",
        "int": "int",
        "big": "bigint unsigned",
        "double": "double",
        "real": "float",
        "cash": "decimal(10, 2)",
        "day": "date",
        "wall": "datetime",
        "instant": "timestamp NULL",
        "flag": "bool",
    }

    def __init__(self, world, server):
        super().__init__(world)
        self.server = server

    async def holding(self, rows):
        columns = ", ".join(f"`{name.replace('`', '``')}` {self.TYPES[name]}" for name in rows[0])
        address = self.server.database(f"CREATE TABLE `every.thing` ({columns})")
        stored = [[self.stored(place, *cell) for cell in row.items()] for place, row in enumerate(rows)]
        with self.server.cursor(address.database) as cursor:
            cursor.executemany(
                f"INSERT INTO `every.thing` VALUES ({', '.join(['%s'] * len(rows[0]))})", stored
            )
        return await self.table(address, "every.thing")

    async def table(self, address, name):
        fields = {
            each: getattr(address, each) for each in ("host", "port", "database", "user", "password", "kind")
        }
        return await self.connect(address.database, name, **fields)

    @staticmethod
    def stored(place, name, value):
        """Dates that are in no calendar count as missing."""
        if value is None and name in ("day", "wall", "instant"):
            return [None, "0000-00-00", "2026-00-10", "2026-02-31"][place % (2 if name == "instant" else 4)]
        return value.astimezone(UTC) if isinstance(value, datetime) and value.tzinfo else value
