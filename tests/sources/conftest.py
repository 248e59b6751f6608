import pytest

from support import source_kinds


@pytest.fixture(scope="module")
def reader(shared_world):
    return shared_world.server.services.data


@pytest.fixture(scope="module", params=["upload", "postgresql"])
def source_kind(request, shared_world):
    if request.param == "upload":
        return source_kinds.Upload(shared_world)
    return source_kinds.Postgres(shared_world, request.getfixturevalue("remote"))
