"""What every read of a dataset for a waiting client has in common."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from chartside.core.errors import data_unavailable
from chartside.resolvers.context import Context
from chartside.sources.source import Table

MAX_TABLE_BYTES = 64 * 2**20
"""Of all the tables in one response."""

_TABLE_BYTES = "table bytes"


async def read_for_caller(context: Context, read: Coroutine[Any, Any, Table]) -> Table:
    """Cancels the read if the client disconnects, and limits how much data one response holds."""
    reading = asyncio.create_task(read)
    try:
        await asyncio.wait([reading, *context.caller.hang_up()], return_when=asyncio.FIRST_COMPLETED)
        if not reading.done():
            raise data_unavailable("The client closed its connection.")
    finally:
        reading.cancel()
    table = reading.result()
    held = context.scratch.get(_TABLE_BYTES, 0) + table.byte_count
    if held > MAX_TABLE_BYTES:
        raise data_unavailable(
            f"The tables in this response are larger than {MAX_TABLE_BYTES >> 20} MB together. Ask for fewer at once."
        )
    context.scratch[_TABLE_BYTES] = held
    return table
