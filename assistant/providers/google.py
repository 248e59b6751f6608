"""Google's Gemini API."""

import httpx2
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.providers.google import GoogleProvider

from .backend import CLIENT_OPTIONS, Backend, CachesToolSchemas
from .config import Endpoint


class _Model(CachesToolSchemas, GoogleModel):
    pass


def connect(endpoint: Endpoint) -> Backend:
    client = httpx2.AsyncClient(**CLIENT_OPTIONS)
    return Backend(
        _Model(
            endpoint.model_name,
            provider=GoogleProvider(api_key=endpoint.key, base_url=endpoint.url, http_client=client),
        ),
        client.aclose,
    )
