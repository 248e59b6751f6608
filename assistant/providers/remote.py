"""A model behind an HTTP API: the request, its retries, and how it ended."""

import asyncio
import json
import logging
import random
from collections.abc import AsyncGenerator, Callable, Iterator
from dataclasses import replace
from itertools import count

from pydantic_ai import messages as ai
from pydantic_ai.direct import model_request_stream
from pydantic_ai.settings import ModelSettings

from . import failures
from .backend import Backend, closing_responses
from .config import ModelConfig
from .history import provider_data, to_messages, to_parameters
from .model import Finished, ModelFailed, Prompt, ToolCall, Usage
from .prices import Prices
from .relay import Relay
from .text import storable, storable_json

log = logging.getLogger(__name__)

ATTEMPTS = 3
FIRST_WAIT_SECONDS = 0.5
MAX_WAIT_SECONDS = 30
# Finish reasons by which a server says that it gave up, and which pydantic-ai takes for success.
_ABANDONED = ("OTHER", "abort", "error", "insufficient_system_resource")


class RemoteModel:
    def __init__(self, config: ModelConfig, backend: Backend) -> None:
        self.name = config.model
        self._config = config
        self._model, self._client = backend
        self._prices = Prices(config, self._model.system, self._model.model_name)
        self._settings = ModelSettings(
            max_tokens=config.max_output_tokens, framing_announcement="when_needed"
        )

    def estimate(self, prompt: Prompt) -> Usage:
        return self._prices.ceiling(prompt)

    async def stream(self, prompt: Prompt) -> AsyncGenerator[str | Finished, None]:
        # The call has its own task, so that its timer cannot fire into the reader's code between pieces.
        pieces: asyncio.Queue[str | None] = asyncio.Queue()
        call = asyncio.create_task(self._call(prompt, pieces.put_nowait))
        call.add_done_callback(lambda _: pieces.put_nowait(None))
        try:
            while (piece := await pieces.get()) is not None:
                yield piece
            yield call.result()
        finally:
            call.cancel()
            await asyncio.gather(call, return_exceptions=True)

    async def close(self) -> None:
        await self._client.aclose()

    async def _call(self, prompt: Prompt, emit: Callable[[str], None]) -> Finished:
        billed = False
        for attempt in count(1):
            relay = Relay(self._config, emit)
            try:
                finished = self._finish(prompt, await self._request(prompt, relay))
                # What a lost attempt used is unknown, so the estimate must stand.
                return replace(finished, usage=None) if billed else finished
            except ModelFailed:
                raise
            except Exception as error:
                if relay.deadline.expired():
                    raise ModelFailed(failures.STALLED, billed=True) from None
                self._log(error)
                diagnosis = failures.diagnose(error, answered=relay.answered)
                wait = getattr(error, "retry_after", None)
            billed = billed or relay.begun or diagnosis.billed
            if wait is None:
                wait = FIRST_WAIT_SECONDS * attempt * random.uniform(0.75, 1.25)
            if relay.begun or not diagnosis.passing or attempt == ATTEMPTS or wait > MAX_WAIT_SECONDS:
                break
            await asyncio.sleep(wait)
        raise ModelFailed(diagnosis.message, billed=billed)

    async def _request(self, prompt: Prompt, relay: Relay) -> ai.ModelResponse:
        request = model_request_stream(
            self._model,
            to_messages(prompt, self._model.system, self.name),
            model_settings=self._settings,
            model_request_parameters=to_parameters(prompt),
            instrument=False,
        )
        async with closing_responses(), relay.deadline, request as events:
            relay.answered = True
            async for event in events:
                relay.event(event)
        relay.flush()
        return events.get()

    def _finish(self, prompt: Prompt, response: ai.ModelResponse) -> Finished:
        if response.finish_reason == "content_filter":
            raise ModelFailed(failures.REFUSED, billed=True)
        if response.finish_reason == "error":
            raise ModelFailed(failures.UNREADABLE, billed=True)
        if (
            response.state != "complete"
            or (response.provider_details or {}).get("finish_reason") in _ABANDONED
        ):
            raise ModelFailed(failures.CUT_OFF, billed=True)
        cut_short = response.finish_reason == "length"
        # A call that the limit cut can look whole, with arguments missing.
        calls = () if cut_short else tuple(self._tool_calls(prompt, response))
        used = response.usage
        counted = used.input_tokens > 0 and used.output_tokens >= (1 if response.parts else 0)
        return Finished(calls, self._prices.charge(used) if counted else None, cut_short)

    def _tool_calls(self, prompt: Prompt, response: ai.ModelResponse) -> Iterator[ToolCall]:
        thoughts: list[ai.ThinkingPart] = []
        for part in response.parts:
            if isinstance(part, ai.ThinkingPart) and self._model.system == "anthropic":
                thoughts.append(part)
            elif isinstance(part, ai.ToolCallPart):
                arguments = (
                    json.dumps(part.args, ensure_ascii=False) if isinstance(part.args, dict) else part.args
                )
                yield ToolCall(
                    storable(part.tool_call_id),
                    storable(part.tool_name),
                    storable_json(arguments or "{}"),
                    provider_data(part, thoughts, prompt, self.name),
                )
                thoughts = []

    def _log(self, error: Exception) -> None:
        status, code = getattr(error, "status_code", None), getattr(error, "provider_error_code", None)
        log.warning("%s failed: %s, status %s, code %.60r", self.name, type(error).__name__, status, code)
