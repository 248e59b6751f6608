"""Finds the durations in a Parquet file that Arrow wrote, as pandas and Polars do.

Parquet has no such type, so they are stored as bare integers. Only the Arrow schema in the file's metadata,
a FlatBuffers message, says what they are.
"""

import struct
from base64 import b64decode

_DURATION = 18  # in the Type union of Arrow's Schema.fbs
_UNITS_PER_SECOND = (1, 10**3, 10**6, 10**9)
_DEFAULT_UNIT = 1
_PREFIX_BYTES = 8


def duration_units(encoded_schema: bytes) -> dict[int, int]:
    """By the place of each column of durations, how many of its units make a second."""
    data = b64decode(encoded_schema)[_PREFIX_BYTES:]

    def number(layout: str, at: int) -> int:
        return int(struct.unpack_from(layout, data, at)[0])

    def follow(at: int) -> int:
        return at + number("<I", at)

    def slot(table: int, index: int) -> int:
        """Where a table's field is, or 0 if it is left at its default."""
        offsets = table - number("<i", table)
        offset = number("<H", offsets + 4 + 2 * index) if 4 + 2 * index < number("<H", offsets) else 0
        return offset and table + offset

    schema = follow(slot(follow(0), 2))
    fields = follow(slot(schema, 1))
    units = {}
    for place in range(number("<I", fields)):
        field = follow(fields + 4 + 4 * place)
        if (kind := slot(field, 2)) and data[kind] == _DURATION:
            unit = slot(follow(slot(field, 3)), 0)
            units[place] = _UNITS_PER_SECOND[number("<h", unit) if unit else _DEFAULT_UNIT]
    return units
