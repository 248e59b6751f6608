"""Messages and their parts."""

from datetime import datetime

import strawberry
from strawberry import ID

from chartside.charts.revert import ChangeStanding
from chartside.db.queries.messages import MessageRole, Rating
from chartside.db.queries.turns import TurnStatus
from chartside.resolvers import relations
from chartside.resolvers.charts import charts
from chartside.resolvers.conversations.parts import ToolStatus
from chartside.schema.charts.chart_specs import ChartPreview, SpecChange
from chartside.schema.common import Node, connection
from chartside.schema.datasets.datasets import Table
from chartside.schema.fields import described, enum, resolved
from chartside.schema.invoices.invoices import InvoiceProblem, drafts_field

from .requests import InputRequest, PendingAction
from .turns import Turn

enum(MessageRole, "Who wrote a message.")
enum(Rating, "A thumb up or down.")
enum(ToolStatus, "How a tool call stands.")


@strawberry.interface(
    description="One piece of a message. More kinds may come: pass over those that you do not know."
)
class MessagePart:
    key: str = described("Unique in its message. A part from an event replaces the one with its key.")


@strawberry.type(description="A run of the message's text.")
class TextPart(MessagePart):
    text: str = described("Markdown from the assistant; plain text from a user.")


@strawberry.type(description="One use of a tool, and its result.")
class ToolPart(MessagePart):
    name: str = described("The tool, such as change_chart or query_data.")
    status: ToolStatus = described("How it stands.")
    summary: str | None = described("The result, as plain English text. Null while it runs.")
    table: Table | None = described("The first 20 rows that it read, if it read any.")


@strawberry.type(description="The assistant changed a chart.")
class ChartChangePart(MessagePart):
    chart_id: ID = described("The chart.")
    chart_name: str = described("Its name after the change.")
    version: int = described("The version that the change made.")
    changes: list[SpecChange] = described("What changed.")
    standing = resolved(
        ChangeStanding | None,
        lambda context, part: charts.change_standing(context, part.chart_id, part.version),
        "Whether the change is in the chart now. Null where the chart or that version is gone or closed.",
    )


@strawberry.type(description="A chart that the assistant shows without saving it.")
class ChartPreviewPart(MessagePart):
    preview: ChartPreview = described("The chart.")


@strawberry.type(description="The assistant proposed an action.")
class ActionPart(MessagePart):
    action = resolved(PendingAction, relations.action, "The action, as it stands now.")


@strawberry.type(description="The assistant asked questions, or proposed a plan.")
class InputRequestPart(MessagePart):
    request = resolved(InputRequest, relations.input_request, "The request, as it stands now.")


@strawberry.type(description="The assistant offers to connect a database.")
class SetupLinkPart(MessagePart):
    url: str = described("Carries aiConversationId and aiTeamId, so that a client can lead back here.")


@strawberry.type(description="Invoices that were read, for review.")
class InvoicesPart(MessagePart):
    problems: list[InvoiceProblem] = described("The files that gave no draft.")
    drafts = drafts_field()


PART_TYPES = [
    InvoicesPart,
    TextPart,
    ToolPart,
    ChartChangePart,
    ChartPreviewPart,
    ActionPart,
    InputRequestPart,
    SetupLinkPart,
]


@strawberry.type(description="One message of a conversation.")
class Message(Node):
    role: MessageRole = described("Who wrote it.")
    text: str = described("All of its text. Empty while redacted.")
    parts: list[MessagePart] = described("Its text and all else, in order. Empty while redacted.")
    redacted: bool = described("True while its author cannot open a dashboard that it drew on.")
    position: int = described("Its place in the conversation, from 1.")
    created_at: datetime = described("When it was added.")
    event_cursor: str | None = described(
        "While the reply is being written: the turnEvents cursor from which this text continues."
    )
    turn_id: ID | None = described("The turn that wrote it, if one did.")
    turn_status: TurnStatus | None = described("That turn's status.")
    rating: Rating | None = described("Its owner's rating of it.")
    rating_comment: str | None = described("Their comment, which nobody else sees.")
    turn = resolved(Turn | None, relations.turn, "That turn.")


MessageConnection = connection(Message, "messages")
