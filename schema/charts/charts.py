"""Charts and their versions."""

from datetime import datetime
from typing import Annotated

import strawberry
from strawberry import ID, Parent

from chartside.charts.store import spec_of
from chartside.core.ids import Kind
from chartside.db.queries import charts as rows
from chartside.db.queries.datasets import MIN_REFRESH_SECONDS
from chartside.resolvers import nodes, relations
from chartside.resolvers.charts import charts, exports
from chartside.resolvers.charts.exports import ExportFormat
from chartside.resolvers.paging import PageRequest
from chartside.schema.common import (
    INPUT,
    After,
    Before,
    DeleteResult,
    Failure,
    First,
    Id,
    Last,
    Node,
    connection,
    result,
)
from chartside.schema.datasets.datasets import Dataset, Table
from chartside.schema.fields import Info, argument, derived, described, enum, field, later, mutation, resolved
from chartside.schema.scalars import JSON

from .chart_specs import ChartSpec, ChartSpecInput, SpecChange

enum(ExportFormat, "A file that a chart can be saved as. SVG and PNG need the server's `pictures` extra.")


@strawberry.type(description="A chart as one change left it.")
class ChartVersion:
    version: int = described("Counted from 1.")
    name: str = described("The chart's name then.")
    spec: ChartSpec = described("The chart's spec then.")
    created_at: datetime = described("When the change was made.")
    author_email: str | None = described(
        "Who made it, or asked the assistant to. Null for a user who was erased."
    )
    by_assistant: bool = described("Whether it came from a turn.")
    restored_from: int | None = described("The version that it brought back, if it is a restore or an undo.")
    changes: list[SpecChange] = described(
        "How it differs from the version before. Empty for the oldest readable one, and for a move."
    )
    turn = resolved(
        later("conversations.turns.Turn") | None,
        relations.turn,
        "The turn that it came from; only for that turn's owner.",
    )


ChartVersionConnection = connection(ChartVersion, "a chart's versions")


@strawberry.type(description="A saved chart.")
class Chart(Node):
    name: str = described("Its name.")
    version: int = described("Starts at 1; each change adds 1.")
    updated_at: datetime = described("When it last changed.")
    dashboard_id: ID = described("Its dashboard's id.")
    viewer_can_edit: bool = described("Changing it needs its dataset's dashboard as well as its own.")
    viewer_can_delete: bool = described("Deleting it needs only its own dashboard.")
    spec = derived(ChartSpec, spec_of, "What it shows.")
    dashboard = resolved(later("charts.dashboards.Dashboard"), relations.dashboard, "Its dashboard.")
    dataset = resolved(
        Dataset | None, relations.dataset, "Null where the dataset's dashboard is closed to the viewer."
    )
    oldest_readable_version = resolved(
        int,
        charts.oldest_version,
        "Earlier versions need the dataset's dashboard, and each dashboard that the chart has been on since.",
    )
    data = resolved(
        Table | None,
        charts.data,
        "Columns: x, then the series if any, then each measure. Null where dataFailure says why.",
        cost=100,
    )
    data_failure = resolved(Failure | None, charts.data_failure, "Why there is no data.", cost=100)
    vega_lite = resolved(
        JSON | None,
        charts.picture_spec,
        "A Vega-Lite 6 spec with the data inline; null for a TABLE.",
        cost=100,
    )

    @field(
        ChartVersionConnection,
        "Newest first, back to oldestReadableVersion. This history is apart from any conversation's.",
        paged=True,
        cost=50,
    )
    @staticmethod
    async def versions(
        chart: Parent[rows.Chart],
        info: Info,
        first: First = None,
        after: After = None,
        last: Last = None,
        before: Before = None,
    ) -> object:
        return await charts.version_page(info.context, chart, PageRequest(first, after, last, before))

    @field(list[SpecChange] | None, "How one readable version differs from another.", cost=50)
    @staticmethod
    async def compare(
        chart: Parent[rows.Chart],
        info: Info,
        from_version: Annotated[int, argument("The version to start from.")],
        to_version: Annotated[int, argument("The version to compare it with.")],
    ) -> object:
        return await charts.compare(info.context, chart, from_version, to_version)

    @field(str, "Where to GET the chart as a file, from the server's root, with the same credentials.")
    @staticmethod
    def export_path(
        chart: Parent[rows.Chart], info: Info, format: Annotated[ExportFormat, argument("The kind of file.")]
    ) -> object:
        return exports.export_path(chart.id, format)


