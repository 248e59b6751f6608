from types import SimpleNamespace

import pytest

from support.sources.remote_database import remote_cluster

SALES = """create table sales (day date, region text, amount numeric);
    insert into sales values ('2026-01-05', 'EU', 1.10), ('2026-01-20', 'EU', 2.20), ('2026-02-01', 'US', 4)"""


@pytest.fixture(scope="session")
def remote(tmp_path_factory):
    with remote_cluster(tmp_path_factory.mktemp("remote")) as cluster:
        yield cluster


@pytest.fixture
async def remote_database(remote):
    """A team's own database; `input` is its address as createConnection takes it."""
    address = await remote.database(SALES)
    input = {name: getattr(address, name) for name in ("host", "port", "database", "user", "password")}
    return SimpleNamespace(port=address.port, input=input, url=remote.url_of(address))
