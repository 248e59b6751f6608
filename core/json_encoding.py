"""JSON in which decimals stay exact numbers."""

from decimal import Decimal

import orjson


def _exact(value: object) -> orjson.Fragment:
    if isinstance(value, Decimal):
        return orjson.Fragment(format(value, "f") if value.is_finite() else "null")
    raise TypeError(f"{type(value).__name__} has no JSON form")


def to_json_bytes(value: object) -> bytes:
    return orjson.dumps(value, default=_exact)


def to_json(value: object) -> str:
    return to_json_bytes(value).decode()
