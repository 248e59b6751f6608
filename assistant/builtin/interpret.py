"""Decides what a message asks for. What is not understood in full is not applied even in part."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple

from chartside.charts.shape import effective, measure_name
from chartside.charts.spec import ChartSpec, ChartType
from chartside.core.text import UNSTORABLE
from chartside.sources.source import Column, ColumnType

from . import settle
from .draft import Draft, Refusal
from .intents import (
    Ambiguous,
    Change,
    ChartFacts,
    ChartName,
    Choices,
    ConnectSource,
    DataQuestion,
    DatasetFacts,
    DeleteChart,
    Describe,
    Help,
    Intent,
    ListData,
    NotUnderstood,
    ShowChart,
    Undo,
    WhyQuestion,
)
from .message import runs
from .reading import RESERVED, Reading, read
from .vocabulary import COLOURS
from .words import Token, name_key, singulars, tokenize

__all__ = ["ChartFacts", "ChartName", "DatasetFacts", "interpret", "interpret_general", "phrases_to_look_up"]

MAX_MESSAGE_LENGTH = 1_000
MAX_TOKENS = 80
_QUOTED_BACK = 80
_NO_CHOICES: Choices = MappingProxyType({})
_TOO_LONG = f"I read at most {MAX_TOKENS} words and signs, in {MAX_MESSAGE_LENGTH:,} characters."


class _Option(NamedTuple):
    subject: DatasetFacts | ChartName
    intent: Intent

    @property
    def long_name(self) -> str:
        return f"{self.subject.name} (on {self.subject.dashboard})"


def phrases_to_look_up(text: str, columns: Sequence[Column]) -> list[str]:
    """Runs of words that may be values in the data: shortest first, and none if the message needs none."""
    tokens = _tokens(text)
    if not tokens or not any(column.type is ColumnType.TEXT for column in columns):
        return []
    # "Show IT by month" and "sales in red" can be read without values, but may well hold one.
    has_capitals = any(text[each.start].isupper() and each.word in RESERVED - {"i"} for each in tokens[1:])
    has_colour = any(each.word in COLOURS for each in tokens)
    if not (has_capitals or has_colour or read(text, tokens, columns, {}, {}).unread):
        return []
    typed = [
        run
        for start, token in enumerate(tokens)
        if token.word not in ",;.!?"
        for _, run in runs(text, tokens, start)
    ]
    found = dict.fromkeys(form for run in typed for form in (run, *singulars(run.lower())))
    return sorted(found, key=len)


def interpret(text: str, chart: ChartFacts, choices: Choices = _NO_CHOICES) -> Intent:
    """For a conversation that belongs to a chart."""
    tokens = _tokens(text)
    if tokens is None:
        return _not_understood(text, _TOO_LONG)
    reading = read(text, tokens, chart.columns, chart.values, {"chart": {name_key(chart.name)}})
    draft = Draft(chart.spec, chart.name, chart.columns, choices)
    intent = _intent(text, reading, draft, None)
    if draft.is_new and "measures" in draft.asked:  # a new chart of its own subject inherits nothing
        return _intent(text, reading, Draft(settle.BLANK, chart.name, chart.columns, choices), None)
    return intent


def interpret_general(
    text: str,
    datasets: Sequence[DatasetFacts],
    charts: Sequence[ChartName],
    choices: Choices = _NO_CHOICES,
) -> Intent:
    """For a conversation with no chart. `choices` may also answer the words "dataset" and "chart"."""
    tokens = _tokens(text)
    if tokens is None:
        return _not_understood(text, _TOO_LONG)
    plain = read(text, tokens, (), {}, {"chart": {name_key(chart.name) for chart in charts}})
    draft = Draft(settle.BLANK, "", (), choices)
    intent = _intent(text, plain, draft, None)
    if isinstance(intent, DeleteChart):
        return _chart_to_delete(text, draft.chart_to_delete, charts, choices)
    if isinstance(intent, Undo):
        return _not_understood(text, "Undo works in a chart's own conversation.")
    if isinstance(intent, Describe):
        at_hand = [each for each in datasets if each.in_context] or datasets
        return Describe(at_hand[0].id) if len(at_hand) == 1 else ListData()
    if isinstance(intent, Help | ListData | ConnectSource):
        return intent
    if not datasets:
        return intent if plain.unread else _not_understood(text, "There is no data to chart yet.")
    return _about_a_dataset(text, tokens, datasets, choices, intent)


def _tokens(text: str) -> list[Token] | None:
    if len(text) > MAX_MESSAGE_LENGTH:
        return None
    tokens = tokenize(text)
    return tokens if len(tokens) <= MAX_TOKENS else None


def _not_understood(words: str, reason: str = "") -> NotUnderstood:
    words = UNSTORABLE.sub(" ", " ".join(words.split()))
    return NotUnderstood(words if len(words) <= _QUOTED_BACK else words[: _QUOTED_BACK - 1] + "…", reason)


def _intent(text: str, reading: Reading, draft: Draft, dataset_id: str | None) -> Intent:
    if reading.unread:
        return _not_understood(reading.unread)
    if reading.is_small_talk:
        return Help()
    try:
        reading.fill(draft)
        intent = _settled(draft, dataset_id)
    except Refusal as refusal:
        intent = _not_understood(text, str(refusal))
    return Ambiguous(tuple(draft.ambiguous.items())) if draft.ambiguous else intent


def _settled(draft: Draft, dataset_id: str | None) -> Intent:
    if draft.command is not None:
        return Describe(dataset_id) if isinstance(draft.command, Describe) else draft.command
    if draft.why is not None:
        return WhyQuestion(dataset_id, settle.why_spec(draft), draft.why)
    wants_each = draft.question == "value" and (draft.groups or draft.asked.keys() & {"time_grain", "limit"})
    if draft.question is not None and not wants_each:
        return DataQuestion(dataset_id, settle.question_spec(draft), draft.question)
    if wants_each:  # "what is the revenue by region?" is answered with a chart, and changes none
        draft.start = draft.start.model_copy(update={"series": None, "limit": None, "colors": ()})
        draft.asked.setdefault("type", ChartType.BAR)
    spec = settle.chart_spec(draft)
    if wants_each or draft.is_new or not draft.start.measures:
        return ShowChart(dataset_id, settle.chart_name(draft) or _title(spec), spec, save=draft.is_new)
    return Change(settle.patch(draft, spec))


def _title(spec: ChartSpec) -> str:
    spec = effective(spec)
    title = " and ".join(map(measure_name, spec.measures))
    groups = [name for name in (spec.time_grain.lower() if spec.time_grain else spec.x, spec.series) if name]
    return (f"{title} by {' and '.join(groups)}" if groups else title)[: settle.MAX_NAME_LENGTH]


def _about_a_dataset(
    text: str,
    tokens: Sequence[Token],
    datasets: Sequence[DatasetFacts],
    choices: Choices,
    without_data: Intent,
) -> Intent:
    """Takes the dataset whose columns the message fits: the one named, else the one attached, else asks."""
    fitting: list[tuple[tuple[bool, bool], _Option]] = []
    failures: list[tuple[tuple[int, bool], Intent]] = []
    for dataset in datasets:
        keys = {name_key(dataset.name), name_key(dataset.name.rsplit(".", 1)[0])}
        reading = read(text, tokens, dataset.columns, dataset.values, {"dataset": keys})
        draft = Draft(settle.BLANK, dataset.name, dataset.columns, choices)
        intent = _intent(text, reading, draft, dataset.id)
        # Naming the unknown words reveals something about a dataset, unless they are unknown without it too.
        if isinstance(intent, Ambiguous | NotUnderstood) and intent != without_data:
            intent = replace(intent, about=(dataset.id,))
        if isinstance(intent, NotUnderstood):
            failures.append(((reading.reached, dataset.in_context), intent))
        else:
            fitting.append(((draft.names_dataset, dataset.in_context), _Option(dataset, intent)))
    if not fitting:
        return max(failures, key=lambda failure: failure[0])[1]
    best = max(rank for rank, _ in fitting)
    return _one_of("dataset", [option for rank, option in fitting if rank == best], text, choices)


def _chart_to_delete(text: str, key: str | None, charts: Sequence[ChartName], choices: Choices) -> Intent:
    named = [chart for chart in charts if name_key(chart.name) == key]
    meant = [chart for chart in (charts if key is None else named) if chart.in_context] or named
    if not meant:
        return _not_understood(text, "Name the chart to delete.")
    return _one_of("chart", [_Option(chart, DeleteChart(chart.id)) for chart in meant], text, choices)


def _one_of(noun: str, options: Sequence[_Option], text: str, choices: Choices) -> Intent:
    """Equal names are told apart by their dashboards."""
    chosen = choices.get(noun)
    if chosen is not None:
        options = [each for each in options if chosen in (each.subject.name, each.long_name)]
    if not options:
        return _not_understood(text, f"The {noun} that you chose is no longer there.")
    if len(options) == 1:
        return options[0].intent
    about = tuple(each.subject.id for each in options)
    uses = Counter(each.subject.name for each in options)
    labels = tuple(
        dict.fromkeys(
            each.long_name if uses[each.subject.name] > 1 else each.subject.name for each in options
        )
    )
    if len(labels) == 1 or chosen is not None:
        return NotUnderstood("", f"More than one {noun} has that name. Attach the one that you mean.", about)
    return Ambiguous(((noun, labels),), about)
