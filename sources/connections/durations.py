"""Makes lengths of time summable."""

from collections.abc import Callable, Iterable

from chartside.sources.source import Column, ColumnType

SECONDS = "seconds"
"""The `sql_type` of a column that reads a duration as a number."""


def with_seconds(columns: Iterable[Column], is_duration: Callable[[Column], bool]) -> tuple[Column, ...]:
    """A duration stays text, which reads best as a label, and gains a column with its length in seconds."""
    by_name = {column.name: column for column in columns}
    for column in list(filter(is_duration, by_name.values())):
        name = f"{column.name} (seconds)"
        by_name.setdefault(name, Column(name, ColumnType.NUMBER, column.key, SECONDS))
    return tuple(by_name.values())
