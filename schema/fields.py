"""Short ways to declare described fields, and what the server reads from their metadata."""

import functools
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum
from typing import Annotated, Any, ParamSpec, TypeVar

import strawberry
from graphql import GraphQLField
from strawberry.schema.schema_converter import GraphQLCoreConverter
from strawberry.types.enum import StrawberryEnumDefinition
from strawberry.types.field import StrawberryField

from chartside.core import errors
from chartside.resolvers import results
from chartside.resolvers.context import Context

Info = strawberry.Info[Context, None]
P = ParamSpec("P")
E = TypeVar("E", bound=type[Enum])


@dataclass(frozen=True, slots=True)
class Traits:
    cost: int = 1  # in plain fields
    items: int = 1  # how many a list that does not page is taken to hold
    paged: bool = False  # what is selected inside costs once for each item of the page
    public: bool = False  # needs no credentials
    checks_token: bool = False  # reports a revoked token itself, which saves the request a statement


def declaration_of(built: GraphQLField) -> StrawberryField | None:
    """None for the fields of introspection."""
    declared: StrawberryField | None = built.extensions.get(GraphQLCoreConverter.DEFINITION_BACKREF)
    return declared


def traits_of(built: GraphQLField) -> Traits | None:
    declared = declaration_of(built)
    return declared.metadata[Traits] if declared and Traits in declared.metadata else None


def described(description: str, items: int = 1, **options: Any) -> Any:
    """A field that is an attribute of its row."""
    return strawberry.field(description=description, metadata={Traits: Traits(items=items)}, **options)


def argument(description: str, name: str | None = None) -> Any:
    return strawberry.argument(description=description, name=name)


def field(type_: Any, description: str, **traits: Any) -> Callable[[Callable[..., object]], Any]:
    """Decorates a resolver of (row, info, **arguments). Of `info` it may use `context` and `path`."""
    metadata = {Traits: Traits(**{"cost": 2, **traits})}
    return lambda resolver: strawberry.field(
        resolver, graphql_type=type_, description=description, metadata=metadata
    )


def resolved(type_: Any, resolver: Callable[[Context, Any], object], description: str, **traits: Any) -> Any:
    """A field with no arguments, from `resolver(context, row)`."""

    def resolve(root: Any, info: Info) -> object:
        return resolver(info.context, root)

    return field(type_, description, **traits)(resolve)


def derived(type_: Any, compute: Callable[[Any], object], description: str, **traits: Any) -> Any:
    """A field computed from its row alone."""
    return resolved(type_, lambda _, row: compute(row), description, **{"cost": 1, **traits})


def mutation(type_: Any, description: str, **traits: Any) -> Callable[[Callable[P, Awaitable[object]]], Any]:
    """Decorates a mutation's resolver. An expected failure becomes the Failure member of its result."""

    def decorate(resolver: Callable[P, Awaitable[object]]) -> Any:
        @functools.wraps(resolver)
        async def resolve(*args: P.args, **kwargs: P.kwargs) -> object:
            try:
                return await resolver(*args, **kwargs)
            except errors.Failure as failure:
                return results.Failure.of(failure)

        return field(type_, description, **{"cost": 1000, **traits})(resolve)

    return decorate


def enum(plain: E, description: str, **value_descriptions: str) -> E:
    declared = strawberry.enum(plain, description=description)
    definition: StrawberryEnumDefinition = declared.__strawberry_definition__  # type: ignore[attr-defined]
    for value in definition.values:
        value.description = value_descriptions.get(value.name)
    return declared


def later(path: str) -> Any:
    """A type from a module of this package that imports the present one, as "module.Type"."""
    module, name = path.rsplit(".", 1)
    return Annotated[name, strawberry.lazy(f"{__package__}.{module}")]
