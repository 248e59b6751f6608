from dataclasses import replace

import pytest

from chartside.assistant.providers import remote
from chartside.assistant.providers.config import ModelConfig
from chartside.assistant.providers.load import open_model
from support.provider import ScriptedProvider

MODELS = {
    "openai": "openai:gpt-4o",
    "openai-responses": "openai-responses:gpt-5.4",
    "anthropic": "anthropic:claude-sonnet-4-6",
    "google": "google:gemini-3-flash-preview",
}


@pytest.fixture(scope="module")
def running_provider():
    with ScriptedProvider() as provider:
        yield provider


@pytest.fixture
def provider(running_provider, monkeypatch):
    monkeypatch.setattr(remote, "FIRST_WAIT_SECONDS", 0.001)
    running_provider.reset()
    yield running_provider
    assert running_provider.rejected == []


@pytest.fixture(params=MODELS)
def wire(request):
    return request.param


@pytest.fixture(scope="module")
async def connect(running_provider):
    """A model on the scripted provider, in a wire format and with any other settings."""
    opened = {}

    def connect(wire, **settings):
        config = ModelConfig(MODELS[wire], running_provider.base_url(wire), api_key="secret-key")
        config = replace(config, **settings)
        if config not in opened:
            opened[config] = open_model(config)
        return opened[config]

    yield connect
    for model in opened.values():
        await model.close()


@pytest.fixture
def model(connect, provider, wire):
    return connect(wire)
