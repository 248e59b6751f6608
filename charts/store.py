"""The chart writes that resolvers and the assistant's tools share. Each checks the viewer's present rights."""

from collections.abc import Collection, Mapping
from typing import Any

from chartside.core.errors import ErrorCode, Failure, forbidden, invalid, not_found
from chartside.core.ids import Kind, new_id
from chartside.core.text import check_name
from chartside.db.access import require_editor
from chartside.db.database import Connection, Queryable
from chartside.db.queries import charts, dashboards, datasets
from chartside.db.queries.charts import Chart, ChartVersion, DependentChart
from chartside.db.queries.dashboards import Dashboard
from chartside.db.queries.datasets import Dataset
from chartside.db.statements import Viewer

from . import related
from .describe import SpecChange, changes
from .revert import Change, Design, without
from .shape import effective
from .spec import ChartSpec, Stacking


def spec_of(row: Chart | ChartVersion | DependentChart) -> ChartSpec:
    return ChartSpec.model_validate(row.spec)


def design_of(row: Chart | ChartVersion) -> Design:
    return Design(row.name, spec_of(row), row.dataset_id)


def _dataset_label(row: Chart | ChartVersion) -> str:
    return (row.dataset_name if isinstance(row, ChartVersion) else None) or row.dataset_id


def differences(before: Chart | ChartVersion, after: Chart | ChartVersion) -> list[SpecChange]:
    renamed = [SpecChange("Name", before.name, after.name)] if before.name != after.name else []
    moved = []
    if before.dataset_id != after.dataset_id:
        moved.append(SpecChange("Dataset", _dataset_label(before), _dataset_label(after)))
    return [*renamed, *moved, *changes(spec_of(before), spec_of(after))]


async def visible_chart(db: Queryable, viewer: Viewer, chart_id: str) -> Chart:
    if chart := await charts.BY_ID.first(db, viewer, ids=[chart_id]):
        return chart
    raise not_found("chart")


async def visible_dataset(db: Queryable, viewer: Viewer, dataset_id: str) -> Dataset:
    if dataset := await datasets.BY_ID.first(db, viewer, ids=[dataset_id]):
        return dataset
    raise not_found("dataset")


async def dataset_behind(db: Queryable, viewer: Viewer, chart: Chart) -> Dataset:
    """Only to compute the chart's own numbers: whoever sees the chart need not see its dataset."""
    if dataset := await datasets.BEHIND_CHART.first(db, viewer, chart_id=chart.id):
        return dataset
    raise not_found("chart")


def require_editable(chart: Chart) -> Chart:
    return require_editor(chart, "chart")


def require_deletable(chart: Chart) -> Chart:
    if not chart.viewer_can_delete:
        raise forbidden("You may see this chart but not delete it.")
    return chart


async def editable_dashboard(db: Queryable, viewer: Viewer, dashboard_id: str) -> Dashboard:
    """Inside a transaction, the dashboard also cannot be deleted until that ends."""
    dashboard = await dashboards.HOLD.first(db, viewer, id=dashboard_id)
    return require_editor(dashboard, "dashboard")


async def lock(tx: Connection, viewer: Viewer, chart_id: str, expected_version: int | None = None) -> Chart:
    await charts.LOCK.all(tx, viewer, id=chart_id)
    chart = await visible_chart(tx, viewer, chart_id)
    if expected_version is not None and chart.version != expected_version:
        raise Failure(
            ErrorCode.VERSION_CONFLICT,
            f"The chart has changed: it is at version {chart.version}, not {expected_version}.",
            current_version=chart.version,
        )
    return chart


async def _data_for(
    tx: Connection, viewer: Viewer, team_id: str, dataset_id: str, spec: ChartSpec
) -> dict[str, Any]:
    """Checks a spec against the datasets that the viewer may open. Returns what a chart stores about those it reads.

    They cannot be deleted, or their relations and formulas changed, until the transaction ends.
    """
    held: set[str] = set()
    wanted = {dataset_id}
    while not wanted <= held:  # reads again after each lock, as the wait may have changed what was read
        await datasets.HOLD_ALL.all(tx, viewer, ids=list(wanted - held))
        held |= wanted
        dataset = await visible_dataset(tx, viewer, dataset_id)
        if dataset.team_id != team_id:
            raise not_found("dataset")
        others = await related.open_to(tx, viewer, dataset)
        others = related.read_by(related.plan_with(spec, dataset, others), others)
        wanted = {each.id for each in others}
    return {
        "dataset_id": dataset.id,
        "data_dashboard_id": dataset.dashboard_id,
        "spec": spec.model_dump(mode="json"),
        **charts.related_ids(others),
    }


