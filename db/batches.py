"""Combines concurrent reads into one statement."""

import asyncio
from collections.abc import Awaitable
from typing import Any, Generic, Protocol, TypeVar

from .database import Database, persistently
from .statements import Trusted

_MAX_BATCH_SIZE = 500


class Placed(Protocol):
    @property
    def place(self) -> int: ...


Answer = TypeVar("Answer", bound=Placed)


class Batches(Generic[Answer]):
    """For a statement built on `batch_of`. One batch runs at a time; requests made meanwhile form the next."""

    def __init__(self, db: Database, statement: Trusted[Answer]) -> None:
        self._db = db
        self._statement = statement
        self._waiting: list[tuple[dict[str, Any], asyncio.Future[Answer | None]]] = []
        self._task: asyncio.Task[None] | None = None

    def ask(self, **question: Any) -> Awaitable[Answer | None]:
        answer: asyncio.Future[Answer | None] = asyncio.get_running_loop().create_future()
        self._waiting.append((question, answer))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain())
        return answer

    async def _drain(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:_MAX_BATCH_SIZE], self._waiting[_MAX_BATCH_SIZE:]
            if wanted := [(question, answer) for question, answer in batch if not answer.done()]:
                await self._answer(wanted)

    async def _answer(self, batch: list[tuple[dict[str, Any], asyncio.Future[Answer | None]]]) -> None:
        columns = {f"{name}s": [question[name] for question, _ in batch] for name in batch[0][0]}
        try:
            rows = await persistently(lambda: self._statement.all(self._db, **columns))
        except Exception as error:
            for _, answer in batch:
                if not answer.done():
                    answer.set_exception(error)
        else:
            by_place = {row.place: row for row in rows}
            for place, (_, answer) in enumerate(batch, 1):
                if not answer.done():
                    answer.set_result(by_place.get(place))
