"""Ties each GraphQL type to the class of the rows that it is read from.

Resolvers return plain rows, such as named tuples, and not instances of the Strawberry types. mypy checks
each resolver against its annotations. It cannot compare those with the GraphQL types, so `check_rows` does.
"""

import inspect
import sys
from collections.abc import AsyncGenerator, Awaitable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import permutations
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, Literal, NewType, TypeVar, Union, get_args, get_origin, get_type_hints

import strawberry
from graphql import (
    GraphQLEnumType,
    GraphQLInterfaceType,
    GraphQLList,
    GraphQLNamedType,
    GraphQLNonNull,
    GraphQLObjectType,
    GraphQLScalarType,
    GraphQLType,
    GraphQLUnionType,
)
from strawberry.schema.schema_converter import GraphQLCoreConverter
from strawberry.types.field import StrawberryField

from chartside.resolvers.paging import Page

from .fields import strawberry_field_of

_SCALARS: dict[str, type | tuple[type, ...]] = {
    "ID": str,
    "String": str,
    "Boolean": bool,
    "Int": int,
    "Float": (int, float, Decimal),
    "Decimal": Decimal,
    "Date": date,
    "DateTime": datetime,
}


class InstanceOf:
    """A type's `is_type_of`, which Strawberry calls to find the member of a union or an interface."""

    def __init__(self, row_class: type) -> None:
        self.row_class = row_class

    def __call__(self, value: object, _info: object) -> bool:
        return isinstance(value, self.row_class)


def _definition_of(type_: GraphQLNamedType) -> Any:
    return type_.extensions[GraphQLCoreConverter.DEFINITION_BACKREF]


def row_class_of(type_: GraphQLObjectType) -> type:
    """A type that names no row class is read from its own instances, as is usual in Strawberry."""
    own_class: type = _definition_of(type_).origin
    return type_.is_type_of.row_class if isinstance(type_.is_type_of, InstanceOf) else own_class


def check_rows(schema: strawberry.Schema) -> None:
    """Raises a TypeError that lists every field whose row or resolver does not fit its GraphQL type."""
    types = [each.implementation for each in schema.schema_converter.type_map.values()]
    if problems := list(_Checker(types).problems()):
        raise TypeError("\n".join(["The schema does not fit its rows:", *problems]))


class _Checker:
    def __init__(self, types: Sequence[GraphQLType]) -> None:
        self._types = types
        self._objects = [each for each in types if isinstance(each, GraphQLObjectType)]

    def problems(self) -> Iterator[str]:
        for type_ in self._objects:
            for name, field in type_.fields.items():
                declared = strawberry_field_of(field)
                if declared and (problem := self._problem(row_class_of(type_), declared, field.type)):
                    yield f"{type_.name}.{name}: {problem}"
        for abstract in self._types:
            if isinstance(abstract, GraphQLUnionType | GraphQLInterfaceType):
                for one, other in permutations(self._members(abstract), 2):
                    if issubclass(row_class_of(one), row_class_of(other)):
                        yield f"{abstract.name}: a row of {one.name} would also match {other.name}"

    def _problem(self, row_class: type, field: StrawberryField, type_: GraphQLType) -> str | None:
        if resolver := field.base_resolver:
            hints = get_type_hints(getattr(resolver.wrapped_func, "__func__", resolver.wrapped_func))
            parent = resolver.parent_parameter
            if parent and not issubclass(row_class, hints[parent.name]):
                return f"its resolver's parent is {hints[parent.name]}, but the row is {row_class}"
            hint = hints.get("return", object)
            if get_origin(hint) in (AsyncGenerator, Awaitable):
                hint = get_args(hint)[0]
        elif (hint := _attribute_hint(row_class, field.python_name)) is None:
            return f"{row_class} has no annotated attribute {field.python_name}"
        return None if self._fits(hint, type_) else f"{hint} does not fit {type_}"

    def _members(self, type_: GraphQLType) -> Sequence[GraphQLObjectType]:
        if isinstance(type_, GraphQLUnionType):
            return list(type_.types)
        return [each for each in self._objects if each is type_ or type_ in each.interfaces]

    def _fits(self, hint: Any, type_: GraphQLType) -> bool:
        """Whether every value that the annotation allows is a valid value of the GraphQL type."""
        origin, arguments = get_origin(hint) or hint, get_args(hint)
        if origin in (Union, UnionType):
            return all(self._fits(each, type_) for each in arguments)
        if origin is Literal:
            return all(self._fits(type(each), type_) for each in arguments)
        if isinstance(hint, NewType):
            return self._fits(hint.__supertype__, type_)
        if hint is NoneType:
            return not isinstance(type_, GraphQLNonNull)
        if isinstance(hint, TypeVar):  # a page's items, which are checked where the page is returned
            return True
        if not isinstance(origin, type):
            return False
        if isinstance(type_, GraphQLNonNull):
            return self._fits(hint, type_.of_type)
        if isinstance(type_, GraphQLList):
            items = [each for each in arguments if each is not ...]
            return origin in (list, tuple, Sequence) and all(
                self._fits(each, type_.of_type) for each in items
            )
        if isinstance(type_, GraphQLScalarType):
            return issubclass(origin, _SCALARS.get(type_.name, object))
        if isinstance(type_, GraphQLEnumType):  # the database gives an enum's value as a string
            return origin in (str, _definition_of(type_).wrapped_cls)
        if origin is Page and isinstance(type_, GraphQLObjectType) and "nodes" in type_.fields:
            return self._fits(list[arguments[0]], type_.fields["nodes"].type)  # type: ignore[valid-type]
        return any(issubclass(origin, row_class_of(each)) for each in self._members(type_))


def _attribute_hint(row_class: type, name: str) -> Any:
    attribute = getattr(row_class, name, None)
    getter = getattr(attribute, "fget", None) or getattr(attribute, "func", None)  # a property, cached or not
    if getter:
        return get_type_hints(getter).get("return")
    # Only this annotation is evaluated, since those of a library base class may not evaluate.
    for owner in row_class.__mro__:
        if hint := inspect.get_annotations(owner).get(name):
            holder = SimpleNamespace(__annotations__={name: hint})
            return get_type_hints(holder, vars(sys.modules[owner.__module__]))[name]
    return None
