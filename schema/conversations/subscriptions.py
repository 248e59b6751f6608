"""Subscriptions and their events."""

from collections.abc import AsyncGenerator
from typing import Annotated

import strawberry
from strawberry import ID

from chartside.resolvers import relations
from chartside.resolvers.conversations.changes import conversation_changes
from chartside.resolvers.conversations.turn_events import turn_events
from chartside.schema.fields import Info, argument, described, resolved

from .conversations import Conversation
from .messages import MessagePart
from .turns import Turn

_REPLY = "The reply."


@strawberry.interface(description="Something that happened in a turn. Pass over kinds that you do not know.")
class TurnEvent:
    cursor: str = described("Give it as `after`, to any instance, for exactly the events that follow.")


@strawberry.type(description="More text. How it is cut into events can differ from one reading to the next.")
class TextDelta(TurnEvent):
    message_id: ID = described(_REPLY)
    text: str = described("To be appended.")
    offset: int = described(
        "How many code points of the message's text come before this. "
        "Cut yours there before appending, and a client that replays a subscription does no harm."
    )


@strawberry.type(description="A tool call started or finished.")
class ToolProgress(TurnEvent):
    message_id: ID = described(_REPLY)
    part: MessagePart = described("A ToolPart, which replaces any with its key.")


@strawberry.type(description="The conversation's chart has a new version.")
class ChartChanged(TurnEvent):
    message_id: ID = described(_REPLY)
    part: MessagePart = described("A ChartChangePart.")
    chart_id: ID = described("The chart.")
    version: int = described("Its new version.")


@strawberry.type(description="The reply has another part. After an InputRequestPart the turn is WAITING.")
class PartAdded(TurnEvent):
    message_id: ID = described(_REPLY)
    part: MessagePart = described("The part.")


@strawberry.type(
    description="The reply is redacted: drop what you have of it. If it opens again, its events start over."
)
class ReplyRedacted(TurnEvent):
    message_id: ID = described(_REPLY)


@strawberry.type(description="The last event of a turn.")
class TurnEnded(TurnEvent):
    turn: Turn = described("The turn, with its final status.")


EVENT_TYPES = [TextDelta, ToolProgress, ChartChanged, PartAdded, ReplyRedacted, TurnEnded]


@strawberry.type(
    description="One of the viewer's conversations was created, changed or deleted, or its turn changed status."
)
class ConversationChange:
    conversation_id: ID = described("The conversation's id.")
    team_id: ID = described("Its team's id.")
    deleted: bool = described("Whether it is gone.")
    conversation = resolved(
        Conversation | None, relations.conversation_if_any, "The conversation as it is now."
    )


@strawberry.type(description="Over graphql-transport-ws, server-sent events or Apollo's multipart protocol.")
class Subscription:
    @strawberry.subscription(  # type: ignore[untyped-decorator]
        graphql_type=TurnEvent,
        description="A turn's events from its start, or after a cursor, until it ends. Works for a turn "
        "that has ended.",
    )
    def turn_events(
        self,
        info: Info,
        turn_id: Annotated[ID, argument("The turn.")],
        after: Annotated[str | None, argument("An event's cursor, or a message's eventCursor.")] = None,
    ) -> AsyncGenerator[object, None]:
        return turn_events(info.context, turn_id, after)

    @strawberry.subscription(  # type: ignore[untyped-decorator]
        graphql_type=ConversationChange,
        description="Changes from now on. Nothing is replayed, so read your lists again after reconnecting.",
    )
    def conversation_changed(
        self,
        info: Info,
        team_id: Annotated[ID | None, argument("Leave out for all the viewer's teams.")] = None,
    ) -> AsyncGenerator[object, None]:
        return conversation_changes(info.context, team_id)
