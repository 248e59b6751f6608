"""Reads a file into a table, and stores it.

Each file is read by a process of its own: it shares no interpreter lock with the event loop, a bomb
or a crash in a parser ends only that process, and its memory goes back to the system afterwards.
"""

import asyncio
import json
import logging
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict
from typing import Any, BinaryIO

import asyncpg

from chartside.core.errors import invalid
from chartside.sources.source import Column, ColumnType

from . import limits
from .options import ReadOptions
from .parsed import ParsedTable

__all__ = ["INDEXED_ROWS", "ParsedTable", "Progress", "read_table", "store_table"]

Progress = Callable[[str, float], None]
"""Called on the event loop with "reading", "converting" or "storing", and that stage's fraction."""

ROW_NUMBER = "n"
INDEXED_ROWS = 1_000
"""A query that says `n <= INDEXED_ROWS`, or less, as a literal reads only those rows."""

_log = logging.getLogger(__name__)
_readers = ThreadPoolExecutor(limits.CONCURRENT_READS, "table-reader")
_MAX_OPTION_LENGTH = 255


async def read_table(
    file: BinaryIO, filename: str, options: ReadOptions, progress: Progress | None = None
) -> ParsedTable:
    for field, value in (("sheet", options.sheet), ("encoding", options.encoding)):
        if value and len(value) > _MAX_OPTION_LENGTH:
            raise invalid(field, f"The {field}'s name is longer than {_MAX_OPTION_LENGTH} characters.")
    loop = asyncio.get_running_loop()

    def report(stage: str, fraction: float) -> None:
        if progress:
            loop.call_soon_threadsafe(progress, stage, fraction)

    reading = _Reading(file, json.dumps([filename[-_MAX_OPTION_LENGTH:], asdict(options)]), report)
    try:
        return await loop.run_in_executor(_readers, reading.run)
    finally:
        reading.stop()


async def store_table(
    connection: "asyncpg.Connection[Any]",
    parsed: ParsedTable,
    schema: str,
    name: str,
    progress: Progress | None = None,
) -> None:
    """Creates and fills the table, inside the caller's transaction. Column "n" numbers the rows from 1."""
    table = ".".join('"' + part.replace('"', '""') + '"' for part in (schema, name))
    columns = ", ".join(f"{column.key} {column.sql_type}" for column in parsed.columns)
    await connection.execute(f"CREATE TABLE {table} (n integer NOT NULL, {columns})")
    # An index of the first rows alone costs next to nothing, and spares a preview the whole table.
    await connection.execute(f"CREATE INDEX ON {table} (n) WHERE n <= {INDEXED_ROWS}")

    sent, size, unfinished = 0, parsed.byte_count, b""
    try:
        # A COPY for each chunk: asyncpg cannot end a streamed one cleanly once its connection is lost.
        while chunk := await asyncio.to_thread(parsed.chunk, sent):
            data = unfinished + chunk
            end = data.rfind(b"\n") + 1
            rows: Any = memoryview(data)[:end]  # asyncpg's stubs leave out buffers
            unfinished = data[end:]
            # Frozen rows spare the first chart a rewrite of every page.
            await connection.copy_to_table(name, schema_name=schema, source=rows, null="", freeze=True)
            sent += len(chunk)
            if progress:
                progress("storing", sent / size)
    except asyncpg.ProgramLimitExceededError:
        raise invalid(
            "file", f"A row of {len(parsed.columns):,} columns is too wide to store. Remove some columns."
        ) from None


class _Reading:
    """One worker process, run from a thread and stopped from the event loop."""

    def __init__(self, file: BinaryIO, request: str, report: Progress) -> None:
        self._file, self._request, self._report = file, request, report
        self._process: subprocess.Popen[bytes] | None = None
        self._stopped = False

    def stop(self) -> None:
        self._stopped = True
        if self._process:
            self._process.kill()

    def run(self) -> ParsedTable:
        with ExitStack() as unless_read:
            rows = unless_read.enter_context(tempfile.TemporaryFile())
            result = self._result(rows.fileno())
            if "errno" in result:
                raise OSError(result["errno"], os.strerror(result["errno"]))
            if "refusal" in result:
                raise invalid(result["field"], result["refusal"])
            columns = tuple(Column(**c | {"type": ColumnType(c["type"])}) for c in result["columns"])
            unless_read.pop_all()
            return ParsedTable(columns, result["row_count"], tuple(result["sheets"]), result["sheet"], rows)

    def _result(self, rows: int) -> dict[str, Any]:
        # -P keeps the working directory, where anyone's csv.py may lie, off the import path.
        command = [sys.executable, "-P", "-m", f"{__package__}.worker", str(rows), self._request]
        environment = os.environ | {"POLARS_MAX_THREADS": "2", "RUST_BACKTRACE": "0"}
        with tempfile.TemporaryFile() as copy, tempfile.TemporaryFile() as errors:
            self._file.seek(0)
            shutil.copyfileobj(self._file, copy, 1 << 20)
            copy.seek(0)
            with subprocess.Popen(
                command, stdin=copy, stdout=subprocess.PIPE, stderr=errors, pass_fds=[rows], env=environment
            ) as self._process:
                if self._stopped:
                    self.stop()
                for line in self._process.stdout or ():
                    message: dict[str, Any] = json.loads(line)
                    if "stage" not in message:
                        self._process.kill()  # it has only its memory left to free
                        return message
                    if not self._stopped:
                        self._report(message["stage"], message["fraction"])
            errors.seek(0)
            raise self._death(self._process.returncode, errors.read(65_536).decode(errors="replace"))

    def _death(self, status: int, errors: str) -> Exception:
        if status == -signal.SIGXCPU:
            return invalid("file", f"Reading the file takes more than {limits.CPU_SECONDS} s, the limit.")
        if "MemoryError" in errors or "memory allocation" in errors or "capacity overflow" in errors:
            return invalid(
                "file",
                f"Reading the file needs more than {limits.MEMORY_BYTES >> 30} GB of memory, the limit. "
                "In a workbook, clear any stray cell far from the table.",
            )
        if not self._stopped:
            _log.error("The file reader ended with status %s: %s", status, errors)
        return invalid("file", "The file could not be read. It may be damaged: save it again.")
