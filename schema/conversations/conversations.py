"""Conversations, and the mutations that do not ask the assistant."""

from datetime import datetime
from typing import Annotated

import strawberry
from strawberry import ID, Parent

from chartside.db.queries import conversations as rows
from chartside.db.queries.conversations import ConversationKind, ConversationOrder, TitleSource
from chartside.db.queries.messages import MessageRole
from chartside.resolvers import relations
from chartside.resolvers.conversations import conversations, messages
from chartside.resolvers.conversations.append_messages import append_messages
from chartside.resolvers.conversations.listing import conversation_page
from chartside.resolvers.history.exporting import markdown_path
from chartside.resolvers.paging import PageRequest
from chartside.schema.charts.charts import Chart
from chartside.schema.common import (
    IDEMPOTENCY_KEY,
    INPUT,
    After,
    Before,
    DeleteResult,
    First,
    Id,
    Last,
    Node,
    connection,
    result,
)
from chartside.schema.fields import Info, argument, derived, described, enum, field, later, mutation, resolved

from .messages import MessageConnection
from .requests import PendingAction
from .turns import Turn

enum(ConversationOrder, "The order of a list of conversations.")
enum(
    ConversationKind, "Whether a conversation is linked to a chart.", GENERAL="Not linked.", STUDIO="Linked."
)
enum(TitleSource, "Where a title came from.", AUTOMATIC="The first user message.")


@strawberry.type(description="Looked up at each read, under the viewer's present access.")
class AvailableChartDestination:
    chart_id: ID = described("The chart.")
    dashboard_id: ID = described("The dashboard that it is on now.")
    chart_name: str = described("Its name now.")
    chart = resolved(Chart, conversations.destination_chart, "The chart itself.")


@strawberry.type(
    description="The chart is deleted or closed to the viewer; nothing tells which, or its name."
)
class UnavailableChartDestination:
    message: str = described("A sentence to show.")


ChartDestination = Annotated[
    AvailableChartDestination | UnavailableChartDestination,
    strawberry.union("ChartDestination", description="Where a studio conversation opens."),
]


@strawberry.type(description="What an edit or a regeneration replaced.")
class ReplacedVersion:
    replaced_from: int = described("The position of the first message that was replaced.")
    conversation = resolved(
        later("conversations.conversations.Conversation"),
        relations.its_conversation,
        "The archived fork that keeps it.",
    )


@strawberry.type(description="A run of a snippet's plain text.")
class SnippetPiece:
    text: str = described("The text.")
    marked: bool = described("Whether it is what was searched for.")


@strawberry.type(description="The newest message that holds all of a search's words, or else the title.")
class SearchMatch:
    message_id: ID | None = described("Null where the title matched.")
    messages_after: str | None = described(
        "Give it to `messages(after:)` for a page that starts at the message."
    )
    snippet: list[SnippetPiece] = described("The text around the match.")


@strawberry.type(
    description="One person's conversation with the assistant. Nobody else can read it, admins included."
)
class Conversation(Node):
    team_id: ID = described("Its team's id.")
    title: str = described("1 to 255 characters.")
    title_source: TitleSource = described("DEFAULT lets a client show the default title in its own language.")
    kind: ConversationKind = described("Whether it is linked to a chart.")
    message_count: int = described("A reply counts from when it starts.")
    created_at: datetime = described("When it was created.")
    updated_at: datetime = described("When a message was last added. Renaming and assigning leave it alone.")
    studio_chart_id: ID | None = described(
        "The one chart that it edits. Fixed once set, and kept after the chart is deleted."
    )
    chart_destination: ChartDestination | None = described("Null for a general conversation.")
    read_only: bool = described("The linked chart is unavailable, or the viewer may no longer edit it.")
    pinned: bool = described("Whether its owner pinned it.")
    archived: bool = described("Whether it is left out of lists by default. A new message brings it back.")
    export_path = derived(
        str, lambda row: markdown_path(row.id), "Where to GET it as Markdown, from the server's root."
    )
    forked_from = resolved(
        later("conversations.conversations.Conversation") | None,
        relations.forked_from,
        "What it is a fork of, while that exists.",
    )
    replaced_versions = resolved(
        list[ReplacedVersion], relations.replaced_versions, "Oldest first. They are deleted with it."
    )
    assignable_chart = resolved(
        AvailableChartDestination | None,
        conversations.assignable_chart,
        "The chart that assignConversationToChart would link; null where it would refuse.",
    )
    context = resolved(
        list[Node],
        lambda context, row: context.batched(conversations.saved_contexts, row.id),
        "The saved context, less what the viewer cannot see now.",
    )
    latest_turn = resolved(Turn | None, relations.latest_turn, "Null until the assistant is first asked.")
    pending_actions = resolved(
        list[PendingAction], relations.pending_actions, "Those that can be decided now."
    )

    @field(MessageConnection, "Oldest first. With no arguments, the newest page.", paged=True)
    @staticmethod
    async def messages(
        conversation: Parent[rows.Conversation],
        info: Info,
        first: First = None,
        after: After = None,
        last: Last = None,
        before: Before = None,
    ) -> object:
        in_list = any(isinstance(step, int) for step in info.path.as_list())
        return await messages.message_page(
            info.context, conversation, PageRequest(first, after, last, before), in_list
        )


