import pytest

from chartside.assistant.providers import remote
from support.pgbouncer import pgbouncer
from support.turns import ROUTES, route_settings


@pytest.fixture(autouse=True)
def _short_waits_between_attempts(monkeypatch):
    monkeypatch.setattr(remote, "FIRST_WAIT_SECONDS", 0.001)


@pytest.fixture(scope="package")
def through_pooler(cluster_url):
    with pgbouncer(cluster_url) as through:
        yield through


@pytest.fixture(params=ROUTES[:2])
async def pair(request, open_world, provider, model_settings, through_pooler):
    """A world with a model and a `second` instance, direct and behind a pooler. `there` is its editor."""
    async with open_world(**model_settings) as world:
        settings = route_settings(request.param, world.database_url, through_pooler)
        if request.param != "direct":
            world.use(await world.another_instance(**settings))
        world.second = await world.another_instance(**settings)
        world.there = world.editor.at(world.second)
        yield world
    assert provider.rejected == []
