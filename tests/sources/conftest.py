import pytest

from support import source_kinds
from support.mysql import MySql, mysql_server


@pytest.fixture(scope="session")
def mysql(tmp_path_factory):
    with mysql_server(tmp_path_factory.mktemp("mysql")) as server:
        yield server


@pytest.fixture(scope="module")
def reader(shared_world):
    return shared_world.server.services.data


@pytest.fixture(scope="module", params=["upload", "postgresql", "mysql"])
def source_kind(request, shared_world):
    if request.param == "upload":
        return source_kinds.Upload(shared_world)
    if request.param == "mysql":
        return MySql(shared_world, request.getfixturevalue("mysql"))
    return source_kinds.Postgres(shared_world, request.getfixturevalue("remote"))
