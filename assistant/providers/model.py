"""What a turn needs from a language model, free of any provider's types."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Protocol

from chartside.core.errors import ErrorCode, Failure


@dataclass(frozen=True, slots=True)
class Attachment:
    media_type: str
    content: bytes
    pages: int | None = None  # of a PDF; without it, an estimate must allow for a full context window


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # as the model wrote them, so possibly not JSON
    provider_data: str | None = None  # opaque; goes back with the call (Google's thought signature)


@dataclass(frozen=True, slots=True)
class UserSaid:
    text: str
    attachments: tuple[Attachment, ...] = ()


@dataclass(frozen=True, slots=True)
class AssistantSaid:
    """One response. Each call travels with its result, so that the two cannot be split."""

    text: str
    calls: tuple[tuple[ToolCall, str], ...] = ()


@dataclass(frozen=True, slots=True)
class ToolDefinition:
    name: str
    description: str
    parameters: dict[str, Any]  # a JSON schema


@dataclass(frozen=True, slots=True)
class Prompt:
    instructions: str
    history: Sequence[UserSaid | AssistantSaid]
    tools: Sequence[ToolDefinition] = ()


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int
    output_tokens: int
    cost_usd: Decimal | None  # None: the model has no known price


@dataclass(frozen=True, slots=True)
class Finished:
    calls: tuple[ToolCall, ...]
    usage: Usage | None  # None: the provider reported none
    cut_short: bool = False  # the reply reached the limit on output tokens


class ModelFailed(Failure):
    def __init__(self, message: str, *, billed: bool) -> None:
        super().__init__(ErrorCode.MODEL_FAILED, message)
        self.billed = billed  # False only where the provider surely did no work


class Model(Protocol):
    name: str

    def estimate(self, prompt: Prompt) -> Usage:
        """The most that this call can use."""

    def stream(self, prompt: Prompt) -> AsyncGenerator[str | Finished, None]:
        """Pieces of text that PostgreSQL can store, then one Finished; or ModelFailed."""

    async def close(self) -> None: ...
