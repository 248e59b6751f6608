"""Asking what a deletion would do."""

from typing import Annotated

import strawberry
from strawberry import ID

from chartside.resolvers import deletion_previews

from .common import Dependents, Id
from .fields import Info, argument, described, field


@strawberry.type(description="What a deletion would do if it ran now.")
class DeletionPreview:
    blocked: bool = described(
        "Whether it would be refused, because of the dependents whose effect is BLOCKS."
    )
    dependents: list[Dependents] = described("What depends on the thing, with what blocks first.", items=6)


@strawberry.type
class DeletionQueries:
    @field(
        DeletionPreview | None,
        "For a dashboard, dataset, connection, chart, saved invoice or conversation that the viewer may delete. "
        "Null alike for one that does not exist and one that the viewer may not see.",
        cost=1000,
    )
    async def deletion_preview(self, info: Info, id: Id) -> object:
        return await deletion_previews.of_thing(info.context, id)

    @field(DeletionPreview, "What `removeMember` would do. For those who may remove the member.", cost=1000)
    async def member_removal_preview(
        self,
        info: Info,
        team_id: Annotated[ID, argument("The team.")],
        user_id: Annotated[ID, argument("The member.")],
    ) -> object:
        return await deletion_previews.of_member(info.context, team_id, user_id)
