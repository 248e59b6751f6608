"""How an upload's columns are stored in its Parquet file.

The file has one column for each `Column`, named by its `key`, and keeps the rows in their original order.
"""

from chartside.sources.source import Column

# DuckDB's decimals hold 38 digits, and a sum of ten million rows needs seven more than its values.
MAX_PRECISION = 31

_STORED_TYPES = {
    "text": "VARCHAR",
    "boolean": "BOOLEAN",
    "date": "DATE",
    "timestamp": "TIMESTAMP",
    "timestamptz": "TIMESTAMPTZ",
}


def is_wide(column: Column) -> bool:
    """A number with too many digits for a decimal is stored as text: the whole number value × 10^scale."""
    return (column.precision or 0) > MAX_PRECISION


def stored_type(column: Column) -> str:
    if column.sql_type != "numeric":
        return _STORED_TYPES[column.sql_type]
    return "VARCHAR" if is_wide(column) else f"DECIMAL({column.precision}, {column.scale})"
