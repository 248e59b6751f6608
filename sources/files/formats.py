"""Picks a file's reader from its contents, and imports only that one."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from chartside.core.errors import invalid

from .grid import Advance, Grid, Row
from .options import ReadOptions

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[\[{]|\]\s*$))')


@contextmanager
def open_grid(file: BinaryIO, filename: str, options: ReadOptions, advance: Advance) -> Iterator[Grid]:
    signature, extension = file.read(4), os.path.splitext(filename)[1].lower()
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    if signature in WORKBOOK_SIGNATURES:
        from .workbook import read_workbook

        yield read_workbook(file, options.sheet, advance)
    elif options.sheet is not None:
        raise invalid("sheet", "The file is not a workbook, so it has no sheets.")
    elif signature == b"PAR1" and (extension == ".parquet" or b"\x15" in os.pread(file.fileno(), 1, 4)):
        from .parquet import read_parquet

        yield read_parquet(file, advance)
    else:
        from .text import open_text

        with open_text(file, options.encoding) as text:
            one_per_line = extension in (".jsonl", ".ndjson")
            is_json = one_per_line or extension == ".json" or _JSON_START.match(text.read(1024))
            text.seek(0)
            if is_json:
                from .records import read_json

                yield read_json(text.read(), one_per_line, advance)
            else:
                from .delimited import read_delimited

                grid = read_delimited(text)

                def reporting(batches: Iterator[list[Row]]) -> Iterator[list[Row]]:
                    for batch in batches:
                        advance(file.tell() / size)
                        yield batch

                grid.batches = reporting(iter(grid.batches))
                yield grid
