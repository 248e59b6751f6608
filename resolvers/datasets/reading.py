"""What all slow work on a dataset for a waiting client has in common."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from chartside.core.errors import data_unavailable
from chartside.resolvers.context import Context
from chartside.sources.source import Table

MAX_TABLE_BYTES = 64 * 2**20
"""Of all the tables in one response."""

_TABLE_BYTES = "table bytes"


P = ParamSpec("P")
T = TypeVar("T")


async def _unless_disconnected(context: Context, work: Coroutine[Any, Any, T]) -> T:
    task = asyncio.create_task(work)
    try:
        await asyncio.wait([task, *context.caller.disconnect_tasks()], return_when=asyncio.FIRST_COMPLETED)
        if not task.done():
            raise data_unavailable("The client closed its connection.")
    finally:
        task.cancel()
    return task.result()


def while_connected(
    resolver: Callable[Concatenate[Context, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[Context, P], Coroutine[Any, Any, T]]:
    """Cancels the resolver if its client disconnects. That stops a file's reader, and rolls back a transaction."""

    @wraps(resolver)
    async def run(context: Context, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await _unless_disconnected(context, resolver(context, *args, **kwargs))

    return run


async def read_for_caller(context: Context, read: Coroutine[Any, Any, Table]) -> Table:
    """Cancels the read if the client disconnects, and limits how much data one response holds."""
    table = await _unless_disconnected(context, read)
    held = context.scratch.get(_TABLE_BYTES, 0) + table.byte_count
    if held > MAX_TABLE_BYTES:
        raise data_unavailable(
            f"The tables in this response are larger than {MAX_TABLE_BYTES >> 20} MB together. Ask for fewer at once."
        )
    context.scratch[_TABLE_BYTES] = held
    return table