@strawberry.input(description="A new chart.")
class CreateChartInput:
    dashboard_id: ID = described("The dashboard that it will belong to.")
    dataset_id: ID = described("A dataset of the same team.")
    name: str = described("1 to 255 characters.")
    spec: ChartSpecInput = described("What it shows.")


@strawberry.input(description="A chart, as the caller last saw it.")
class UndoChartChangeInput:
    chart_id: ID = described("The chart.")
    expected_version: int = described("Any other present version is a VERSION_CONFLICT.")


@strawberry.input(description="Changes to a chart. What is left out is kept.")
class UpdateChartInput(UndoChartChangeInput):
    name: str | None = described("1 to 255 characters.")
    spec: ChartSpecInput | None = described("What it shows.")
    dashboard_id: ID | None = described("Moves it to another dashboard of its team.")


@strawberry.input(description="A version to bring back.")
class RestoreChartVersionInput(UndoChartChangeInput):
    version: int = described("The version whose name and spec to bring back.")


@strawberry.input(description="A change to take back.")
class RevertChartChangeInput:
    chart_id: ID = described("The chart.")
    version: int = described("The version that the change made.")


ChartResult = result("ChartResult", Chart)


@strawberry.type
class ChartQueries:
    @field(Chart | None, "Null alike for one that does not exist and one that the viewer may not see.")
    async def chart(self, info: Info, id: Id) -> object:
        return await nodes.node(info.context, id, Kind.CHART)


@strawberry.type
class ChartMutations:
    @mutation(ChartResult, "Creates a chart.")
    async def create_chart(self, info: Info, input: Annotated[CreateChartInput, INPUT]) -> object:
        return await charts.create(
            info.context, input.dashboard_id, input.dataset_id, input.name, input.spec.given()
        )

    @mutation(ChartResult, "Renames, changes or moves a chart, as one new version.")
    async def update_chart(self, info: Info, input: Annotated[UpdateChartInput, INPUT]) -> object:
        spec = input.spec.given() if input.spec else None
        return await charts.update(
            info.context, input.chart_id, input.expected_version, input.name, spec, input.dashboard_id
        )

    @mutation(ChartResult, "Brings back an earlier name and spec, as a new version.")
    async def restore_chart_version(
        self, info: Info, input: Annotated[RestoreChartVersionInput, INPUT]
    ) -> object:
        return await charts.restore(info.context, input.chart_id, input.version, input.expected_version)

    @mutation(ChartResult, "Takes back the latest change, as a new version. A second undo goes further back.")
    async def undo_chart_change(self, info: Info, input: Annotated[UndoChartChangeInput, INPUT]) -> object:
        return await charts.undo(info.context, input.chart_id, input.expected_version)

    @mutation(
        ChartResult,
        "Takes back one change and keeps all others, as a new version. One that is UNDONE already makes none; "
        "one that is OVERWRITTEN is a VERSION_CONFLICT.",
    )
    async def revert_chart_change(
        self, info: Info, input: Annotated[RevertChartChangeInput, INPUT]
    ) -> object:
        return await charts.revert(info.context, input.chart_id, input.version)

    @mutation(
        ChartResult,
        "Has the charts of this chart's connected table read it anew. For whoever sees the chart. "
        f"Does nothing within {MIN_REFRESH_SECONDS} seconds of the last refresh, or for other kinds of dataset.",
    )
    async def refresh_chart(self, info: Info, id: Id) -> object:
        return await charts.refresh(info.context, id)

    @mutation(DeleteResult, "Deletes a chart and its versions. Conversations linked to it stay, read-only.")
    async def delete_chart(self, info: Info, id: Id) -> object:
        return await charts.delete(info.context, id)
