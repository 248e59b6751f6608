"""Teams, their members, and their use of AI."""

from datetime import date, datetime
from decimal import Decimal
from typing import Annotated

import strawberry
from strawberry import ID, Maybe, Parent

from chartside.db.access import Role
from chartside.db.queries import people
from chartside.resolvers import relations
from chartside.resolvers.accounts import invitations, storage, teams
from chartside.resolvers.history import erasure, marks
from chartside.schema.charts.dashboards import Dashboard
from chartside.schema.common import INPUT, DeleteResult, Id, Node, result
from chartside.schema.fields import Info, argument, described, enum, field, mutation, resolved

enum(
    Role,
    "What a member may do in a team.",
    OWNER="As an admin, and also makes and removes owners.",
    ADMIN="Sees and edits every dashboard; manages members, grants, connections and AI settings.",
    EDITOR="Sees and edits the dashboards granted to them, and creates new ones.",
    VIEWER="Sees the dashboards granted to them, and asks about them in general conversations.",
)


@strawberry.type(description="A user in a team.")
class Member:
    user_id: ID = described("The user's id.")
    email: str = described("The user's email.")
    email_confirmed: bool = described("Whether the operator or the host vouched that the address is theirs.")
    role: Role = described("What they may do. With JWTs, the most that any of their credentials may.")
    ai_allowed: bool = described("While false, their conversations in this team answer AI_UNAVAILABLE.")


@strawberry.type(description="An invitation that has not been used.")
class Invitation:
    id: ID = described("Its id, which is not its secret.")
    email: str = described("Who is invited.")
    role: Role = described("The role that they will have.")
    expires_at: datetime = described("Seven days after it was made.")


@strawberry.type(description="A new invitation. Chartside sends no email: pass the link on yourself.")
class InvitationCreated:
    invitation: Invitation = described("The invitation.")
    secret: str = described("For `acceptInvitation`. It is shown only this once.")
    path: str = described("The link, from the web client's root.")
    has_unconfirmed_account: bool = described(
        "The address has an account that someone else may have made, and that is the one which would join."
    )


@strawberry.type(description="What an invitation offers.")
class InvitationPreview:
    team_name: str = described("The team.")
    email: str = described("Who is invited.")
    role: Role = described("The role that they will have.")
    has_account: bool = described("Whether accepting takes their present password, or a new one.")


@strawberry.type(description="One member's model calls in one month.")
class MemberUsage:
    user_id: ID | None = described("Null for users who were erased.")
    email: str | None = described("Null for users who were erased.")
    month: date = described("The month's first day, in UTC.")
    calls: int = described("How many calls were made, failed and cancelled ones included.")
    estimated_calls: int = described("How many of them reported no usage, and count at their estimate.")
    unpriced_calls: int = described("How many of them were to a model with no known price.")
    input_tokens: float = described("A whole number, which can outgrow an Int.")
    output_tokens: float = described("A whole number, which can outgrow an Int.")
    cost_usd: Decimal = described("In dollars.")


@strawberry.type(description="Who answers on this server.")
class AssistantInfo:
    enabled: bool = described("False where the operator has switched AI off.")
    model: str | None = described("Null for the built-in, rule-based assistant.")


@strawberry.type(
    description="How the team's members rated answers. Nothing else of their conversations is shown."
)
class FeedbackTotals:
    up: int = described("Thumbs up.")
    down: int = described("Thumbs down.")


@strawberry.type(description="What a team stores, and may store. Only the operator sets the limit.")
class StorageUse:
    used_bytes: float = described("A whole number, which can outgrow an Int.")
    limit_bytes: float = described("A write that would pass it is STORAGE_FULL.")


@strawberry.type(description="People who share dashboards and an AI budget.")
class Team(Node):
    name: str = described("Unique on this server.")
    time_zone: str = described("The IANA zone in which its charts count days and months.")
    ai_enabled: bool = described("While false, history stays readable and sending is AI_UNAVAILABLE.")
    ai_instructions: str = described(
        "Standing instructions that a model gets in this team's conversations. May be empty."
    )
    monthly_budget_usd: Decimal | None = described("Null for no limit.")
    retention_days: int | None = described(
        "Conversations with no message for this long are deleted. Null keeps them."
    )
    viewer_role: Role = described("The viewer's role.")
    viewer_ai_allowed: bool = described("Whether the viewer's own AI permission stands.")
    viewer_can_edit: bool = described("Whether the viewer may create dashboards.")
    viewer_can_administer: bool = described("Whether the viewer is an owner or admin.")
    dashboards = resolved(
        list[Dashboard], relations.team_dashboards, "Those that the viewer sees, oldest first.", items=5
    )
    members = resolved(list[Member], relations.team_members, "By email.", items=10)
    invitations = resolved(
        list[Invitation], relations.team_invitations, "Empty except for owners and admins.", items=5
    )
    storage = resolved(StorageUse, storage.storage_use, "Its use of storage, and its limit.")
    spent_this_month_usd = resolved(
        Decimal, teams.spent_this_month, "With the estimates of calls under way. Months are UTC's."
    )

    @field(
        list[MemberUsage],
        "Every member's for owners and admins; otherwise the viewer's own.",
        cost=50,
        items=10,
    )
    @staticmethod
    async def usage(
        team: Parent[people.Team],
        info: Info,
        month: Annotated[date | None, argument("Any day of it; by default this month.")] = None,
    ) -> object:
        return await teams.usage_by_member(info.context, team, month)

    @field(FeedbackTotals | None, "Null except for owners and admins.", cost=50)
    @staticmethod
    async def feedback(
        team: Parent[people.Team],
        info: Info,
        since: Annotated[datetime | None, argument("Only answers written since then.")] = None,
    ) -> object:
        return await marks.feedback_totals(info.context, team, since)

    @field(
        int | None,
        "How many conversations a retention would delete now. Null except for owners and admins.",
        cost=500,
    )
    @staticmethod
    async def retention_preview(
        team: Parent[people.Team], info: Info, days: Annotated[int, argument("1 to 36,500.")]
    ) -> object:
        return await erasure.retention_preview(info.context, team, days)


