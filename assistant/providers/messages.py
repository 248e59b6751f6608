"""A prompt as pydantic-ai's messages, in a shape that the strictest provider accepts."""

import hashlib
import re
from collections.abc import Iterator
from itertools import count
from typing import Any

import orjson
from pydantic_ai import messages as ai
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from .model import AssistantSaid, Prompt, UserSaid
from .reasoning import stored_reasoning
from .text import storable, storable_json

NOTHING = "(empty)"
OPENING = "(The conversation starts with your message.)"
CONTINUE = "(Continue.)"


class MessageList:
    """Starts and ends with a request, and alternates, with no empty content."""

    def __init__(self, prompt: Prompt, model: Model[Any], model_name: str) -> None:
        self.messages: list[ai.ModelMessage] = []
        self._provider = model.system
        self._model_name = model_name
        self._has_cache_points = bool(model.profile.get("supports_cache"))
        # Claude refuses its reasoning once anything before it has changed. Others refuse a call without it.
        self._drops_stale_reasoning = model.system == "anthropic" or "claude" in model.model_name
        self._call_numbers = count(1)
        self._hash = hashlib.sha256(ascii(prompt.instructions).encode() + orjson.dumps(list(prompt.tools)))
        for said in _alternating(prompt):
            if isinstance(said, UserSaid):
                self._add_request(said)
            else:
                self._add_response(said)

    @property
    def digest(self) -> str:
        """Of the instructions, the tools and the messages so far."""
        return self._hash.hexdigest()[:16]

    def _add_request(self, said: UserSaid) -> None:
        content: list[ai.UserContent] = [
            ai.BinaryContent(each.content, media_type=each.media_type) for each in said.attachments
        ]
        if said.facts and self._has_cache_points:
            # The next turn repeats this message without its facts, so a cache entry must end before them.
            content += [_not_empty(said.text), ai.CachePoint(), storable(said.facts)]
        else:
            content.append(_not_empty(_joined(said.text, said.facts)))
        only_text = content[0] if len(content) == 1 and isinstance(content[0], str) else None
        self.messages.append(ai.ModelRequest([ai.UserPromptPart(only_text or content)]))
        self._hash.update(ascii((said.text, said.facts)).encode())

    def _add_response(self, said: AssistantSaid) -> None:
        parts: list[ai.ModelResponsePart] = [ai.TextPart(storable(said.text))] if said.text else []
        results: list[ai.ModelRequestPart] = []
        # Stored ids may be missing, repeated or another provider's. Nine letters and digits suit all.
        ids = [f"call{next(self._call_numbers):05}" for _ in said.calls]
        new_ids = {call.id: new_id for (call, _), new_id in zip(said.calls, ids, strict=True)}
        for (call, result), call_id in zip(said.calls, ids, strict=True):
            reasoning = stored_reasoning(call, self._model_name)
            if not self._drops_stale_reasoning or reasoning.prompt_digest == self.digest:
                at = len(parts) if results else 0  # a response opens with its reasoning
                parts[at:at] = reasoning.thinking_parts(self._provider, new_ids)
            name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed"
            parts.append(
                ai.ToolCallPart(
                    name,
                    _valid_arguments(call.arguments),
                    call_id,
                    provider_name=self._provider,
                    provider_details=reasoning.call_details,
                )
            )
            results.append(ai.ToolReturnPart(name, _not_empty(result), call_id))
        self.messages.append(ai.ModelResponse(parts, provider_name=self._provider))
        if results:
            self.messages.append(ai.ModelRequest(results))
        self._hash.update(ascii((said, len(parts))).encode())


def to_parameters(prompt: Prompt) -> ModelRequestParameters:
    # Strict mode makes the model write every key, and in a patch a key's absence has a meaning.
    tools = [
        ToolDefinition(
            name=tool.name, description=tool.description, parameters_json_schema=tool.parameters, strict=False
        )
        for tool in prompt.tools
    ]
    instructions = storable(_joined(prompt.instructions))
    parts = [ai.InstructionPart(instructions)] if instructions else []
    return ModelRequestParameters(function_tools=tools, instruction_parts=parts)


def _alternating(prompt: Prompt) -> list[UserSaid | AssistantSaid]:
    history: list[UserSaid | AssistantSaid] = []
    for said in _with_content(prompt):
        match history[-1:], said:
            case [UserSaid() as last], UserSaid():
                history[-1] = UserSaid(
                    _joined(last.text, last.facts, said.text), last.attachments + said.attachments, said.facts
                )
            case [AssistantSaid(calls=()) as last], AssistantSaid():
                history[-1] = AssistantSaid(_joined(last.text, said.text), said.calls)
            case _:
                history.append(said)
    if not history or isinstance(history[0], AssistantSaid):
        history.insert(0, UserSaid(OPENING))
    if isinstance(history[-1], AssistantSaid) and not history[-1].calls:
        history.append(UserSaid(CONTINUE))
    return history


def _with_content(prompt: Prompt) -> Iterator[UserSaid | AssistantSaid]:
    for said in prompt.history:
        if isinstance(said, UserSaid):
            yield said
        elif said.calls and not prompt.tools:
            # Some providers refuse calls to tools that the request does not define. What a tool
            # returned is data, so it must not look like the assistant's own words.
            if text := _joined(said.text):
                yield AssistantSaid(text)
            for call, result in said.calls:
                yield UserSaid(f"(Your tool call {call.name} {call.arguments} returned this data: {result})")
        elif (text := _joined(said.text)) or said.calls:
            yield AssistantSaid(text, said.calls)


def _joined(*texts: str) -> str:
    return "\n\n".join(text for text in texts if storable(text).strip())


def _not_empty(text: str) -> str:
    return storable(_joined(text)) or NOTHING


def _valid_arguments(arguments: str) -> str | dict[str, str]:
    """pydantic-ai wraps what it cannot parse in an object, but lets NaN and Infinity through."""
    text = storable_json(arguments) or "{}"
    try:
        orjson.loads(text)
    except orjson.JSONDecodeError:
        return {ai.INVALID_JSON_KEY: text}
    return text
