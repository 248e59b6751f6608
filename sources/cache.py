"""Keeps results for a while, and lets equal requests that are under way share one run.

Callers check access first, and put everything that decides a result into its key.
"""

import asyncio
import time
from collections.abc import Callable, Coroutine, Hashable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, Protocol, TypeVar

from cachetools import TLRUCache

# Python's objects take about this many times the bytes of their JSON.
_MEMORY_PER_BYTE = 10
_MEMORY_PER_ENTRY = 4096

T = TypeVar("T")


@dataclass(slots=True)
class _Run:
    task: asyncio.Task[Any]
    waiting: int = 0


class SharedRuns:
    """Runs equal work once. It is cancelled when the last of those who wait for it leaves."""

    def __init__(self) -> None:
        self._runs: dict[Hashable, _Run] = {}

    async def join(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        run = self._runs.get(key)
        if run is None or run.task.done():
            run = self._runs[key] = _Run(asyncio.create_task(work()))
        run.waiting += 1
        try:
            result: T = await asyncio.shield(run.task)
            return result
        finally:
            run.waiting -= 1
            if not run.waiting:
                run.task.cancel()
                if self._runs.get(key) is run:
                    del self._runs[key]


class Result(Protocol):
    @property
    def computed_at(self) -> datetime | None: ...

    @property
    def byte_count(self) -> int: ...


R = TypeVar("R", bound=Result)


class _Entry(NamedTuple):
    result: Any
    expires_at: float
    memory: int


class ResultCache:
    def __init__(self, memory_bytes: int) -> None:
        self._entries: TLRUCache[Hashable, _Entry] = TLRUCache(
            memory_bytes, lambda _key, entry, _now: entry.expires_at, time.time, lambda entry: entry.memory
        )
        self._runs = SharedRuns()

    def peek(self, key: Hashable) -> Any:
        entry = self._entries.get(key)
        return entry.result if entry else None

    def forget(self, key: Hashable) -> None:
        self._entries.pop(key, None)

    async def get(self, key: Hashable, seconds: float, compute: Callable[[], Coroutine[Any, Any, R]]) -> R:
        """A result lasts for `seconds` from when its source was read, also if it was made from another result."""
        if not seconds:
            return await compute()
        cached: R | None = self.peek(key)
        if cached is not None:
            return cached

        async def compute_and_keep() -> R:
            result = await compute()
            memory = _MEMORY_PER_ENTRY + result.byte_count * _MEMORY_PER_BYTE
            if result.computed_at and memory <= self._entries.maxsize // 2:
                self._entries[key] = _Entry(result, result.computed_at.timestamp() + seconds, memory)
            return result

        return await self._runs.join(key, compute_and_keep)
