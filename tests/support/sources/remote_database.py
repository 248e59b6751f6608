"""A second PostgreSQL cluster on a free loopback port, standing in for a team's own database."""

import secrets
import socket
from contextlib import contextmanager
from dataclasses import dataclass

import asyncpg

from chartside.db.cluster import LocalCluster
from chartside.sources.connections.address import RemoteAddress
from support.databases import create_database, execute

HOST = "127.0.0.1"


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


@dataclass(frozen=True)
class RemoteCluster:
    url: str  # as the superuser, over the socket
    port: int
    cluster: LocalCluster

    def url_of(self, address):
        return self.url.replace("/postgres?", f"/{address.database}?")

    async def database(self, script=""):
        """Runs a script in a new database, and gives the address of a user who may do all in `public`."""
        url = await create_database(self.url)
        [(name,)] = await execute(url, "SELECT current_database()")
        address = RemoteAddress(HOST, self.port, name, f"user_{name}", secrets.token_hex(8))
        connection = await asyncpg.connect(url)
        try:
            await connection.execute(
                f"""CREATE USER {address.user} PASSWORD '{address.password}'; {script};
                GRANT ALL ON ALL TABLES IN SCHEMA public TO {address.user};
                GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO {address.user}"""
            )
        finally:
            await connection.close()
        return address


@contextmanager
def remote_cluster(home):
    port = free_port()
    settings = {"listen_addresses": HOST, "port": str(port), "fsync": "off", "shared_buffers": "16MB"}
    cluster = LocalCluster(home, settings)
    with cluster as url:
        yield RemoteCluster(url, port, cluster)
