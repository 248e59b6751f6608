"""Statements about charts and their versions."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Integer, Text, case, delete, func, insert, or_, select, update

from chartside.db.access import edits, edits_seen_chart, kept_dashboards, opens, sees
from chartside.db.statements import Guarded, Trusted, among, batch_of, param, params
from chartside.db.tables.dashboards import chart, chart_version
from chartside.db.tables.people import account


class Chart(NamedTuple):
    id: str
    team_id: str
    dashboard_id: str
    dataset_id: str
    data_dashboard_id: str
    name: str
    version: int
    spec: dict[str, Any]
    updated_at: datetime
    viewer_can_edit: bool
    viewer_can_delete: bool


class ChartVersion(NamedTuple):
    version: int
    name: str
    spec: dict[str, Any]
    turn_id: str | None
    restored_from: int | None
    undo_to: int | None
    created_at: datetime
    dashboard_id: str | None
    author_id: str | None
    author_email: str | None


class OpenVersions(NamedTuple):
    id: str
    oldest: int


class ChangeInChart(NamedTuple):
    """The name and spec before a change, after it, and now."""

    place: int
    name_before: str
    spec_before: dict[str, Any]
    name_after: str
    spec_after: dict[str, Any]
    name: str
    spec: dict[str, Any]


_visible = select(
    *chart.c[Chart._fields[:-2]],
    edits_seen_chart().label("viewer_can_edit"),
    edits.label("viewer_can_delete"),
).where(opens(chart))
BY_ID = Guarded(_visible.where(among(chart.c.id)), Chart)
BY_DASHBOARD = Guarded(_visible.where(among(chart.c.dashboard_id)).order_by(chart.c.id), Chart)
LOCK = Guarded(select(chart.c.id).where(chart.c.id == param("id"), opens(chart)).with_for_update(of=chart))

INSERT = Trusted(
    insert(chart).values(
        **params("id", "team_id", "dashboard_id", "dataset_id", "data_dashboard_id", "name", "spec"),
        version=1,
    )
)
SAVE = Trusted(
    update(chart)
    .where(chart.c.id == param("id"))
    .values(**params("dashboard_id", "name", "spec", "version"), updated_at=func.clock_timestamp())
)
DELETE = Trusted(delete(chart).where(chart.c.id == param("id")))

INSERT_VERSION = Trusted(
    insert(chart_version).values(
        params(
            "chart_id",
            "version",
            "team_id",
            "name",
            "spec",
            "author_id",
            "turn_id",
            "restored_from",
            "undo_to",
            "dashboard_id",
        )
    )
)


def _oldest_open_version() -> ColumnElement[int]:
    """An earlier version can hold what the chart no longer shows, so it needs more than the chart's dashboard.

    It needs the dataset's dashboard, and each dashboard that the chart has been on since.
    """
    made = chart_version.alias()
    is_open = or_(sees(made.c.dashboard_id), made.c.dashboard_id.in_(kept_dashboards()))
    after_last_closed = (
        select(func.coalesce(func.max(made.c.version), 0) + 1)
        .where(made.c.chart_id == chart.c.id, made.c.version < chart.c.version, is_open.is_not(True))
        .correlate_except(made)
    )
    return case((sees(chart.c.data_dashboard_id), after_last_closed.scalar_subquery()), else_=chart.c.version)


OPEN_VERSIONS = Guarded(
    select(chart.c.id, _oldest_open_version().label("oldest")).where(among(chart.c.id), opens(chart)),
    OpenVersions,
)
VERSIONS = Guarded(
    select(*chart_version.c[ChartVersion._fields[:-1]], account.c.email.label("author_email"))
    .outerjoin_from(chart_version, account)
    .where(
        chart.c.id == param("chart_id"),
        opens(chart),
        chart_version.c.chart_id == chart.c.id,
        chart_version.c.version.between(param("oldest", Integer), param("newest", Integer)),
        chart_version.c.version >= _oldest_open_version(),
    )
    .order_by(chart_version.c.version.desc()),
    ChartVersion,
)

_asked = batch_of(id=Text, version=Integer)
_before, _after = chart_version.alias("before"), chart_version.alias("after")
CHANGES = Guarded(
    select(
        _asked.c.place,
        *(
            each.c[name].label(f"{name}_{each.name}")
            for each in (_before, _after)
            for name in ("name", "spec")
        ),
        *chart.c["name", "spec"],
    ).where(
        chart.c.id == _asked.c.id,
        opens(chart),
        _after.c.chart_id == chart.c.id,
        _after.c.version == _asked.c.version,
        _before.c.chart_id == chart.c.id,
        _before.c.version == _asked.c.version - 1,
        _before.c.version >= _oldest_open_version(),
    ),
    ChangeInChart,
)
