"""What the assistant asks of a person: actions to approve, questions to answer, plans to review."""

from datetime import datetime
from typing import Annotated

import strawberry
from strawberry import ID

from chartside.assistant.log_entries import QuestionKind
from chartside.charts.revert import ChangeStanding
from chartside.db.queries.requests import ActionKind, ActionStatus, InputRequestStatus
from chartside.resolvers.conversations import actions, input_requests
from chartside.schema.charts.chart_specs import ChartPreview, SpecChange
from chartside.schema.common import INPUT, Id, Node, result
from chartside.schema.fields import Info, derived, described, enum, mutation, resolved

from .turns import TurnResult

enum(ActionKind, "What an action does.")
enum(
    ActionStatus,
    "How an action stands now.",
    EXPIRED="It was not decided within 24 hours.",
    SUPERSEDED="Its chart changed, moved or was deleted after it was proposed.",
    FAILED="It was approved, but no longer fits the data.",
)
enum(InputRequestStatus, "How a request stands. It is settled once.")
enum(QuestionKind, "What a question takes.", SEVERAL_CHOICES="Any of the options, and the person's own text.")

_REDACTED = "True while its message is redacted; its contents are then empty."


@strawberry.type(
    description="A change that the assistant proposed, and only the conversation's owner can decide."
)
class PendingAction(Node):
    kind: ActionKind = described("What it does.")
    status: ActionStatus = described("How it stands now.")
    redacted: bool = described(_REDACTED)
    chart_id: ID | None = described("The chart that it changes or deletes, or has created.")
    chart_version: int | None = described("The version that it is bound to.")
    expires_at: datetime = described("When it can no longer be decided.")
    failure_message: str | None = described("Why an approval did not apply.")
    summary = derived(str, lambda row: row.summary or "", "What it does, as plain English text.")
    changes = derived(list[SpecChange], actions.changes_of, "With UPDATE_CHART: what would differ.")
    standing = resolved(
        ChangeStanding | None,
        actions.standing_of,
        "With an applied UPDATE_CHART, which made the version after chartVersion: as in ChartChangePart.",
    )
    preview = derived(
        ChartPreview | None, actions.preview_of, "The chart as it would be, or the one to be deleted."
    )


@strawberry.type(description="What a person answered to one question.")
class Answer:
    choices: list[str] = described("The options that they chose.")
    text: str | None = described("Their own words.")
    skipped: bool = described("Whether they gave neither.")


@strawberry.type(description="One question of a batch.")
class Question:
    text: str = described("The question, as plain text.")
    kind: QuestionKind = described("What it takes.")
    options: list[str] = described("Empty for FREE_TEXT.")
    answer: Answer | None = described("Null until the batch is answered.")


@strawberry.type(description="What a person said to a plan.")
class PlanReview:
    approved: bool = described("False if it was sent back.")
    feedback: str | None = described("Their own words.")


@strawberry.type(description="A batch of questions, or a plan. Its turn is WAITING while it is open.")
class InputRequest(Node):
    status: InputRequestStatus = described("How it stands.")
    redacted: bool = described(_REDACTED)
    plan: str | None = described("Markdown; null for a batch of questions.")
    questions = derived(list[Question], input_requests.questions_of, "Empty for a plan.")
    review = derived(PlanReview | None, input_requests.review_of, "Null until a plan is reviewed.")


@strawberry.input(description="A decision on an action.")
class DecideActionInput:
    action_id: ID = described("The action.")
    approve: bool = described("False rejects it.")


@strawberry.input(description="The answer to one question. Leave out both fields to skip it.")
class AnswerInput:
    choices: list[str] | None = described("Among the question's options.")
    text: str | None = described("For FREE_TEXT and SEVERAL_CHOICES; 4,000 characters at most.")


@strawberry.input(description="The answers to a whole batch.")
class AnswerQuestionsInput:
    request_id: ID = described("The request.")
    answers: list[AnswerInput] = described("One for each question, in order.")


@strawberry.input(description="A decision on a plan.")
class ReviewPlanInput:
    request_id: ID = described("The request.")
    approve: bool = described("False sends it back.")
    feedback: str | None = described("4,000 characters at most.")


@strawberry.type
class RequestMutations:
    @mutation(
        result("PendingActionResult", PendingAction),
        "Applies or rejects an action, once. Approving one whose chart has changed is a "
        "VERSION_CONFLICT, and settles it.",
    )
    async def decide_action(self, info: Info, input: Annotated[DecideActionInput, INPUT]) -> object:
        return await actions.decide_action(info.context, input.action_id, input.approve)

    @mutation(TurnResult, "Answers a batch of questions. The same turn goes on.")
    async def answer_questions(self, info: Info, input: Annotated[AnswerQuestionsInput, INPUT]) -> object:
        answers = [input_requests.Answer(each.choices or [], each.text) for each in input.answers]
        return await input_requests.answer_questions(info.context, input.request_id, answers)

    @mutation(TurnResult, "Approves a plan or sends it back. The same turn goes on.")
    async def review_plan(self, info: Info, input: Annotated[ReviewPlanInput, INPUT]) -> object:
        return await input_requests.review_plan(info.context, input.request_id, input.approve, input.feedback)

    @mutation(TurnResult, "Cancels an open request, and with it its turn.")
    async def cancel_input_request(self, info: Info, id: Id) -> object:
        return await input_requests.cancel_request(info.context, id)
