"""The process that reads one file. Whatever the file does to it, the server lives on.

The file is standard input. The arguments are a descriptor for the rows, and the request as JSON.
Standard output carries a line of JSON for each step of progress, then one for the table or the refusal.
"""

import gc
import json
import resource
import sys
from contextlib import suppress
from dataclasses import asdict

from chartside.core.errors import Failure
from chartside.core.faults import is_disk_full

from . import limits
from .convert import convert
from .formats import open_grid
from .grid import Advance
from .options import ReadOptions


def _send(**message: object) -> None:
    print(json.dumps(message), flush=True)


def _stage(name: str) -> Advance:
    reported = -1.0

    def advance(fraction: float) -> None:
        nonlocal reported
        if fraction - reported >= 0.02:
            reported = fraction
            _send(stage=name, fraction=min(fraction, 1.0))

    return advance


def main(descriptor: str, request: str) -> None:
    for name, limit in (
        (resource.RLIMIT_DATA, limits.MEMORY_BYTES),
        (resource.RLIMIT_CPU, limits.CPU_SECONDS),
        (resource.RLIMIT_CORE, 0),
    ):
        with suppress(ValueError):  # the operator's own limit is lower
            resource.setrlimit(name, (limit, resource.getrlimit(name)[1]))
    gc.disable()  # rows form no cycles, so collecting would only cost time
    filename, settings = json.loads(request)
    options = ReadOptions(**settings)
    try:
        with (
            open(int(descriptor), "wb") as output,
            open(0, "rb") as file,
            open_grid(file, filename, options, _stage("reading")) as grid,
        ):
            columns, row_count = convert(grid, options, output, _stage("converting"))
    except Failure as failure:
        _send(field=failure.field, refusal=failure.message)
    except OSError as error:
        if not is_disk_full(error):
            raise
        _send(errno=error.errno)  # standard error is a file on the same disk
    else:
        _send(columns=list(map(asdict, columns)), row_count=row_count, sheets=grid.sheets, sheet=grid.sheet)


if __name__ == "__main__":
    main(*sys.argv[1:])
