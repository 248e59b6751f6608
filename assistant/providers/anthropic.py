"""Anthropic's Messages API."""

from anthropic import AsyncAnthropic, DefaultAioHttpClient
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.providers.anthropic import AnthropicProvider

from .backend import CLIENT_OPTIONS, Backend, CachesToolSchemas
from .config import Endpoint


class _Model(CachesToolSchemas, AnthropicModel):
    pass


def connect(endpoint: Endpoint) -> Backend:
    client = DefaultAioHttpClient(**CLIENT_OPTIONS)
    sdk = AsyncAnthropic(
        base_url=endpoint.url, api_key=endpoint.key, http_client=client, timeout=client.timeout, max_retries=0
    )
    return Backend(
        _Model(endpoint.model_name, provider=AnthropicProvider(anthropic_client=sdk)), client.aclose
    )
