"""Keeping a history: forks and edits, pins and ratings, export and import, retention and erasure."""

from typing import Annotated

import strawberry
from strawberry import ID

from chartside.db.queries.messages import Rating
from chartside.resolvers.history import erasure, forks, marks
from chartside.resolvers.history.exporting import HISTORY_PATH, preview_deletion
from chartside.resolvers.history.importing import import_history
from chartside.schema.accounts.teams import TeamResult
from chartside.schema.common import IDEMPOTENCY_KEY, INPUT, result
from chartside.schema.conversations.conversations import ConversationResult
from chartside.schema.conversations.messages import Message
from chartside.schema.conversations.send_message import SendMessageResult
from chartside.schema.conversations.turns import TurnResult
from chartside.schema.fields import Info, argument, derived, described, field, mutation
from chartside.schema.scalars import Upload, file_of

_REPLACING = (
    "The conversation goes on under its id. What is replaced is kept as an archived fork, "
    "and no change that it made is made again."
)


@strawberry.type(description="What an import did.")
class HistoryImported:
    imported_count: int = described("Conversations added.")
    skipped_count: int = described("Conversations that the viewer already had.")
    unlinked_count: int = described(
        "Of those added, how many became general because the viewer may not edit their chart."
    )
    left_out_count: int = described(
        "Conversations not added, because the viewer is in their team but cannot use AI there, "
        "or not with these credentials. Import the file again once they can."
    )


@strawberry.type(description="What deleting a history would delete, and what an export made now would lack.")
class HistoryDeletionPreview:
    conversation_count: int = described("Conversations that would be deleted.")
    closed_conversation_count: int = described(
        "Of those, how many are not exported: the viewer has left their team, or may not use AI there."
    )
    redacted_answer_count: int = described("Answers in the others that are redacted, and so exported empty.")
    oversized_answer_count: int = described(
        "Answers over 32 MB, which are exported without their tables' rows."
    )


@strawberry.type(description="What deleting a history did.")
class HistoryDeleted:
    deleted_count: int = described("Conversations deleted.")


@strawberry.input(description="Where to fork.")
class ForkConversationInput:
    message_id: ID = described("The last message that the fork gets.")
    idempotency_key: str | None = described(IDEMPOTENCY_KEY)


@strawberry.input(description="New words for one of the viewer's messages.")
class EditMessageInput:
    message_id: ID = described("The message.")
    text: str = described("1 to 50,000 characters.")
    idempotency_key: str | None = described(IDEMPOTENCY_KEY)


@strawberry.input(description="An answer to write again.")
class RegenerateMessageInput:
    message_id: ID = described("The answer.")
    idempotency_key: str | None = described(IDEMPOTENCY_KEY)


@strawberry.input(description="Changes to a conversation's marks. What is left out is kept.")
class UpdateConversationInput:
    conversation_id: ID = described("The conversation.")
    pinned: bool | None = described("Whether it is pinned.")
    archived: bool | None = described(
        "Whether it is archived. A replaced version that is brought back becomes an ordinary fork."
    )


@strawberry.input(description="A rating of an answer.")
class RateMessageInput:
    message_id: ID = described("The answer.")
    rating: Rating | None = described("Null takes the rating and its comment back.")
    comment: str | None = described("2,000 characters at most.")


@strawberry.input(description="An exported history.")
class ImportHistoryInput:
    team_id: ID = described(
        "Each conversation returns to its own team. This one gets those whose team the viewer is not in."
    )
    file: Upload = described("The JSON file.")


@strawberry.input(description="Which of the viewer's conversations to delete.")
class DeleteHistoryInput:
    team_id: ID | None = described("Leave out for all, in every team, those that they have left included.")


@strawberry.input(description="How long a team keeps conversations.")
class SetRetentionInput:
    team_id: ID = described("The team.")
    days: int | None = described(
        "Since a conversation's last message, 1 to 36,500. Null keeps them for ever."
    )
    confirmed_count: int = described(
        "From `retentionPreview`. If more would be deleted, nothing changes.", default=0
    )


@strawberry.type
class HistoryQueries:
    history_export_path = derived(
        str,
        lambda _: HISTORY_PATH,
        "Where to GET all the viewer's conversations as JSON, from the server's root.",
    )

    @field(
        HistoryDeletionPreview,
        "Ask this before deleteHistory. It works without AI permission too.",
        cost=10_000,
    )
    async def history_deletion_preview(
        self, info: Info, team_id: Annotated[ID | None, argument("As for deleteHistory.")] = None
    ) -> object:
        return await preview_deletion(info.context, team_id)


@strawberry.type
class HistoryMutations:
    @mutation(
        ConversationResult,
        "Copies a conversation up to a message, with its chart link. Copied actions cannot be decided.",
        cost=10_000,
    )
    async def fork_conversation(self, info: Info, input: Annotated[ForkConversationInput, INPUT]) -> object:
        return await forks.fork(info.context, input.message_id, input.idempotency_key)

    @mutation(
        SendMessageResult,
        f"Replaces a message and all after it, and answers the new one. {_REPLACING}",
        cost=10_000,
    )
    async def edit_message(self, info: Info, input: Annotated[EditMessageInput, INPUT]) -> object:
        return await forks.edit_message(info.context, input.message_id, input.text, input.idempotency_key)

    @mutation(TurnResult, f"Replaces an answer and all after it with a new answer. {_REPLACING}", cost=10_000)
    async def regenerate_message(self, info: Info, input: Annotated[RegenerateMessageInput, INPUT]) -> object:
        return await forks.regenerate(info.context, input.message_id, input.idempotency_key)

    @mutation(ConversationResult, "Pins or archives a conversation. Its updatedAt stays.")
    async def update_conversation(
        self, info: Info, input: Annotated[UpdateConversationInput, INPUT]
    ) -> object:
        return await marks.set_flags(info.context, input.conversation_id, input.pinned, input.archived)

    @mutation(
        result("MessageResult", Message), "Rates an answer. Owners and admins see only the team's totals."
    )
    async def rate_message(self, info: Info, input: Annotated[RateMessageInput, INPUT]) -> object:
        return await marks.rate(info.context, input.message_id, input.rating, input.comment)

    @mutation(
        result("ImportHistoryResult", HistoryImported),
        "Imports an exported history, all or none. A second time changes nothing.",
        cost=10_000,
    )
    async def import_history(self, info: Info, input: Annotated[ImportHistoryInput, INPUT]) -> object:
        return await import_history(info.context, input.team_id, file_of(input.file, "file").content)

    @mutation(
        result("DeleteHistoryResult", HistoryDeleted),
        "Deletes the viewer's conversations for good. It works without AI permission too.",
        cost=10_000,
    )
    async def delete_history(self, info: Info, input: Annotated[DeleteHistoryInput, INPUT]) -> object:
        return await erasure.delete_history(info.context, input.team_id)

    @mutation(
        TeamResult,
        "Sets the age at which all members' conversations are deleted, from within a minute. For owners and admins.",
    )
    async def set_retention(self, info: Info, input: Annotated[SetRetentionInput, INPUT]) -> object:
        return await erasure.set_retention(info.context, input.team_id, input.days, input.confirmed_count)
