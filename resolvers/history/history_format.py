"""A history file's values and log entries. A file may have been edited, so nothing is taken on trust."""

import io
import json
import re
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    FailFast,
    Field,
    model_validator,
)

from chartside.assistant.tools.asking import QuestionKind
from chartside.charts.describe import describe
from chartside.charts.snapshots import ChartPreview, thaw_table
from chartside.charts.spec import ChartSpec
from chartside.core.errors import ErrorCode
from chartside.core.json_encoding import to_json
from chartside.db.queries.requests import ActionKind
from chartside.sources.source import ColumnType

from .json_reader import JsonReader

MAX_IMPORTED_MESSAGE_LENGTH = 1_000_000


def plausible_moment(moment: datetime) -> datetime:
    if not datetime(1970, 1, 1, tzinfo=UTC) <= moment < datetime(2201, 1, 1, tzinfo=UTC):
        raise ValueError("the year must be between 1970 and 2200")
    return moment.astimezone(UTC)


def _refuse_vast(number: str) -> None:
    """Numbers are shown without exponents, so 1e999999999 would take a gigabyte."""
    if re.search("[eE][-+]?[0-9]{3}", number):
        raise ValueError


_NO_NUL = r"^[^\x00]*$"
Text = Annotated[str, Field(pattern=_NO_NUL)]
Name = Annotated[Text, Field(min_length=1, max_length=255)]
Place = Annotated[int, Field(ge=1, lt=2**31)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Moment = Annotated[AwareDatetime, AfterValidator(plausible_moment)]
Item = TypeVar("Item")
Items = Annotated[list[Item], FailFast()]  # only the first fault is reported


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid")


def _must_work(what: str, use: Any) -> None:
    try:
        use()
    except Exception as error:
        raise ValueError(f"{what} cannot be shown") from error


class Table(_Closed):
    columns: Items[tuple[Text, ColumnType]]
    rows: str
    truncated: bool

    @model_validator(mode="after")
    def _has_rows(self) -> Self:
        def check() -> None:
            reader = JsonReader(io.BytesIO(self.rows.encode()), use_float=False)
            reader.value(
                next(reader.document())
            )  # refuses too many values before any other parser holds them
            json.loads(self.rows, parse_float=_refuse_vast)
            rows = thaw_table(self.model_dump()).rows
            if not all(isinstance(row, list) and len(row) == len(self.columns) for row in rows):
                raise ValueError
            to_json(rows)

        _must_work("the table", check)
        return self


class Preview(_Closed):
    name: Text
    dataset_id: Name
    spec: ChartSpec
    data: Table | None

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        _must_work(
            "the chart",
            lambda: (describe(self.spec), to_json(ChartPreview(self.model_dump(mode="json")).vega_lite)),
        )
        return self


class Change(_Closed):
    field: Text
    before: Text | None
    after: Text | None


class Proposal(_Closed):
    preview: Preview
    changes: Items[Change] = Field(default_factory=list)
    dashboard_id: Name | None = None
    undo: bool = False


class Action(_Closed):
    kind: ActionKind
    status: Literal["APPLIED", "REJECTED", "EXPIRED", "SUPERSEDED", "FAILED"]
    summary: Text
    chart_id: Name | None
    chart_version: Count | None
    proposal: Proposal
    failure_message: Text | None
    expires_at: Moment


class Question(_Closed):
    text: Text
    kind: QuestionKind
    options: Items[Text]


class Answer(_Closed):
    question: Text
    choices: Items[Text]
    text: Text | None
    skipped: bool


class Answers(_Closed):
    answers: Items[Answer]


class Review(_Closed):
    approved: bool
    feedback: Text | None


class Request(_Closed):
    status: Literal["ANSWERED", "CANCELLED"]
    questions: Items[Question]
    plan: Annotated[Text, Field(min_length=1)] | None
    response: Answers | Review | None

    @model_validator(mode="after")
    def _response_fits(self) -> Self:
        answers = self.response.answers if isinstance(self.response, Answers) else None
        if self.response and (
            (answers is None) != bool(self.plan)
            or (answers is not None and len(answers) != len(self.questions))
        ):
            raise ValueError("the response does not fit the request")
        return self


class _Entry(_Closed):
    at: Count


class CallEntry(_Entry):
    kind: Literal["call"]
    key: Count
    round: Count
    name: str
    arguments: str
    # The provider's own state, which only version 1 has. It is not kept.
    id: str | None = None
    provider_data: str | None = None


class ResultEntry(_Entry):
    kind: Literal["result"]
    key: Count
    name: str
    ok: bool
    summary: str
    output: str
    table: Table | None = None
    fingerprint: Name = ""


class ChartChangeEntry(_Entry):
    kind: Literal["chart_change"]
    chart_id: Name
    chart_name: Text
    version: Count
    changes: Items[Change]


class PreviewEntry(_Entry):
    kind: Literal["preview"]
    preview: Preview


class ActionEntry(_Entry):
    kind: Literal["action"]
    id: Name
    settled: Action


class InputEntry(_Entry):
    kind: Literal["input"]
    id: Name
    key: Count
    settled: Request


class SetupEntry(_Entry):
    kind: Literal["setup"]
    url: Text  # not kept: an import makes the link again, so that a file cannot plant one


class InvoicesEntry(_Entry):
    kind: Literal["invoices"]
    ids: Annotated[Items[Name], Field(max_length=0)] = Field(default_factory=list)  # only in version 1
    drafts: Annotated[Items[Place], Field(max_length=100)] = Field(default_factory=list)
    problems: Items[tuple[Text, ErrorCode, Text]]


Entry = Annotated[
    CallEntry
    | ResultEntry
    | ChartChangeEntry
    | PreviewEntry
    | ActionEntry
    | InputEntry
    | SetupEntry
    | InvoicesEntry,
    Field(discriminator="kind"),
]
