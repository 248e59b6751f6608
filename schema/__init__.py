"""The Strawberry schema: `from chartside.schema import schema`."""

from .root import schema

__all__ = ["schema"]
