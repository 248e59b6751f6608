"""Puts the schema together."""

from typing import Any, cast

import strawberry
from graphql import (
    GraphQLField,
    GraphQLInterfaceType,
    GraphQLObjectType,
    GraphQLSchema,
    GraphQLUnionType,
    Undefined,
    get_named_type,
    is_leaf_type,
    print_schema,
)
from strawberry.schema.config import StrawberryConfig

from chartside.resolvers import nodes

from .accounts.accounts import AccountMutations, AccountQueries
from .accounts.teams import TeamMutations, TeamQueries
from .charts.charts import ChartMutations, ChartQueries
from .charts.dashboards import DashboardMutations, DashboardQueries
from .common import Id, Node
from .conversations.conversations import ConversationMutations, ConversationQueries
from .conversations.messages import PART_TYPES
from .conversations.requests import RequestMutations
from .conversations.send_message import SendMutations
from .conversations.subscriptions import EVENT_TYPES, Subscription
from .conversations.turns import TurnMutations
from .datasets.connections import ConnectionMutations
from .datasets.datasets import DatasetMutations, DatasetQueries
from .deletions import DeletionQueries
from .fields import Info, declaration_of, field
from .history.history import HistoryMutations, HistoryQueries
from .invoices.invoices import InvoiceMutations
from .scalars import SCALARS


@strawberry.type(description="Everything is read under the viewer's present access.")
class Query(
    AccountQueries,
    ChartQueries,
    ConversationQueries,
    DashboardQueries,
    DatasetQueries,
    DeletionQueries,
    HistoryQueries,
    TeamQueries,
):
    @field(Node | None, "Null alike for what does not exist and what the viewer may not see.")
    async def node(self, info: Info, id: Id) -> object:
        return await nodes.node(info.context, id)


@strawberry.type(
    description="Each result is one success or a Failure, so `... on Failure` catches all that is expected."
)
class Mutation(
    AccountMutations,
    ChartMutations,
    ConnectionMutations,
    ConversationMutations,
    DashboardMutations,
    DatasetMutations,
    HistoryMutations,
    InvoiceMutations,
    RequestMutations,
    SendMutations,
    TeamMutations,
    TurnMutations,
):
    pass


def type_name(row: object, *_: Any) -> str:
    """Resolvers return plain rows, whose classes are named after their GraphQL types."""
    return type(row).__name__


def _bind(built: GraphQLField) -> None:
    """Where Strawberry would convert no argument, graphql-core calls the resolver itself, at a third of the cost."""
    declared = declaration_of(built)
    if declared is None or declared.base_resolver is None:
        return
    direct = not declared.is_subscription and all(
        is_leaf_type(get_named_type(each.type)) for each in built.args.values()
    )
    for argument, declaration in zip(built.args.values(), declared.arguments, strict=True):
        if argument.default_value is None:  # Python's default, which would print as `= null`
            argument.default_value = Undefined
        if direct:
            argument.out_name = declaration.python_name
    if direct:
        built.resolve = cast(Any, declared.base_resolver.wrapped_func)


def _build() -> GraphQLSchema:
    built = strawberry.Schema(
        Query,
        Mutation,
        Subscription,
        types=[*PART_TYPES, *EVENT_TYPES],
        config=StrawberryConfig(scalar_map=SCALARS),
    )._schema
    for named in built.type_map.values():
        if isinstance(named, GraphQLInterfaceType | GraphQLUnionType):
            named.resolve_type = type_name
        elif isinstance(named, GraphQLObjectType):
            named.is_type_of = None
            for its in named.fields.values():
                _bind(its)
    return built


schema = _build()


def sdl() -> str:
    return print_schema(schema) + "\n"
