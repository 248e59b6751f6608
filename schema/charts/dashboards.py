"""Dashboards and grants."""

from typing import Annotated

import strawberry
from strawberry import ID, Parent

from chartside.core.ids import Kind
from chartside.db.queries import dashboards as rows
from chartside.resolvers import nodes, relations
from chartside.resolvers.charts import dashboards
from chartside.resolvers.invoices.invoices import export_path, invoice_page
from chartside.resolvers.paging import PageRequest
from chartside.schema.common import INPUT, After, Before, DeleteResult, First, Id, Last, Node, result
from chartside.schema.datasets.connections import Connection
from chartside.schema.datasets.datasets import Dataset
from chartside.schema.fields import Info, derived, described, field, later, mutation, resolved
from chartside.schema.invoices.invoices import InvoiceConnection

from .charts import Chart


@strawberry.type(description="The unit of access: every chart, dataset and connection belongs to one.")
class Dashboard(Node):
    name: str = described("Its name.")
    team_id: ID = described("Its team's id.")
    viewer_can_edit: bool = described("Whether the viewer may rename it, and add charts and datasets.")
    viewer_can_administer: bool = described(
        "Whether the viewer may grant it, connect databases to it and delete it."
    )
    team = resolved(later("accounts.teams.Team"), relations.team, "Its team.")
    charts = resolved(list[Chart], relations.dashboard_charts, "Oldest first.", items=5)
    datasets = resolved(list[Dataset], relations.dashboard_datasets, "Oldest first.", items=3)
    connections = resolved(list[Connection], relations.dashboard_connections, "Oldest first.", items=2)
    invoice_export_path = derived(
        str,
        lambda row: export_path(row.id),
        "Where to GET its invoices, from the server's root: add .csv or .xlsx.",
    )
    granted_user_ids = resolved(
        list[ID] | None,
        dashboards.granted_user_ids,
        "Who is granted it. Null except for owners and admins, who need no grant.",
    )

    @field(InvoiceConnection, "The invoices saved to it, the last saved first.", paged=True, cost=50)
    @staticmethod
    async def invoices(
        dashboard: Parent[rows.Dashboard],
        info: Info,
        first: First = None,
        after: After = None,
        last: Last = None,
        before: Before = None,
    ) -> object:
        return await invoice_page(info.context, dashboard, PageRequest(first, after, last, before))


@strawberry.input(description="A new dashboard.")
class CreateDashboardInput:
    team_id: ID = described("Its team.")
    name: str = described("1 to 255 characters.")


@strawberry.input(description="A dashboard's new name.")
class RenameDashboardInput:
    dashboard_id: ID = described("The dashboard.")
    name: str = described("1 to 255 characters.")


@strawberry.input(description="Whether one member is granted one dashboard.")
class SetDashboardAccessInput:
    dashboard_id: ID = described("The dashboard.")
    user_id: ID = described("A member of its team.")
    granted: bool = described("False revokes the grant.")


DashboardResult = result("DashboardResult", Dashboard)


@strawberry.type
class DashboardQueries:
    @field(Dashboard | None, "Null alike for one that does not exist and one that the viewer may not see.")
    async def dashboard(self, info: Info, id: Id) -> object:
        return await nodes.node(info.context, id, Kind.DASHBOARD)


@strawberry.type
class DashboardMutations:
    @mutation(DashboardResult, "Creates a dashboard. An editor who creates one is granted it.")
    async def create_dashboard(self, info: Info, input: Annotated[CreateDashboardInput, INPUT]) -> object:
        return await dashboards.create(info.context, input.team_id, input.name)

    @mutation(DashboardResult, "Renames a dashboard.")
    async def rename_dashboard(self, info: Info, input: Annotated[RenameDashboardInput, INPUT]) -> object:
        return await dashboards.rename(info.context, input.dashboard_id, input.name)

    @mutation(
        DeleteResult,
        "Deletes a dashboard with all that belongs to it. Those who can open it now keep the answers "
        "that drew on it. For owners and admins.",
    )
    async def delete_dashboard(self, info: Info, id: Id) -> object:
        return await dashboards.delete(info.context, id)

    @mutation(DashboardResult, "Grants or revokes a dashboard, with effect at once. For owners and admins.")
    async def set_dashboard_access(
        self, info: Info, input: Annotated[SetDashboardAccessInput, INPUT]
    ) -> object:
        return await dashboards.set_access(info.context, input.dashboard_id, input.user_id, input.granted)
