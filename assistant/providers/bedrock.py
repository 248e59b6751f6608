"""Amazon Bedrock's Converse API."""

from typing import Any

import anyio.to_thread
import boto3
from botocore import UNSIGNED
from botocore.config import Config
from pydantic_ai.models.bedrock import BedrockConverseModel
from pydantic_ai.providers.bedrock import BedrockProvider

from .backend import CONNECT_SECONDS, MAX_CONNECTIONS, Backend, CachesToolSchemas
from .config import Endpoint
from .load import aws_region

_READ_SECONDS = 3600  # only frees a thread that was left behind: a call has its own timer for silence


class _Model(CachesToolSchemas, BedrockConverseModel):
    def request_stream(self, *arguments: Any, **options: Any) -> Any:
        # boto3 blocks, so each open stream holds a thread, and anyio allows 40 by default.
        threads = anyio.to_thread.current_default_thread_limiter()
        threads.total_tokens = max(threads.total_tokens, MAX_CONNECTIONS)
        return super().request_stream(*arguments, **options)


def connect(endpoint: Endpoint) -> Backend:
    """With no key, requests are signed with whatever AWS credentials boto3 finds."""
    config = Config(
        connect_timeout=CONNECT_SECONDS,
        read_timeout=_READ_SECONDS,
        max_pool_connections=MAX_CONNECTIONS,
        retries={"total_max_attempts": 1},
        signature_version=UNSIGNED if endpoint.key else "v4",
    )
    client = boto3.Session().client("bedrock-runtime", aws_region(), endpoint_url=endpoint.url, config=config)

    def add_key(request: Any, **_: object) -> None:
        request.headers["Authorization"] = f"Bearer {endpoint.key}"

    async def close() -> None:
        client.close()

    if endpoint.key:
        client.meta.events.register("request-created", add_key)
    return Backend(_Model(endpoint.model_name, provider=BedrockProvider(bedrock_client=client)), close)
