"""A team's use of storage, as its members see it."""

from chartside.db.queries.accounts.people import Team
from chartside.db.queries.accounts.storage import StorageUse
from chartside.resolvers.context import Context


async def storage_use(context: Context, team: Team) -> StorageUse:
    return await context.services.quota.use(context.db, team.id)