@strawberry.input(description="Changes to a team. What is left out is kept.")
class UpdateTeamInput:
    team_id: ID = described("The team.")
    name: str | None = described("1 to 255 characters.")
    time_zone: str | None = described("UTC, or an IANA name such as Europe/Prague.")


@strawberry.input(description="Changes to a team's AI settings. What is left out is kept.")
class SetAiSettingsInput:
    team_id: ID = described("The team.")
    enabled: bool | None = described("Whether its members may send messages.")
    monthly_budget_usd: Maybe[Decimal | None] = described("Null lifts the limit.")
    instructions: str | None = described(
        "Standing instructions for the model, of up to 4,000 characters. An empty text removes them."
    )


@strawberry.input(description="Who to invite.")
class InviteMemberInput:
    team_id: ID = described("The team.")
    email: str = described("The address that their account has, or will have.")
    role: Role = described("Only an owner may invite an owner.")


@strawberry.input(description="One member of a team.")
class RemoveMemberInput:
    team_id: ID = described("The team.")
    user_id: ID = described("The member's user.")


@strawberry.input(description="Changes to a member. What is left out is kept.")
class UpdateMemberInput(RemoveMemberInput):
    role: Role | None = described("Only an owner may make or change an owner.")
    ai_allowed: bool | None = described("Their own permission to use AI.")


TeamResult = result("TeamResult", Team)


@strawberry.type
class TeamQueries:
    assistant = resolved(
        AssistantInfo, lambda context, _: teams.assistant_info(context), "Who answers on this server."
    )

    @field(
        InvitationPreview | None,
        "Null if the link is unknown, expired or used. Needs no credentials.",
        public=True,
        cost=1000,
    )
    async def invitation(
        self, info: Info, secret: Annotated[str, argument("What follows # in the link.")]
    ) -> object:
        return await invitations.preview(info.context, secret)


@strawberry.type
class TeamMutations:
    @mutation(TeamResult, "Renames a team or sets its time zone. For owners and admins.")
    async def update_team(self, info: Info, input: Annotated[UpdateTeamInput, INPUT]) -> object:
        return await teams.update_team(info.context, input.team_id, input.name, input.time_zone)

    @mutation(TeamResult, "Switches a team's AI on or off, or sets its budget. For owners and admins.")
    async def set_ai_settings(self, info: Info, input: Annotated[SetAiSettingsInput, INPUT]) -> object:
        budget = (input.monthly_budget_usd.value,) if input.monthly_budget_usd else None
        return await teams.set_ai_settings(
            info.context, input.team_id, input.enabled, budget, input.instructions
        )

    @mutation(
        result("InviteMemberResult", InvitationCreated),
        "Makes a one-time invitation link. For owners and admins.",
    )
    async def invite_member(self, info: Info, input: Annotated[InviteMemberInput, INPUT]) -> object:
        return await invitations.invite(info.context, input.team_id, input.email, input.role)

    @mutation(DeleteResult, "Withdraws an invitation. For owners and admins.")
    async def revoke_invitation(self, info: Info, id: Id) -> object:
        return await invitations.revoke(info.context, id)

    @mutation(
        result("MemberResult", Member), "Sets a member's role or AI permission. A team always keeps an owner."
    )
    async def update_member(self, info: Info, input: Annotated[UpdateMemberInput, INPUT]) -> object:
        return await teams.update_member(
            info.context, input.team_id, input.user_id, input.role, input.ai_allowed
        )

    @mutation(
        DeleteResult,
        "Removes a member and their grants. Anyone may remove themselves, except the last owner.",
    )
    async def remove_member(self, info: Info, input: Annotated[RemoveMemberInput, INPUT]) -> object:
        return await teams.remove_member(info.context, input.team_id, input.user_id)