@strawberry.input(description="A general conversation, and the chart in its context.")
class AssignConversationToChartInput:
    conversation_id: ID = described("The conversation.")
    chart_id: ID = described("The one chart in its saved context.")


@strawberry.input(description="A conversation's new title.")
class RenameConversationInput:
    conversation_id: ID = described("The conversation.")
    title: str = described("1 to 255 characters.")


@strawberry.input(description="A new, empty, general conversation.")
class CreateConversationInput:
    team_id: ID = described("Its team.")
    title: str | None = described("Leave out to have the first user message name it.")
    only_if_none: bool | None = described(
        "If the viewer has a general conversation in the team that is not archived, return the oldest "
        "instead. Of calls that race, one creates."
    )
    idempotency_key: str | None = described(IDEMPOTENCY_KEY)


@strawberry.input(description="A message to store.")
class MessageInput:
    role: MessageRole = described("Who wrote it.")
    text: str = described("1 to 50,000 characters.")


@strawberry.input(description="Messages to store.")
class AppendMessagesInput:
    conversation_id: ID = described("The conversation.")
    messages: list[MessageInput] = described("1 to 20, in order.")
    idempotency_key: str | None = described(IDEMPOTENCY_KEY)


ConversationConnection = connection(
    Conversation, "conversations", match=(SearchMatch | None, "With `search`: where it was found.")
)
ConversationResult = result("ConversationResult", Conversation)


@strawberry.type
class ConversationQueries:
    @field(
        Conversation | None,
        "Null alike for one that does not exist and for somebody else's.",
        checks_token=True,
    )
    async def conversation(self, info: Info, id: Id) -> object:
        return await conversations.conversation(info.context, id)

    @field(
        ConversationConnection,
        "The viewer's own conversations in one team. Filters apply before paging. "
        "Under RECENTLY_UPDATED, a conversation that gets a message moves to the first page.",
        paged=True,
        checks_token=True,
    )
    async def conversations(
        self,
        info: Info,
        team_id: Annotated[ID, argument("The team.")],
        studio_chart_id: Annotated[ID | None, argument("Only those linked to this chart.")] = None,
        kind: Annotated[ConversationKind | None, argument("Only those of this kind.")] = None,
        search: Annotated[
            str | None,
            argument(
                "Only those whose title, or one message, has words that start with each of these. Case "
                "and accents do not matter."
            ),
        ] = None,
        pinned: Annotated[
            bool | None, argument("Only those that are pinned, or only those that are not.")
        ] = None,
        archived: Annotated[
            bool | None, argument("True lists only the archived ones, and null lists both.")
        ] = False,
        order_by: Annotated[
            ConversationOrder, argument("A cursor works under its own order only.")
        ] = ConversationOrder.RECENTLY_UPDATED,
        first: First = None,
        after: After = None,
        last: Last = None,
        before: Before = None,
    ) -> object:
        request = PageRequest(first, after, last, before)
        return await conversation_page(
            info.context, team_id, request, order_by, studio_chart_id, kind, pinned, archived, search
        )


@strawberry.type
class ConversationMutations:
    @mutation(ConversationResult, "Creates an empty general conversation. `sendMessage` needs none.")
    async def create_conversation(
        self, info: Info, input: Annotated[CreateConversationInput, INPUT]
    ) -> object:
        return await conversations.create(
            info.context, input.team_id, input.title, bool(input.only_if_none), input.idempotency_key
        )

    @mutation(ConversationResult, "Stores 1 to 20 messages, all or none, without asking the assistant.")
    async def append_messages(self, info: Info, input: Annotated[AppendMessagesInput, INPUT]) -> object:
        new = [(each.role, each.text) for each in input.messages]
        return await append_messages(info.context, input.conversation_id, new, input.idempotency_key)

    @mutation(
        ConversationResult, "Links a general conversation, for good, to the one chart in its saved context."
    )
    async def assign_conversation_to_chart(
        self, info: Info, input: Annotated[AssignConversationToChartInput, INPUT]
    ) -> object:
        return await conversations.assign_to_chart(info.context, input.conversation_id, input.chart_id)

    @mutation(ConversationResult, "Sets a title, which is then never replaced automatically.")
    async def rename_conversation(
        self, info: Info, input: Annotated[RenameConversationInput, INPUT]
    ) -> object:
        return await conversations.rename(info.context, input.conversation_id, input.title)

    @mutation(DeleteResult, "Deletes a conversation with its messages, and stops its turn. Its usage stays.")
    async def delete_conversation(self, info: Info, id: Id) -> object:
        return await conversations.delete(info.context, id)
