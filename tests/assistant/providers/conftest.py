from dataclasses import replace

import pytest

from chartside.assistant.providers import remote
from chartside.assistant.providers.config import ModelConfig
from chartside.assistant.providers.load import open_model
from support.providers.provider import ScriptedProvider

MODELS = {
    "openai": "openai:gpt-4o",
    "openai-responses": "openai-responses:gpt-5.4",
    "anthropic": "anthropic:claude-sonnet-4-6",
    "google": "google:gemini-3-flash-preview",
    "azure": "azure:gpt-5.4",
    "azure-chat": "azure-chat:gpt-4o",
    "bedrock": "bedrock:global.anthropic.claude-sonnet-4-6",
    "deepseek": "deepseek:deepseek-v4-pro",
    "ollama": "ollama:gpt-oss:20b",
    "openrouter": "openrouter:google/gemini-3-flash-preview",
}
# The others share their code with one of these, and are tested where they differ.
WIRES = ["openai", "openai-responses", "anthropic", "google", "bedrock"]


@pytest.fixture(autouse=True)
def _fake_aws_account(monkeypatch):
    for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN", "AWS_BEARER_TOKEN_BEDROCK"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "fake-id")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "fake-secret")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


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


@pytest.fixture(params=WIRES)
def wire(request):
    return request.param


@pytest.fixture(scope="module")
async def connect(running_provider):
    """A model on the scripted provider, in a wire format and with any other settings."""
    opened = {}

    def connect(wire, **settings):
        if wire == "bedrock":
            pytest.importorskip("boto3", reason="needs the bedrock extra")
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
