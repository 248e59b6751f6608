"""What the phrases of one message ask for, gathered before any of it is applied."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from chartside.charts.formulas.build import FormulaError
from chartside.charts.formulas.names import Names, is_measure
from chartside.charts.spec import ChartSpec, Filter, Measure
from chartside.sources.source import Column

from .columns import Mention, is_time
from .intents import Choices, Intent


class Refusal(Exception):
    """The request was parsed, but is impossible or ambiguous. The message says why."""


@dataclass
class Draft:
    start: ChartSpec
    title: str  # of the chart, or of the dataset for a new chart
    columns: Sequence[Column]
    choices: Choices

    asked: dict[str, Any] = field(default_factory=dict)  # by field of ChartPatch, or "aggregate"
    groups: list[Column] = field(default_factory=list)  # "by a and b", before either is given an axis
    filters: list[Filter] = field(default_factory=list)
    unfiltered: set[str] = field(default_factory=set)
    ambiguous: dict[str, tuple[str, ...]] = field(default_factory=dict)
    question: Literal["highest", "lowest", "value"] | None = None
    why: date | int | None = None  # the period asked about, as in `WhyQuestion`
    command: Intent | None = None
    chart_to_delete: str | None = None  # the key of its name
    is_new: bool = False  # "create a chart of…"
    is_addition: bool = False  # "also…"
    names_dataset: bool = False
    replaces: bool = False  # the request replaces a setting of the chart, which conflicts with "also"

    def ask(self, **settings: Any) -> None:
        for name, value in settings.items():
            if self.asked.setdefault(name, value) != value:
                raise Refusal(f"That gives two different settings for the {name.replace('_', ' ')}.")

    def setting(self, name: str) -> Any:
        return self.asked[name] if name in self.asked else getattr(self.start, name)

    def column(self, mention: Mention) -> Column:
        """The column meant. If several fit, notes the ambiguity and returns the first, so that parsing can go on."""
        for column in mention.columns:
            if len(mention.columns) == 1 or self.choices.get(mention.words) == column.name:
                return column
        self.ambiguous[mention.words] = tuple(column.name for column in mention.columns)
        return mention.columns[0]

    def named(self, name: str | None) -> Column | None:
        """A column of the data, or one that the chart works out itself."""
        try:
            return None if name is None else Names(self.columns, self.start.fields, date.today()).column(name)
        except FormulaError:
            raise Refusal(f'The formula "{name}" no longer fits the data.') from None

    def is_grouped(self, measure: Measure) -> bool:
        """As opposed to showing each row's own value."""
        column = self.named(measure.column)
        return bool(measure.aggregate or measure.formula or (column and is_measure(column)))

    def group(self, column: Column) -> None:
        if column not in self.groups:
            self.groups.append(column)

    def time_column(self) -> Column:
        """The dates that "by month" or "last year" means: those in use, or else the first."""
        used = (self.setting("x"), self.start.x, *(rule.column for rule in self.start.filters))
        for column in (*self.groups, *map(self.named, used), *self.columns):
            if column is not None and is_time(column):
                return column
        raise Refusal("This data has no column of dates.")
