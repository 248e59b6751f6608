"""What the built-in assistant knows when it reads a message, and what it can take the message to mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, Protocol

from chartside.charts.spec import ChartPatch, ChartSpec
from chartside.sources.source import Column

Values = Mapping[str, Sequence[str]]
"""By column name, the values in the data that match a phrase of the message, spelled as in the data."""


@dataclass(frozen=True, slots=True)
class ChartFacts:
    name: str
    spec: ChartSpec
    columns: Sequence[Column]
    values: Values
    today: date


@dataclass(frozen=True, slots=True)
class DatasetFacts:
    id: str
    name: str
    columns: Sequence[Column]
    values: Values = field(default_factory=dict)
    in_context: bool = False
    dashboard: str = ""  # its name


@dataclass(frozen=True, slots=True)
class ChartName:
    id: str
    name: str
    in_context: bool = False
    dashboard: str = ""  # its name


@dataclass(frozen=True, slots=True)
class Change:
    """Change the conversation's chart. The patch is empty when the chart is already as asked."""

    patch: ChartPatch


@dataclass(frozen=True, slots=True)
class Undo:
    """Take back the last change."""


@dataclass(frozen=True, slots=True)
class DeleteChart:
    chart_id: str | None = None  # None is the conversation's chart


@dataclass(frozen=True, slots=True)
class ShowChart:
    dataset_id: str | None  # None is the dataset of the conversation's chart
    name: str
    spec: ChartSpec
    save: bool


@dataclass(frozen=True, slots=True)
class DataQuestion:
    """Run `spec`, and pass the table to `answers.answer`."""

    dataset_id: str | None  # None is the dataset of the conversation's chart
    spec: ChartSpec
    kind: Literal["highest", "lowest", "value"] = "value"


@dataclass(frozen=True, slots=True)
class WhyQuestion:
    """Explain how the spec's measure changed from the period before."""

    dataset_id: str | None  # None is the dataset of the conversation's chart
    spec: ChartSpec
    when: date | int  # a day in the period, or its first month where no year was given


class Choices(Protocol):
    """What the person picked when asked about ambiguous words."""

    def get(self, word: str, /) -> str | None: ...


@dataclass(frozen=True, slots=True)
class Ambiguous:
    """Ask which candidate each word means, then interpret the same text again with those `choices`."""

    words: tuple[tuple[str, tuple[str, ...]], ...]
    about: tuple[str, ...] = field(default=(), compare=False)  # the datasets and charts that it tells of


@dataclass(frozen=True, slots=True)
class ListData:
    """List the datasets and charts that the person can open."""


@dataclass(frozen=True, slots=True)
class Describe:
    """Say what the chart shows, and which columns its data has."""

    dataset_id: str | None = None  # None is the dataset of the conversation's chart


@dataclass(frozen=True, slots=True)
class ConnectSource:
    """Offer the link that sets up a database connection."""


@dataclass(frozen=True, slots=True)
class Help:
    """Say what this assistant is and what it can do."""


@dataclass(frozen=True, slots=True)
class NotUnderstood:
    words: str  # the person's own words, at most 80 characters, as plain text
    reason: str = ""  # a plain-text sentence, where the words were clear but cannot be carried out
    about: tuple[str, ...] = field(default=(), compare=False)  # the datasets and charts that it tells of


Intent = (
    Change
    | Undo
    | DeleteChart
    | ShowChart
    | DataQuestion
    | WhyQuestion
    | Ambiguous
    | ListData
    | Describe
    | ConnectSource
    | Help
    | NotUnderstood
)
