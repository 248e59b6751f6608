"""Connections to a team's own databases."""

from typing import Annotated

import strawberry
from strawberry import ID

from chartside.resolvers import relations
from chartside.resolvers.datasets import connections
from chartside.resolvers.datasets.connections import SslMode
from chartside.schema.common import INPUT, DeleteResult, Id, Node, result
from chartside.schema.fields import Info, derived, described, enum, later, mutation, resolved
from chartside.sources.connections.address import RemoteAddress
from chartside.sources.connections.kinds import DRIVERS, ConnectionKind

from .datasets import Column, DatasetResult

enum(ConnectionKind, "A kind of database. MYSQL stands for MariaDB too.")
enum(SslMode, "Whether and how to use TLS, as in libpq's sslmode.")


@strawberry.type(description="A table or view in a connected database.")
class Relation:
    schema: str = described("Its schema.")
    columns: list[Column] = described("In order.")
    relation = derived(str, lambda row: row.name, "Its name.")


@strawberry.type(
    description="A database that is read in place. Hidden from viewers. Its password is never returned."
)
class Connection(Node):
    name: str = described("Its name.")
    kind: ConnectionKind = described("The kind of database.")
    host: str = described("Its host.")
    port: int = described("Its port.")
    database: str = described("The database on that server, or Trino's catalog.")
    ssl_mode: SslMode = described("How TLS is used.")
    certificate_authority: str | None = described(
        "The certificates that it trusts in place of the system's, as PEM."
    )
    dashboard_id: ID = described("Its dashboard's id.")
    user = derived(str, lambda row: row.username, "The role that Chartside signs in as.")
    dashboard = resolved(later("charts.dashboards.Dashboard"), relations.dashboard, "Its dashboard.")
    relations = resolved(
        list[Relation] | None,
        connections.relations,
        "What it can read now.",
        cost=500,
    )


@strawberry.input
class AddressInput:
    name: str = described("1 to 255 characters.")
    host: str = described("One that the operator lists in CHARTSIDE_CONNECTION_HOSTS.")
    kind: ConnectionKind = described("The kind of database.", default=ConnectionKind.POSTGRESQL)
    port: int | None = described("By default the usual port of its kind, such as 5432 for PostgreSQL.")
    database: str = described("The database on that server, or Trino's catalog.")
    user: str = described("Best a role that can only read.")
    password: str = described("Stored encrypted.")
    ssl_mode: SslMode = described("How to use TLS.", default=SslMode.PREFER)
    certificate_authority: str | None = described(
        "With VERIFY_FULL: certificates to trust in place of the system's, as PEM."
    )

    def address(self) -> RemoteAddress:
        return RemoteAddress(
            self.host,
            DRIVERS[self.kind].default_port if self.port is None else self.port,
            self.database,
            self.user,
            self.password,
            self.ssl_mode.value,
            self.kind.value,
            (self.certificate_authority or "").strip() or None,
        )


@strawberry.input(description="A database to connect.")
class CreateConnectionInput(AddressInput):
    dashboard_id: ID = described("The dashboard that it will belong to.")


@strawberry.input(description="A connection's new name and address, whole.")
class UpdateConnectionInput(AddressInput):
    connection_id: ID = described("The connection.")


@strawberry.input(description="A table or view to chart.")
class AddConnectionDatasetInput:
    connection_id: ID = described("The connection.")
    schema: str = described("The schema.")
    relation: str = described("The table or view.")
    name: str | None = described("By default the relation's name.")


ConnectionResult = result("ConnectionResult", Connection)


@strawberry.type
class ConnectionMutations:
    @mutation(
        ConnectionResult,
        "Tries a database, then saves it as a connection. For owners and admins.",
        cost=10_000,
    )
    async def create_connection(self, info: Info, input: Annotated[CreateConnectionInput, INPUT]) -> object:
        return await connections.create(info.context, input.dashboard_id, input.name, input.address())

    @mutation(ConnectionResult, "Tries a new address, then saves it. For owners and admins.", cost=10_000)
    async def update_connection(self, info: Info, input: Annotated[UpdateConnectionInput, INPUT]) -> object:
        return await connections.update(info.context, input.connection_id, input.name, input.address())

    @mutation(
        DeleteResult, "Deletes a connection that no chart uses, with its datasets. For owners and admins."
    )
    async def delete_connection(self, info: Info, id: Id) -> object:
        return await connections.delete(info.context, id)

    @mutation(DatasetResult, "Makes a dataset that stands for a connected table or view. No rows are copied.")
    async def add_connection_dataset(
        self, info: Info, input: Annotated[AddConnectionDatasetInput, INPUT]
    ) -> object:
        return await connections.add_dataset(
            info.context, input.connection_id, input.schema, input.relation, input.name
        )
