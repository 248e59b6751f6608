"""A prompt as pydantic-ai's messages, in a shape that the strictest provider accepts."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import orjson
from pydantic_ai import messages as ai
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from .model import AssistantSaid, Prompt, ToolCall, UserSaid
from .text import storable, storable_json

NOTHING = "(empty)"
OPENING = "(The conversation starts with your message.)"
CONTINUE = "(Continue.)"


def to_messages(prompt: Prompt, provider: str, model: str) -> list[ai.ModelMessage]:
    """Starts and ends with a request, and alternates, with no empty content."""
    numbers = count(1)
    messages: list[ai.ModelMessage] = []
    history = _alternating(prompt)
    last_request = max(place for place, said in enumerate(history) if isinstance(said, UserSaid))
    for place, said in enumerate(history):
        if isinstance(said, UserSaid):
            messages.append(_request(said))
            continue
        parts: list[ai.ModelResponsePart] = [ai.TextPart(storable(said.text))] if said.text else []
        results: list[ai.ModelRequestPart] = []
        for call, result in said.calls:
            kept = _kept(call, model)
            if place > last_request and "thoughts" in kept and kept["bound_to"] == _binding(prompt):
                at = len(parts) if results else 0  # a response opens with its reasoning
                parts[at:at] = [ai.ThinkingPart(**each, provider_name=provider) for each in kept["thoughts"]]
            # Stored ids may be missing, repeated or another provider's. Nine letters and digits suit all.
            part = _call(call, f"call{next(numbers):05}", provider, kept.get("details"))
            parts.append(part)
            results.append(ai.ToolReturnPart(part.tool_name, _filled(result), part.tool_call_id))
        messages.append(ai.ModelResponse(parts, provider_name=provider))
        if results:
            messages.append(ai.ModelRequest(results))
    return messages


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


def provider_data(
    part: ai.ToolCallPart, thoughts: Sequence[ai.ThinkingPart], prompt: Prompt, model: str
) -> str | None:
    """What must go back with a call, to the model that made it and no other."""
    kept: dict[str, Any] = {"details": part.provider_details} if part.provider_details else {}
    if signed := [each for each in thoughts if each.signature]:
        kept["thoughts"] = [
            {"id": each.id, "content": each.content, "signature": each.signature} for each in signed
        ]
        kept["bound_to"] = _binding(prompt)
    return json.dumps([model, kept]) if kept else None


def _kept(call: ToolCall, model: str) -> dict[str, Any]:
    source, kept = json.loads(call.provider_data) if call.provider_data else (None, {})
    return kept if source == model else {}


def _binding(prompt: Prompt) -> str:
    """Anthropic wants reasoning back with a tool's result, but refuses it once the instructions have changed."""
    return hashlib.sha256(ascii(prompt.instructions).encode()).hexdigest()[:16]


def _alternating(prompt: Prompt) -> list[UserSaid | AssistantSaid]:
    history: list[UserSaid | AssistantSaid] = []
    for said in _with_content(prompt):
        match history[-1:], said:
            case [UserSaid() as last], UserSaid():
                history[-1] = UserSaid(_joined(last.text, said.text), last.attachments + said.attachments)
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
            # returned is data, so it is not put in the assistant's mouth.
            if text := _joined(said.text):
                yield AssistantSaid(text)
            for call, result in said.calls:
                yield UserSaid(f"(Your tool call {call.name} {call.arguments} returned this data: {result})")
        elif (text := _joined(said.text)) or said.calls:
            yield AssistantSaid(text, said.calls)


def _joined(*texts: str) -> str:
    return "\n\n".join(text for text in texts if storable(text).strip())


def _filled(text: str) -> str:
    return storable(_joined(text)) or NOTHING


def _request(said: UserSaid) -> ai.ModelRequest:
    files = [ai.BinaryContent(each.content, media_type=each.media_type) for each in said.attachments]
    text = _filled(said.text)
    return ai.ModelRequest([ai.UserPromptPart([*files, text] if files else text)])


def _call(call: ToolCall, call_id: str, provider: str, details: dict[str, Any] | None) -> ai.ToolCallPart:
    name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed"
    return ai.ToolCallPart(name, _arguments(call), call_id, provider_name=provider, provider_details=details)


def _arguments(call: ToolCall) -> str | dict[str, str]:
    """pydantic-ai wraps what it cannot parse in an object, but lets NaN and Infinity through."""
    text = storable_json(call.arguments) or "{}"
    try:
        orjson.loads(text)
    except orjson.JSONDecodeError:
        return {ai.INVALID_JSON_KEY: text}
    return text
