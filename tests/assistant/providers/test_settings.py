import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from chartside.assistant.providers import load
from chartside.assistant.providers.config import ModelConfig
from chartside.assistant.providers.load import check_config, open_model
from chartside.db.programs import SetupError
from chartside.resolvers.settings import Settings
from chartside.server.app import Chartside
from support.providers.provider_calls import ask

KEYS = (
    "OPENAI_API_KEY",
    "OPENAI_ADMIN_KEY",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "GOOGLE_API_KEY",
    "GEMINI_API_KEY",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AZURE_OPENAI_API_KEY",
    "DEEPSEEK_API_KEY",
    "OPENROUTER_API_KEY",
)


@pytest.mark.parametrize(
    ("config", "setting"),
    [
        (ModelConfig("gpt-4o"), "CHARTSIDE_MODEL must"),
        (ModelConfig("openai:"), "CHARTSIDE_MODEL must"),
        (ModelConfig("acme:one"), "CHARTSIDE_MODEL must"),
        (ModelConfig("openai:m", "localhost:8080"), "CHARTSIDE_MODEL_BASE_URL"),
        (ModelConfig("openai:m", "http://[::1"), "CHARTSIDE_MODEL_BASE_URL"),
        (ModelConfig("openai:m", "http://localhost:port"), "CHARTSIDE_MODEL_BASE_URL"),
        (ModelConfig("openai:gpt-4o"), "CHARTSIDE_MODEL_API_KEY or OPENAI_API_KEY"),
        (ModelConfig("anthropic:claude-sonnet-4-6"), "CHARTSIDE_MODEL_API_KEY or ANTHROPIC_API_KEY"),
        (ModelConfig("google:gemini-2.5-pro"), "CHARTSIDE_MODEL_API_KEY or GOOGLE_API_KEY"),
        (ModelConfig("azure:prod"), "CHARTSIDE_MODEL_BASE_URL"),
        (ModelConfig("azure:prod", "https://acme.openai.azure.com"), "or AZURE_OPENAI_API_KEY"),
        (ModelConfig("openrouter:a/b"), "or OPENROUTER_API_KEY"),
        (ModelConfig("openai:gpt-4o", api_key="two\nlines"), "CHARTSIDE_MODEL_API_KEY"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, config, setting):
    for key in KEYS:
        monkeypatch.delenv(key, raising=False)
    for function in (check_config, open_model):
        with pytest.raises(ValueError, match=setting):
            function(config)


@pytest.mark.parametrize("kind", load._PROVIDERS)
def test_a_missing_extra_stops_the_start_and_gives_the_command(monkeypatch, kind):
    extra = kind if kind in ("anthropic", "bedrock", "google") else "openai"
    settings = Settings(model=f"{kind}:m")
    with monkeypatch.context() as patch, pytest.raises(SetupError) as refusal:
        patch.setattr(sys, "path", [])  # as if nothing were installed
        Chartside(settings)
    assert f'`pip install ".[{extra}]"`' in str(refusal.value)
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    assert f"pydantic-ai-slim[{extra}]" in " ".join(project["optional-dependencies"][extra])


@pytest.mark.parametrize("base_url", [None, "https://API.openai.com/v1/"])
def test_a_providers_own_key_serves_its_own_host(monkeypatch, base_url):
    config = ModelConfig("openai:gpt-4o", base_url)
    monkeypatch.setenv("OPENAI_API_KEY", "")
    with pytest.raises(ValueError, match="needs a key"):
        check_config(config)
    monkeypatch.setenv("OPENAI_API_KEY", "from-the-environment")
    check_config(config)


async def test_the_given_key_is_sent_and_never_shown(connect, provider, wire):
    await ask(connect(wire, api_key="secret-key\n"))
    assert {"secret-key", "Bearer secret-key"} & set(provider.requests[0].headers.values())
    assert "secret" not in repr(ModelConfig("openai:m", api_key="secret-key"))


async def test_a_providers_own_key_never_goes_to_another_host(connect, provider, wire, monkeypatch):
    for key in KEYS:
        monkeypatch.setenv(key, "from-the-environment")
    await ask(connect(wire, api_key=None))
    assert "from-the-environment" not in str(provider.requests[0].headers)


async def test_openai_is_asked_not_to_store_replies(connect, provider):
    await ask(connect("openai-responses"))
    assert provider.requests[0].raw["store"] is False


@pytest.mark.parametrize(("name", "field"), [("llama3", "max_tokens"), ("gpt-5.6", "max_completion_tokens")])
async def test_the_limit_has_the_name_that_the_model_obeys(connect, provider, name, field):
    await ask(connect("openai", model=f"openai:{name}", max_output_tokens=77))
    assert provider.requests[0].raw[field] == 77


def test_only_the_chosen_provider_is_imported(provider):
    program = f"""
import sys
from chartside.assistant.providers.load import ModelConfig, check_config, open_model
loaded = lambda: print(*sorted({{"pydantic_ai", "openai", "anthropic", "google.genai"}} & set(sys.modules)))
config = ModelConfig("openai:m", {provider.base_url()!r})
check_config(config)
loaded()
open_model(config)
loaded()
"""
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert (output.stdout, output.stderr) == ("\nopenai pydantic_ai\n", "")
