"""The schema in GraphQL's schema definition language."""

from graphql import print_schema

from chartside.schema import schema

from .projection import core_schema


def sdl() -> str:
    return print_schema(core_schema(schema)) + "\n"
