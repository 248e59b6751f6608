"""Turns."""

import strawberry
from strawberry import ID

from chartside.db.queries.turns import TurnStatus
from chartside.resolvers import relations
from chartside.resolvers.conversations import turns
from chartside.schema.common import Failure, Id, Node, result
from chartside.schema.fields import Info, derived, described, enum, later, mutation, resolved

enum(
    TurnStatus,
    "How a turn stands.",
    WAITING="It waits for a person to answer its request.",
    INTERRUPTED="The server that ran it stopped.",
)


@strawberry.type(description="One attempt to reply. It runs and is saved whether or not anyone listens.")
class Turn(Node):
    status: TurnStatus = described("How it stands.")
    reply_id: ID = described("The id of the message that it writes.")
    conversation = resolved(
        later("conversations.conversations.Conversation"), relations.conversation, "Its conversation."
    )
    reply = resolved(
        later("conversations.messages.Message") | None,
        relations.reply,
        "The message that it writes, as far as it has come.",
    )
    open_request = resolved(
        later("conversations.requests.InputRequest") | None,
        relations.open_request,
        "With WAITING: what it waits for.",
    )
    failure = derived(Failure | None, turns.failure_of, "With FAILED: why.")


TurnResult = result("TurnResult", Turn)


@strawberry.type
class TurnMutations:
    @mutation(
        TurnResult, "Stops a turn, keeping its text so far. A turn that has ended is returned as it is."
    )
    async def cancel_turn(self, info: Info, id: Id) -> object:
        return await turns.cancel_turn(info.context, id)

    @mutation(
        TurnResult,
        "Answers again, in a new turn, after a failed, cancelled or interrupted one. No change is made twice.",
    )
    async def retry_turn(self, info: Info, id: Id) -> object:
        return await turns.retry_turn(info.context, id)
