"""Reads CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from typing import IO

from chartside.core.errors import invalid

from . import limits
from .grid import Grid, Row
from .layout import find_table
from .numbers import parse_number

_SEPARATORS = [",", ";", "\t", "|"]
_SAMPLE_LINES = 40
_SAMPLE_CHARACTERS = 65_536
_NO_SEPARATOR = "\x1f"
_QUOTED = re.compile(r'(?<![^\r\n,;\t| ])"(?:[^"]++|"")*+(?:"|\Z)')


def read_delimited(text: IO[str], keep_indents: bool = False) -> Grid:
    """`keep_indents`: spaces after a separator belong to the value, unless the first line has them too."""
    sample = text.read(_SAMPLE_CHARACTERS)
    text.seek(0)
    if re.match(r"\s*<(?:!doctype|html|\?xml|table)", sample, re.IGNORECASE):
        raise invalid("file", "The file is a web page or XML. Save the table as CSV or XLSX.")
    if hint := re.match(r'"?sep=([^"\r\n ])"?[\r\n]', sample):
        separator = hint[1]
        text.readline()
    else:
        separator = _separator(sample)
    padded = not keep_indents or f"{separator} " in re.split(r"[\r\n]", sample.lstrip(), maxsplit=1)[0]
    grid = find_table(_rows(text, separator, padded))
    grid.point_is_usual = separator in (",", _NO_SEPARATOR)
    return grid


def _separator(sample: str) -> str:
    bare = _QUOTED.sub("x", sample.replace("\0", ""))
    lines = [line for line in re.split(r"[\r\n]+", bare) if line.strip(" ")][:_SAMPLE_LINES]
    present = [separator for separator in _SEPARATORS if any(separator in line for line in lines)]
    if not present or _is_one_column(lines, present):
        return _NO_SEPARATOR
    if len(present) == 1:
        return present[0]
    in_header = [separator for separator in present if separator in lines[0]]
    if len(in_header) == 1 and len({line.count(in_header[0]) for line in lines}) == 1:
        return in_header[0]  # the others are in the values, as in prose
    from clevercsv import Detector

    dialect = Detector().detect("\n".join(lines), delimiters=present)
    return (dialect and dialect.delimiter) or _NO_SEPARATOR


def _is_one_column(lines: list[str], present: list[str]) -> bool:
    """Whether a lone first line heads values that hold separators (1,5), and is not a title."""
    split = [line for line in lines if any(separator in line for separator in present)]
    if lines[0] in split:
        return False
    if present == [","] and all(parse_number(line.strip()) for line in split):
        return True
    below = lines[lines.index(split[0]) :]
    has_numbers = any(parse_number(cell.strip()) for line in split for cell in re.split(r"[,;\t|]", line))
    is_prose = not re.search(r"[,;][^ ]|[\t|]", "\n".join(split))
    return len(split) * 2 <= len(below) or (not has_numbers and is_prose)


def _rows(text: IO[str], separator: str, padded: bool) -> Iterator[Row]:
    csv.field_size_limit(limits.CELL_CHARACTERS)
    # Strict, or a quote that is never closed would swallow the rows after it.
    reader = csv.reader(text, delimiter=separator, skipinitialspace=padded, strict=True)
    try:
        yield from reader
    except csv.Error as error:
        if "field limit" in str(error):
            raise limits.exceeded(limits.CELL_CHARACTERS, "characters in one cell or open quote") from None
        raise invalid(
            "file",
            f"A quote on or before line {reader.line_num:,} is not closed at the end of its value. "
            'Inside quotes, write a quote twice ("").',
        ) from None
