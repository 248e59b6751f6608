"""Asking what a deletion would do."""

from typing import Annotated

import strawberry
from strawberry import ID

from chartside.resolvers import deletion_previews
from chartside.resolvers.deletion_previews import DeletionPreview as DeletionPreviewRow

from .common import Dependents, Id
from .fields import Info, traits
from .rows import InstanceOf


@strawberry.type(description="What a deletion would do if it ran now.")
class DeletionPreview:
    is_type_of = InstanceOf(DeletionPreviewRow)

    blocked: bool = strawberry.field(
        description="Whether it would be refused, because of the dependents whose effect is BLOCKS."
    )
    dependents: list[Dependents] = strawberry.field(
        description="What depends on the thing, with what blocks first.", metadata=traits(items=6)
    )


@strawberry.type
class DeletionQueries:
    @strawberry.field(
        graphql_type=DeletionPreview | None,
        description="For a dashboard, dataset, connection, chart, saved invoice or conversation that the "
        "viewer may delete. "
        "Null alike for one that does not exist and one that the viewer may not see.",
        metadata=traits(cost=1000),
    )
    async def deletion_preview(self, info: Info, id: Id) -> DeletionPreviewRow | None:
        return await deletion_previews.of_thing(info.context, id)

    @strawberry.field(
        graphql_type=DeletionPreview,
        description="What `removeMember` would do. For those who may remove the member.",
        metadata=traits(cost=1000),
    )
    async def member_removal_preview(
        self,
        info: Info,
        team_id: Annotated[ID, strawberry.argument(description="The team.")],
        user_id: Annotated[ID, strawberry.argument(description="The member.")],
    ) -> DeletionPreviewRow:
        return await deletion_previews.of_member(info.context, team_id, user_id)
