"""Helpers for declaring fields and enums, and the field metadata that the server reads."""

from dataclasses import dataclass
from enum import Enum
from typing import Any, TypeVar

import strawberry
from graphql import GraphQLField
from strawberry.schema.schema_converter import GraphQLCoreConverter
from strawberry.types.enum import StrawberryEnumDefinition
from strawberry.types.field import StrawberryField

from chartside.resolvers.context import Context

Info = strawberry.Info[Context, None]
E = TypeVar("E", bound=type[Enum])


@dataclass(frozen=True, slots=True)
class Traits:
    """What the server needs to know about a field before it runs an operation."""

    cost: int | None = None  # by default 1, or 2 with an async resolver, or 1,000 for a mutation
    items: int = 1  # the assumed length of a list that is not paged
    paged: bool = False  # the cost of the selection is multiplied by the page size
    public: bool = False  # needs no credentials
    checks_token: bool = False  # its own SQL detects a revoked token, so the server skips that query


_DEFAULT_TRAITS = Traits()


def traits(
    *,
    cost: int | None = None,
    items: int = 1,
    paged: bool = False,
    public: bool = False,
    checks_token: bool = False,
) -> dict[Any, Traits]:
    """The value for `strawberry.field(metadata=...)`."""
    return {Traits: Traits(cost, items, paged, public, checks_token)}


def strawberry_field_of(field: GraphQLField) -> StrawberryField | None:
    """The declaration behind a graphql-core field. Introspection fields have none."""
    declared: StrawberryField | None = field.extensions.get(GraphQLCoreConverter.DEFINITION_BACKREF)
    return declared


def traits_of(field: GraphQLField) -> Traits:
    declared = strawberry_field_of(field)
    return declared.metadata.get(Traits, _DEFAULT_TRAITS) if declared else _DEFAULT_TRAITS


def enum(plain: E, description: str, **value_descriptions: str) -> E:
    """`strawberry.enum` for an enum of a lower layer, which cannot use `strawberry.enum_value` itself."""
    declared = strawberry.enum(plain, description=description)
    definition: StrawberryEnumDefinition = declared.__strawberry_definition__  # type: ignore[attr-defined]
    for value in definition.values:
        value.description = value_descriptions.get(value.name)
    return declared
