"""Passes on one response's text, and stops a response that stalls or never ends."""

import asyncio
from collections.abc import Callable
from time import monotonic

from pydantic_ai import messages as ai

from . import failures
from .config import ModelConfig
from .model import ModelFailed
from .text import TextJoiner

_CHARACTERS_PER_TOKEN = 32  # eight times the usual, so that only a server that ignores the limit passes it


class Relay:
    def __init__(self, config: ModelConfig, emit: Callable[[str], None]) -> None:
        self.answered = False  # a response began
        self.begun = False  # and so did its output
        self.deadline = asyncio.timeout(config.stall_seconds)
        self._emit = emit
        self._joiner = TextJoiner()
        self._room = config.max_output_tokens * _CHARACTERS_PER_TOKEN
        self._stall_seconds = config.stall_seconds
        self._renew_at = 0.0

    def event(self, event: ai.ModelResponseStreamEvent) -> None:
        if isinstance(event, ai.PartDeltaEvent):
            delta = event.delta
            if isinstance(delta, ai.TextPartDelta):
                self.text(delta.content_delta)
            elif isinstance(delta, ai.ToolCallPartDelta):
                self._progress(f"{delta.tool_name_delta or ''}{delta.args_delta or ''}")
            elif isinstance(delta, ai.ThinkingPartDelta):
                self._progress(delta.content_delta or "")
        elif isinstance(event, ai.PartStartEvent):
            part = event.part
            if isinstance(part, ai.TextPart):
                self.text(part.content)
            elif isinstance(part, ai.ToolCallPart):
                self._progress(f"{part.tool_name}{part.tool_call_id}{part.args or ''}")
            elif isinstance(part, ai.ThinkingPart):
                self._progress(part.content)

    def text(self, piece: str) -> None:
        self._progress(piece)
        if text := self._joiner.feed(piece):
            self._emit(text)

    def flush(self) -> None:
        if text := self._joiner.flush():
            self._emit(text)

    def _progress(self, output: str) -> None:
        self.begun = True
        self._room -= len(output) or 1
        if self._room < 0:
            raise ModelFailed(failures.RUNAWAY, billed=True)
        # Moving the timer for every chunk is costly, so it moves in steps of a twentieth.
        if (now := monotonic()) >= self._renew_at and not self.deadline.expired():
            step = self._stall_seconds / 20
            self._renew_at = now + step
            self.deadline.reschedule(asyncio.get_running_loop().time() + self._stall_seconds + step)
