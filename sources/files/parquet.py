"""Reads Parquet."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import polars as pl

from chartside.core.errors import invalid

from . import limits
from .grid import NATIVE, Advance, Grid, Row, batch_size


def read_parquet(file: BinaryIO, advance: Advance) -> Grid:
    with _refusing_damage():
        frame = pl.scan_parquet(file)
        leaves = [
            leaf
            for index, (name, dtype) in enumerate(frame.collect_schema().items())
            for leaf in _leaves(name, pl.nth(index), dtype, 1)
        ]
        height = frame.select(pl.len()).collect().item()
    limits.check_size(height, len(leaves))
    frame = frame.select(column.alias(str(index)) for index, (_, column) in enumerate(leaves))
    return Grid([name for name, _ in leaves], _batches(frame, len(leaves), height, advance), True)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise invalid("file", "The Parquet file is damaged, encrypted or cut short.") from None


def _leaves(name: str, column: pl.Expr, dtype: object, depth: int) -> Iterator[tuple[str, pl.Expr]]:
    if depth > limits.NESTING:
        raise limits.exceeded(limits.NESTING, "levels of nesting")
    if isinstance(dtype, pl.Struct):
        for index, field in enumerate(dtype.fields):
            yield from _leaves(f"{name}.{field.name}", column.struct[index], field.dtype, depth + 1)
    else:
        yield name, column


def _batches(frame: pl.LazyFrame, width: int, height: int, advance: Advance) -> Iterator[list[Row]]:
    done = 0
    with _refusing_damage():
        for batch in frame.collect_batches(chunk_size=batch_size(width)):
            yield list(map(list, zip(*map(_texts, batch.iter_columns()), strict=True)))
            done += batch.height
            advance(done / max(height, 1))


def _texts(column: pl.Series) -> list[str]:
    dtype = column.dtype
    if dtype.is_nested():
        values = column.to_list()
        return [
            "" if v is None else json.dumps(v, ensure_ascii=False, default=str, separators=(",", ":"))
            for v in values
        ]
    if dtype.is_float():
        column = column.set(~column.is_finite().fill_null(True), None)
    elif isinstance(dtype, pl.Datetime) and dtype.time_zone:
        column = column.dt.convert_time_zone("UTC").dt.to_string("%Y-%m-%dT%H:%M:%S%.6fZ")
    elif isinstance(dtype, pl.Duration):
        column = column.dt.to_string("iso")
    elif isinstance(dtype, pl.Binary):
        return [(value or b"").decode(errors="backslashreplace") for value in column]
    texts: list[str] = column.cast(pl.String).fill_null("").to_list()
    return [text and NATIVE + text for text in texts] if dtype.is_numeric() else texts
