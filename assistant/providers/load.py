"""Turns settings into a model, importing only the provider that they name."""

import os
from contextlib import suppress
from pkgutil import resolve_name
from typing import NamedTuple
from urllib.parse import urlsplit

from .config import ModelConfig
from .model import Model


class _Provider(NamedTuple):
    connect: str
    url: str
    key_variables: tuple[str, ...]


_OPENAI = ("https://api.openai.com/v1", ("OPENAI_API_KEY",))
_PROVIDERS = {
    "openai": _Provider("openai:connect_chat", *_OPENAI),
    "openai-responses": _Provider("openai:connect_responses", *_OPENAI),
    "anthropic": _Provider("anthropic:connect", "https://api.anthropic.com", ("ANTHROPIC_API_KEY",)),
    "google": _Provider(
        "google:connect", "https://generativelanguage.googleapis.com", ("GOOGLE_API_KEY", "GEMINI_API_KEY")
    ),
}
# Given no key, each SDK would send the one in the environment to any host.
_NO_KEY = "none"


def check_config(config: ModelConfig) -> None:
    """Raises ValueError for a setting that cannot work. Imports no provider."""
    _resolve(config)


def open_model(config: ModelConfig) -> Model:
    """Slow, for its imports; makes no request. Raises as `check_config` does."""
    provider, name, url, key = _resolve(config)

    import pydantic_ai

    from .remote import RemoteModel

    pydantic_ai.BANNER_ENABLED = False  # and with it, the version check
    return RemoteModel(config, resolve_name(f"{__package__}.{provider.connect}")(name, url, key))


def _resolve(config: ModelConfig) -> tuple[_Provider, str, str, str]:
    kind, _, name = config.model.partition(":")
    if kind not in _PROVIDERS or not name.strip():
        raise ValueError(
            f"CHARTSIDE_MODEL must be provider:name, where the provider is one of {', '.join(_PROVIDERS)}; "
            f"it is {config.model!r}."
        )
    if kind == "openai" and not config.base_url:
        kind = "openai-responses"  # OpenAI's newer models can reason and call tools on this API alone
    provider = _PROVIDERS[kind]
    url = config.base_url or provider.url
    return provider, name, url, _key(config, provider, url)


def _origin(url: str) -> tuple[str, str, int | None]:
    with suppress(ValueError):
        address = urlsplit(url)
        if address.scheme in ("http", "https") and address.hostname:
            return address.scheme, address.hostname, address.port
    raise ValueError("CHARTSIDE_MODEL_BASE_URL must be an address that starts with http:// or https://.")


def _key(config: ModelConfig, provider: _Provider, url: str) -> str:
    own_host = _origin(url) == _origin(provider.url)
    offered = [config.api_key, *map(os.environ.get, provider.key_variables if own_host else ())]
    key = next(filter(None, offered), "").strip()
    settings = f"CHARTSIDE_MODEL_API_KEY or {provider.key_variables[0]}"
    if not (key.isascii() and key.isprintable()):
        raise ValueError(f"The key in {settings} has a character that no key has.")
    if own_host and not key:
        raise ValueError(f"{config.model} needs a key: set {settings}.")
    return key or _NO_KEY