def _check_shares(spec: ChartSpec) -> None:
    """Only on creating and changing: a stored chart like this is still drawn, with its plain values."""
    spec = effective(spec)
    if spec.stacking is Stacking.PERCENT and len(spec.measures) == 1 and (spec.series is None or spec.panels):
        raise invalid(
            "spec.stacking",
            "A 100% stack needs a series in one panel, or several measures: otherwise every bar is 100%. "
            "For each x value's share, use the calculation SHARE_OF_TOTAL.",
        )


async def create(
    tx: Connection,
    viewer: Viewer,
    dashboard_id: str,
    dataset_id: str,
    name: str,
    spec: ChartSpec,
    turn_id: str | None = None,
) -> Chart:
    name = check_name(name, "name")
    dashboard = await editable_dashboard(tx, viewer, dashboard_id)
    data = await _data_for(tx, viewer, dashboard.team_id, dataset_id, spec)
    _check_shares(spec)
    chart_id = new_id(Kind.CHART)
    await charts.INSERT.run(
        tx, id=chart_id, team_id=dashboard.team_id, dashboard_id=dashboard.id, name=name, **data
    )
    return await _record_version(tx, viewer, chart_id, turn_id, restored_from=None, undo_to=None)


async def update(
    tx: Connection,
    viewer: Viewer,
    chart: Chart,
    *,
    name: str | None = None,
    spec: ChartSpec | None = None,
    dataset_id: str | None = None,
    dashboard_id: str | None = None,
    turn_id: str | None = None,
) -> Chart:
    """Changes a locked chart. A change that changes nothing makes no version."""
    require_editable(chart)
    changed = chart
    if name is not None:
        changed = changed._replace(name=check_name(name, "name"))
    spec, dataset_id = spec or spec_of(chart), dataset_id or chart.dataset_id
    if (spec, dataset_id) != (spec_of(chart), chart.dataset_id):
        changed = changed._replace(**await _data_for(tx, viewer, chart.team_id, dataset_id, spec))
        _check_shares(spec)
    if dashboard_id is not None:
        if (await editable_dashboard(tx, viewer, dashboard_id)).team_id != chart.team_id:
            raise not_found("dashboard")
        changed = changed._replace(dashboard_id=dashboard_id)
    if changed == chart:
        return chart
    # Undo never moves a chart, so it looks past a version that only did that.
    only_moved = changed._replace(dashboard_id=chart.dashboard_id) == chart
    undo_to = (await version(tx, viewer, chart, chart.version)).undo_to if only_moved else chart.version
    return await _save(tx, viewer, changed, turn_id, restored_from=None, undo_to=undo_to)


async def _versions(
    db: Queryable, viewer: Viewer, chart: Chart, oldest: int, newest: int
) -> dict[int, ChartVersion]:
    for number in (oldest, newest):
        if not 1 <= number <= chart.version:
            raise invalid("version", f"This chart has versions 1 to {chart.version}, not {number}.")
    rows = await charts.VERSIONS.all(db, viewer, chart_id=chart.id, oldest=oldest, newest=newest)
    if len(rows) <= newest - oldest:
        raise forbidden(
            f"Version {oldest} of this chart needs a dashboard that you cannot open: "
            "that of a dataset which it read, or one that the chart was on."
        )
    return {row.version: row for row in rows}


async def version(db: Queryable, viewer: Viewer, chart: Chart, number: int) -> ChartVersion:
    return (await _versions(db, viewer, chart, number, number))[number]


