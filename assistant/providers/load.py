"""Turns settings into a model, importing only the provider that they name."""

import os
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pkgutil import resolve_name
from typing import NamedTuple
from urllib.parse import urlsplit

from .config import NO_KEY, Endpoint, ModelConfig
from .model import Model


class _Provider(NamedTuple):
    connect: str  # "module:function", in this package
    url: str | None = None  # None: each customer has an address of their own
    key_variables: tuple[str, ...] = ()
    api_path: str = ""  # added to a base URL that has no path


_OPENAI = ("https://api.openai.com/v1", ("OPENAI_API_KEY",))
_AZURE = (None, ("AZURE_OPENAI_API_KEY",), "/openai/v1")
_PROVIDERS = {
    "openai": _Provider("openai:connect_chat", *_OPENAI),
    "openai-responses": _Provider("openai:connect_responses", *_OPENAI),
    "anthropic": _Provider("anthropic:connect", "https://api.anthropic.com", ("ANTHROPIC_API_KEY",)),
    "google": _Provider(
        "google:connect", "https://generativelanguage.googleapis.com", ("GOOGLE_API_KEY", "GEMINI_API_KEY")
    ),
    "azure": _Provider("openai:connect_azure_responses", *_AZURE),
    "azure-chat": _Provider("openai:connect_azure_chat", *_AZURE),
    "bedrock": _Provider("bedrock:connect", None, ("AWS_BEARER_TOKEN_BEDROCK",)),
    "deepseek": _Provider("openai:connect_deepseek", "https://api.deepseek.com", ("DEEPSEEK_API_KEY",)),
    "ollama": _Provider("openai:connect_ollama", "http://127.0.0.1:11434/v1", (), "/v1"),
    "openrouter": _Provider("openrouter:connect", "https://openrouter.ai/api/v1", ("OPENROUTER_API_KEY",)),
}
# The extra that each module here needs, and the SDK that it installs.
_EXTRAS = {
    "anthropic": ("anthropic", "anthropic"),
    "bedrock": ("bedrock", "boto3"),
    "google": ("google", "google-genai"),
    "openai": ("openai", "openai"),
    "openrouter": ("openai", "openai"),
}
_AZURE_DOMAINS = (".openai.azure.com", ".services.ai.azure.com", ".cognitiveservices.azure.com")


def check_config(config: ModelConfig) -> None:
    """Raises ValueError for a setting that cannot work. Imports no provider."""
    resolve(config)


def open_model(config: ModelConfig) -> Model:
    """Slow, for its imports; does not call the model. Raises as `check_config` does."""
    kind, endpoint = resolve(config)

    import pydantic_ai

    from .remote import RemoteModel

    pydantic_ai.BANNER_ENABLED = False  # and with it, the version check
    return RemoteModel(
        config, resolve_name(f"{__package__}.{_PROVIDERS[kind].connect}")(endpoint), endpoint.key
    )


def resolve(config: ModelConfig) -> tuple[str, Endpoint]:
    """The kind of provider, and where and with which key to reach it."""
    kind, _, name = config.model.partition(":")
    if kind not in _PROVIDERS or not name.strip():
        raise ValueError(
            f"CHARTSIDE_MODEL must be provider:name, where the provider is one of {', '.join(_PROVIDERS)}; "
            f"it is {config.model!r}."
        )
    if kind == "openai":
        kind = _openai_compatible_kind(config.base_url)
    _require_sdk(kind, config.model)
    url = _url(kind, config.base_url)
    return kind, Endpoint(name, url, _key(config, kind, url), config.effort)


def aws_region() -> str:
    if region := os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION"):
        return region
    raise ValueError("Bedrock needs a region: set AWS_REGION.")


def _require_sdk(kind: str, model: str) -> None:
    extra, sdk = _EXTRAS[_PROVIDERS[kind].connect.partition(":")[0]]
    try:
        version(sdk)
    except PackageNotFoundError:
        raise ValueError(
            f'{model} needs the {extra} extra: in a clone, run `pip install ".[{extra}]"`.'
        ) from None


def _openai_compatible_kind(base_url: str | None) -> str:
    """Some hosts that speak OpenAI's API have rules of their own."""
    if not base_url:
        return "openai-responses"  # OpenAI's newer models can reason and call tools on this API alone
    return next(
        (kind for kind in ("azure-chat", "deepseek", "openrouter") if _is_own_host(kind, base_url)), "openai"
    )


def _url(kind: str, base_url: str | None) -> str:
    provider = _PROVIDERS[kind]
    default = f"https://bedrock-runtime.{aws_region()}.amazonaws.com" if kind == "bedrock" else provider.url
    if not (url := base_url or default):
        raise ValueError("Azure needs CHARTSIDE_MODEL_BASE_URL, such as https://NAME.openai.azure.com.")
    _origin(url)
    return url if urlsplit(url).path.strip("/") else url.rstrip("/") + provider.api_path


def _origin(url: str) -> tuple[str, str, int | None]:
    with suppress(ValueError):
        address = urlsplit(url)
        if address.scheme in ("http", "https") and address.hostname:
            return address.scheme, address.hostname, address.port
    raise ValueError("CHARTSIDE_MODEL_BASE_URL must be an address that starts with http:// or https://.")


def _is_own_host(kind: str, url: str) -> bool:
    """Whether the address is the provider's, and not that of a gateway."""
    if own_url := _PROVIDERS[kind].url:
        return _origin(url) == _origin(own_url)
    scheme, host, _ = _origin(url)
    if kind == "bedrock":
        services = (f"bedrock-runtime{fips}.{aws_region()}" for fips in ("", "-fips"))
        domains = tuple(f".{each}{private}.amazonaws.com" for each in services for private in ("", ".vpce"))
        return scheme == "https" and f".{host}".endswith(domains)
    return scheme == "https" and host.endswith(_AZURE_DOMAINS)


def _key(config: ModelConfig, kind: str, url: str) -> str:
    variables = _PROVIDERS[kind].key_variables if _is_own_host(kind, url) else ()
    key = next(filter(None, [config.api_key, *map(os.environ.get, variables)]), "").strip()
    settings = " or ".join(["CHARTSIDE_MODEL_API_KEY", *variables[:1]])
    if not (key.isascii() and key.isprintable()):
        raise ValueError(f"The key in {settings} has a character that no key has.")
    if key or not variables:
        return key or NO_KEY
    if kind == "bedrock":
        return ""  # requests are signed with the machine's AWS credentials
    raise ValueError(f"{config.model} needs a key: set {settings}.")
