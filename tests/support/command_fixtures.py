import asyncio
import os
from types import SimpleNamespace
from unittest import mock

import pytest
from typer.testing import CliRunner

from chartside.cli.main import app
from support.databases import execute
from support.instances import environment
from support.pgbouncer import pgbouncer
from support.sources.remote_database import HOST, remote_cluster


@pytest.fixture
def command(tmp_path):
    """The command line in this process, which saves its start. Keywords are settings."""

    async def command(*arguments, input=None, **settings):
        with mock.patch.dict(os.environ, environment(**{"home": tmp_path / "home", **settings})):
            result = await asyncio.to_thread(
                CliRunner().invoke, app, list(map(str, arguments)), input, catch_exceptions=False
            )
        return SimpleNamespace(status=result.exit_code, output=result.output)

    return command


@pytest.fixture(scope="session")
def outside(tmp_path_factory):
    """A cluster that is reached over TCP, with passwords."""
    with remote_cluster(tmp_path_factory.mktemp("outside")) as cluster:
        yield cluster


@pytest.fixture
async def owned_database(outside):
    """An empty database whose user is its owner and no superuser, as at a hosting company."""
    address = await outside.database()
    await execute(outside.url, f"alter database {address.database} owner to {address.user}")
    await execute(outside.url, f"alter user {address.user} password 'p@ss/w:rd %'")
    return f"postgresql://{address.user}:p%40ss%2Fw%3Ard%20%25@{HOST}:{address.port}/{address.database}"


@pytest.fixture
def pooled_database(cluster_url, empty_database):
    """`empty_database`, through PgBouncer."""
    with pgbouncer(cluster_url) as through:
        yield through(empty_database)
