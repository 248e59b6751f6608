"""Who may see and edit what, written once.

`viewer_in` brings the viewer's `member` row into a statement; the other rules read that row. The `require_` functions
turn what such a statement found into a refusal.
"""

from enum import StrEnum
from typing import Any, Protocol, TypeVar

from sqlalchemy import ColumnElement, FromClause, and_, any_, exists, func, or_, select

from .errors import forbidden, not_found
from .statements import param
from .tables.conversations import conversation, message
from .tables.dashboards import chart, dashboard, dashboard_grant, deleted_dashboard_reader
from .tables.people import member, token

Expression = ColumnElement[Any]
Condition = ColumnElement[bool]

VIEWER_ID = param("viewer_id")
VIEWER_TOKEN_ID = param("viewer_token_id")


class Role(StrEnum):
    OWNER = "OWNER"
    ADMIN = "ADMIN"
    EDITOR = "EDITOR"
    VIEWER = "VIEWER"


def signed_in(token_id: Expression = VIEWER_TOKEN_ID) -> Condition:
    """Revoking deletes a token, so every statement that asks this sees a revocation at once."""
    held = token.alias()
    return exists().where(held.c.id == token_id).correlate_except(held)


def viewer_in(
    team_id: Expression, user_id: Expression = VIEWER_ID, token_id: Expression = VIEWER_TOKEN_ID
) -> Condition:
    return and_(member.c.team_id == team_id, member.c.user_id == user_id, signed_in(token_id))


administers = member.c.role.in_([Role.OWNER.value, Role.ADMIN.value])
edits = member.c.role != Role.VIEWER.value


def sees(dashboard_id: Expression, user_id: Expression = VIEWER_ID) -> Condition:
    """For a dashboard of the member's team."""
    grant = dashboard_grant.alias()
    granted = select(grant.c.dashboard_id).where(grant.c.user_id == user_id).correlate_except(grant)
    return or_(administers, dashboard_id.in_(granted))


def opens(table: FromClause) -> Condition:
    """For any table whose rows belong to one dashboard."""
    return and_(viewer_in(table.c.team_id), sees(table.c.dashboard_id))


def edits_seen_chart(user_id: Expression = VIEWER_ID) -> Condition:
    """A spec can reach any column, so editing also needs the dataset's dashboard."""
    same_dashboard = chart.c.data_dashboard_id == chart.c.dashboard_id
    return and_(edits, or_(same_dashboard, sees(chart.c.data_dashboard_id, user_id)))


def linked_chart(user_id: Expression = VIEWER_ID, rows: FromClause = conversation) -> Condition:
    """Joins a conversation to its chart while the viewer can see that."""
    return and_(chart.c.id == rows.c.studio_chart_id, sees(chart.c.dashboard_id, user_id))


def owned_in(
    team_id: Expression, user_id: Expression = VIEWER_ID, token_id: Expression = VIEWER_TOKEN_ID
) -> Condition:
    """The viewer reaches their conversations in a team while they are in it and may use AI."""
    return and_(viewer_in(team_id, user_id, token_id), member.c.ai_allowed)


def owned(user_id: Expression = VIEWER_ID, token_id: Expression = VIEWER_TOKEN_ID) -> Condition:
    """Joins `member` to a conversation, which is its author's alone."""
    return and_(conversation.c.user_id == user_id, owned_in(conversation.c.team_id, user_id, token_id))


def redacted(user_id: Expression = VIEWER_ID, rows: FromClause = conversation) -> Condition:
    """Whether a message of an owned conversation drew on a dashboard that is closed to its author.

    A deleted dashboard stays as open or closed as it was when it was deleted.
    """
    source, reader = dashboard.alias(), deleted_dashboard_reader.alias()
    open_sources = (
        select(source.c.id)
        .where(source.c.id == any_(rows.c.sources), sees(source.c.id, user_id))
        .correlate_except(source)
    )
    kept_sources = (
        select(reader.c.dashboard_id)
        .where(reader.c.dashboard_id == any_(rows.c.sources), reader.c.user_id == user_id)
        .correlate_except(reader)
    )
    readable = func.array(open_sources.union_all(kept_sources).scalar_subquery())
    all_open: Condition = message.c.sources.contained_by(readable)
    return and_(message.c.role != "USER", ~all_open)


class _Editable(Protocol):
    @property
    def viewer_can_edit(self) -> bool: ...


class _Administrable(Protocol):
    @property
    def viewer_can_administer(self) -> bool: ...


E = TypeVar("E", bound=_Editable)
A = TypeVar("A", bound=_Administrable)


def require_editor(row: E | None, noun: str) -> E:
    if row is None:
        raise not_found(noun)
    if not row.viewer_can_edit:
        raise forbidden(f"You may see this {noun} but not change it.")
    return row


def require_admin(row: A | None, noun: str) -> A:
    if row is None:
        raise not_found(noun)
    if not row.viewer_can_administer:
        raise forbidden("Only the team's owners and admins may do this.")
    return row