async def versions_since(
    db: Queryable, viewer: Viewer, chart: Chart, changed_in: Collection[int]
) -> dict[int, ChartVersion]:
    """By number, from the version before the first of these changes to the present one."""
    for number in changed_in:
        if not 2 <= number <= chart.version:
            raise invalid("version", f"No change to this chart made a version {number}.")
    return await _versions(db, viewer, chart, min(changed_in) - 1, chart.version)


def changes_in(versions: Mapping[int, ChartVersion], numbers: Collection[int]) -> list[Change]:
    return [Change(design_of(versions[each - 1]), design_of(versions[each])) for each in sorted(numbers)]


async def restore(tx: Connection, viewer: Viewer, chart: Chart, number: int) -> Chart:
    """Brings back a locked chart's earlier name, spec and dataset, as a new version."""
    return await _bring_back(tx, viewer, chart, await version(tx, viewer, chart, number), None, chart.version)


async def version_before(db: Queryable, viewer: Viewer, chart: Chart) -> ChartVersion:
    """The version that an undo brings back. After an undo it is an older one still, so that undo never redoes."""
    number = (await version(db, viewer, chart, chart.version)).undo_to
    if number is None:
        raise invalid(None, "There is nothing to undo: the chart is as it was created.")
    return await version(db, viewer, chart, number)


async def undo(tx: Connection, viewer: Viewer, chart: Chart, turn_id: str | None = None) -> Chart:
    earlier = await version_before(tx, viewer, chart)
    return await _bring_back(tx, viewer, chart, earlier, turn_id, earlier.undo_to)


async def revert(
    tx: Connection, viewer: Viewer, chart: Chart, numbers: Collection[int], turn_id: str | None = None
) -> Chart:
    """Takes back the changes that made these versions of a locked chart, and no others, as one new version."""
    require_editable(chart)
    versions = await versions_since(tx, viewer, chart, numbers)
    result = without(design_of(chart), changes_in(versions, numbers))
    if result is None:
        raise Failure(
            ErrorCode.VERSION_CONFLICT,
            "A later change set the same thing in another way, and would be lost too.",
            current_version=chart.version,
        )
    if result == design_of(chart):
        return chart
    earlier = versions[min(numbers) - 1]
    try:
        if result == design_of(earlier):  # so that the next undo goes further back
            return await _bring_back(tx, viewer, chart, earlier, turn_id, earlier.undo_to)
        return await update(
            tx,
            viewer,
            chart,
            name=result.name,
            spec=result.spec,
            dataset_id=result.dataset_id,
            turn_id=turn_id,
        )
    except Failure as failure:
        if failure.code is not ErrorCode.INVALID_INPUT:
            raise
        raise invalid("version", f"The chart would not work without this change. {failure.message}") from None


async def delete(tx: Connection, chart: Chart) -> None:
    await charts.DELETE.run(tx, id=require_deletable(chart).id)


async def _bring_back(
    tx: Connection,
    viewer: Viewer,
    chart: Chart,
    earlier: ChartVersion,
    turn_id: str | None,
    undo_to: int | None,
) -> Chart:
    require_editable(chart)
    if earlier.dataset_name is None:
        raise invalid("version", f"The dataset that version {earlier.version} read has been deleted.")
    data = await _data_for(tx, viewer, chart.team_id, earlier.dataset_id, spec_of(earlier))
    restored = chart._replace(name=earlier.name, **data)
    return await _save(tx, viewer, restored, turn_id, restored_from=earlier.version, undo_to=undo_to)


async def _save(
    tx: Connection, viewer: Viewer, chart: Chart, turn_id: str | None, **history: int | None
) -> Chart:
    await charts.SAVE.run(tx, **chart._replace(version=chart.version + 1)._asdict())
    return await _record_version(tx, viewer, chart.id, turn_id, **history)


async def _record_version(
    tx: Connection, viewer: Viewer, chart_id: str, turn_id: str | None, **history: int | None
) -> Chart:
    chart = await visible_chart(tx, viewer, chart_id)
    await charts.INSERT_VERSION.run(
        tx,
        **chart._asdict(),
        chart_id=chart.id,
        data_dashboard_ids=chart.data_dashboard_ids,
        author_id=viewer.id,
        turn_id=turn_id,
        **history,
    )
    return chart
