"""Stores a response's reasoning with its tool calls, since most providers want it back with the results.

It is kept as JSON in `ToolCall.provider_data`, and goes back only to the model that wrote it.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic_ai import messages as ai

from .model import ToolCall
from .text import storable, storable_json

_CHAT_REASONING_FIELDS = (
    "reasoning",
    "reasoning_content",
)  # pydantic-ai uses the field's name as the part's id


class StoredReasoning(NamedTuple):
    thoughts: list[dict[str, Any]]  # arguments of ThinkingPart
    call_details: dict[str, Any] | None  # such as Gemini's thought signature
    prompt_digest: str | None  # of the prompt that led to the thoughts

    def thinking_parts(self, provider: str, new_ids: Mapping[str, str]) -> list[ai.ThinkingPart]:
        """OpenRouter ties a thought to a call by the call's id, so the two are renamed together."""
        parts = (ai.ThinkingPart(**thought, provider_name=provider) for thought in self.thoughts)
        return [replace(part, id=part.id and new_ids.get(part.id, part.id)) for part in parts]


def stored_reasoning(call: ToolCall, model: str) -> StoredReasoning:
    author, data = json.loads(call.provider_data or "[null, {}]")
    if author != model:
        return StoredReasoning([], None, None)
    return StoredReasoning(data.get("thoughts", []), data.get("details"), data.get("bound_to"))


def calls_with_reasoning(response: ai.ModelResponse, model: str, prompt_digest: str) -> Iterator[ToolCall]:
    """Each call gets the thoughts that came before it, and the last call also those that came after."""
    calls = response.tool_calls
    thoughts: list[list[dict[str, Any]]] = [[] for _ in calls]
    calls_seen = 0
    for part in response.parts:
        if isinstance(part, ai.ToolCallPart):
            calls_seen += 1
        elif calls and isinstance(part, ai.ThinkingPart) and _provider_takes_back(part):
            fields = {
                name: getattr(part, name) for name in ("id", "content", "signature", "provider_details")
            }
            thoughts[min(calls_seen, len(calls) - 1)].append(fields | {"content": storable(part.content)})
    for call, its_thoughts in zip(calls, thoughts, strict=True):
        data: dict[str, Any] = {"details": call.provider_details} if call.provider_details else {}
        if its_thoughts:
            data |= {"thoughts": its_thoughts, "bound_to": prompt_digest}
        arguments = json.dumps(call.args, ensure_ascii=False) if isinstance(call.args, dict) else call.args
        yield ToolCall(
            storable(call.tool_call_id),
            storable(call.tool_name),
            storable_json(arguments or "{}"),
            json.dumps([model, data]) if data else None,
        )


def _provider_takes_back(part: ai.ThinkingPart) -> bool:
    """Any other reasoning would go back as if the model had said it aloud."""
    return bool(part.signature or part.provider_details or part.id in _CHAT_REASONING_FIELDS)
