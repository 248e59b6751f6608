"""The viewer, signing in, and API tokens."""

from datetime import datetime
from typing import Annotated

import strawberry
from strawberry import ID

from chartside.resolvers.accounts import invitations, sign_in, teams
from chartside.schema.common import INPUT, DeleteResult, Id, result
from chartside.schema.fields import Info, described, field, mutation, resolved

from .teams import Team

NEW_PASSWORD = "10 to 1,024 characters."


@strawberry.type(description="A token for programs. It acts with all its user's rights.")
class ApiToken:
    id: ID = described("Its id, which is not its secret.")
    name: str = described("What its user calls it.")
    created_at: datetime = described("When it was made.")
    expires_at: datetime | None = described("When it stops working, if ever.")


@strawberry.type(description="A new API token.")
class ApiTokenCreated:
    token: ApiToken = described("The token.")
    secret: str = described("For `Authorization: Bearer`. It is shown only this once.")


@strawberry.type(description="The signed-in user.")
class Viewer:
    id: ID = described("The user's id.")
    email: str = described("In lower case.")
    has_password: bool = described("Whether `signIn` can work for this user.")
    teams = resolved(list[Team], lambda context, _: teams.teams(context), "In order of joining.", items=2)
    api_tokens = resolved(
        list[ApiToken], lambda context, _: sign_in.api_tokens(context), "Oldest first.", items=5
    )


@strawberry.input(description="A user's credentials.")
class SignInInput:
    email: str = described("In any letter case.")
    password: str = described("The password.")


@strawberry.input(description="A new password for the viewer.")
class ChangePasswordInput:
    current_password: str | None = described("Needed if the viewer has one.")
    new_password: str = described(NEW_PASSWORD)


@strawberry.input(description="A reset link's secret, and the new password.")
class ResetPasswordInput:
    secret: str = described("What follows # in the link.")
    password: str = described(NEW_PASSWORD)


@strawberry.input(description="An invitation's secret, and proof of who accepts it.")
class AcceptInvitationInput:
    secret: str = described("What follows # in the link.")
    password: str | None = described(
        f"For a new account, its password: {NEW_PASSWORD} For one that exists, its present password, "
        "unless it is signed in."
    )


@strawberry.input(description="A new API token.")
class CreateApiTokenInput:
    name: str = described("1 to 255 characters.")
    expires_in_days: int | None = described("Leave out for a token that does not expire.")


ViewerResult = result("ViewerResult", Viewer)


@strawberry.type
class AccountQueries:
    @field(Viewer, "The signed-in user.")
    async def viewer(self, info: Info) -> object:
        return await teams.viewer(info.context)


@strawberry.type
class AccountMutations:
    @mutation(
        ViewerResult, "Checks a password and sets an HttpOnly session cookie.", public=True, cost=20_000
    )
    async def sign_in(self, info: Info, input: Annotated[SignInInput, INPUT]) -> object:
        return await sign_in.sign_in(info.context, input.email, input.password)

    @mutation(
        ViewerResult, "Sets an HttpOnly session cookie, which ends when this request's token does, or sooner."
    )
    async def start_session(self, info: Info) -> object:
        return await sign_in.start_session(info.context)

    @mutation(DeleteResult, "Ends the session and clears its cookie. An API token stays valid.")
    async def sign_out(self, info: Info) -> object:
        return await sign_in.sign_out(info.context)

    @mutation(ViewerResult, "Sets the viewer's password, and ends their other sessions.", cost=20_000)
    async def change_password(self, info: Info, input: Annotated[ChangePasswordInput, INPUT]) -> object:
        return await sign_in.change_password(info.context, input.current_password, input.new_password)

    @mutation(
        ViewerResult,
        "Uses a reset link: revokes all the user's sessions and tokens, and signs in.",
        public=True,
        cost=20_000,
    )
    async def reset_password(self, info: Info, input: Annotated[ResetPasswordInput, INPUT]) -> object:
        return await invitations.reset_password(info.context, input.secret, input.password)

    @mutation(ViewerResult, "Uses an invitation: joins its team, and signs in.", public=True, cost=20_000)
    async def accept_invitation(self, info: Info, input: Annotated[AcceptInvitationInput, INPUT]) -> object:
        return await invitations.accept(info.context, input.secret, input.password)

    @mutation(result("CreateApiTokenResult", ApiTokenCreated), "Makes an API token for the viewer.")
    async def create_api_token(self, info: Info, input: Annotated[CreateApiTokenInput, INPUT]) -> object:
        return await sign_in.create_api_token(info.context, input.name, input.expires_in_days)

    @mutation(
        DeleteResult,
        "Revokes one of the viewer's tokens at once, open subscriptions and running turns included.",
    )
    async def revoke_api_token(self, info: Info, id: Id) -> object:
        return await sign_in.revoke_api_token(info.context, id)
