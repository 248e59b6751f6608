"""Reaches into Strawberry for its graphql-core schema, and for resolvers that can skip its wrapper."""

from collections.abc import Callable
from typing import Any

import strawberry
from graphql import (
    GraphQLField,
    GraphQLObjectType,
    GraphQLResolveInfo,
    GraphQLSchema,
    GraphQLUnionType,
    get_named_type,
    is_leaf_type,
    is_non_null_type,
)
from graphql.execution import MiddlewareManager

from chartside.schema.fields import strawberry_field_of

Resolver = Callable[..., Any]


def core_schema(schema: strawberry.Schema) -> GraphQLSchema:
    return schema._schema


class DirectResolvers(MiddlewareManager):
    """Swaps Strawberry's wrapper of a resolver for a direct call, which takes a third of the time.

    It is given to the executor as middleware, so the schema itself stays as Strawberry built it.
    """

    def __init__(self, schema: strawberry.Schema) -> None:
        super().__init__()
        self._direct = {
            field.resolve: direct
            for type_ in core_schema(schema).type_map.values()
            if isinstance(type_, GraphQLObjectType)
            for field in type_.fields.values()
            if (direct := _direct_resolver(field, schema.config.info_class))
        }

    def get_field_resolver(self, field_resolver: Resolver) -> Resolver:
        return self._direct.get(field_resolver, field_resolver)


def _direct_resolver(field: GraphQLField, info_class: type[strawberry.Info]) -> Resolver | None:
    """None where the wrapper has work to do: extensions, exception handlers, or arguments to convert."""
    declared = strawberry_field_of(field)
    if declared is None or (resolver := declared.base_resolver) is None or declared.is_subscription:
        return None
    if declared.extensions:  # permission classes are among them
        return None
    if isinstance(get_named_type(field.type), GraphQLUnionType):  # exception handlers apply to unions
        return None
    python_names = {}
    for (name, argument), its in zip(field.args.items(), declared.arguments, strict=True):
        has_value = is_non_null_type(argument.type) or its.default is not strawberry.UNSET
        if its.is_maybe or not has_value or not is_leaf_type(get_named_type(argument.type)):
            return None
        python_names[name] = its.python_name

    function: Any = getattr(resolver.wrapped_func, "__func__", resolver.wrapped_func)  # of a static method
    parameters = list(resolver.signature.parameters.values())
    if parameters[:1] != [resolver.self_parameter or resolver.parent_parameter]:
        return None
    if len(parameters) == 1:
        return lambda row, _: function(row)
    if parameters[1] != resolver.info_parameter or resolver.root_parameter:
        return None

    def resolve(row: object, info: GraphQLResolveInfo[Any], /, **arguments: object) -> object:
        if arguments:
            arguments = {python_names[name]: value for name, value in arguments.items()}
        return function(row, info_class(_raw_info=info, _field=declared), **arguments)

    return resolve
