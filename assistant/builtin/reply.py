"""Answers without a language model: interpret the request, then use the same tools that a model would."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from chartside.assistant import log
from chartside.assistant.log_entries import QuestionKind, QuestionsResponse
from chartside.assistant.providers.model import ToolCall
from chartside.assistant.tools.calls import run_calls
from chartside.assistant.tools.tool import Outcome
from chartside.assistant.turns.history import recent_messages
from chartside.assistant.workspace import Workspace
from chartside.charts.describe import describe
from chartside.charts.results.frames import MAX_ROWS
from chartside.charts.spec import ChartPatch, ChartSpec
from chartside.charts.store import spec_of
from chartside.core.errors import Failure
from chartside.core.json_encoding import to_json
from chartside.db.database import persistently
from chartside.db.queries.datasets import Dataset
from chartside.db.queries.messages import MessageRole
from chartside.sources.registry import columns_of

from . import intents, units
from .answers import answer
from .explanations import day_meant, explanation
from .facts import read_for_chart, read_in_general
from .help import CAPABILITIES, help_text
from .intents import Intent
from .markdown import plain
from .settle import MAX_NAME_LENGTH

_MAX_CHARTS = 6
_MAX_LISTED = 30
_MAX_OPTIONS = 20


class _Stop(Exception):
    """Raised to end the reply with this text."""


def _question_about(word: str) -> str:
    return f"Which “{word}” do you mean?"


@dataclass(frozen=True, slots=True)
class _Choices:
    by_question: dict[str, str]

    def get(self, word: str, /) -> str | None:
        return self.by_question.get(_question_about(word))


def _choices(workspace: Workspace) -> _Choices:
    """What the person has answered in this turn."""
    by_question = {}
    for result in log.results_by_key(workspace.reply.log).values():
        if result["name"] == "ask_questions" and result["ok"]:
            response: QuestionsResponse = orjson.loads(result["output"])
            for given in response["answers"]:
                if given["skipped"]:
                    raise _Stop("Without that answer I cannot tell what you mean, so I changed nothing.")
                by_question[given["question"]] = given["choices"][0]
    return _Choices(by_question)


async def answer_by_rules(workspace: Workspace) -> None:
    workspace.swayed_by_data = False
    try:
        intent = await persistently(lambda: _interpret(workspace))
        words = await _carry_out(workspace, intent)
    except _Stop as stop:
        words = str(stop)
    except Failure as failure:
        # The cause can name a table or a host, so it goes in the reply, which is redacted, and not on the turn.
        workspace.reply.start_paragraph()
        workspace.reply.write(f"I changed nothing. {plain(failure.message)}")
        raise Failure(failure.code, "The data could not be read.") from None
    if words:
        workspace.reply.start_paragraph()
        workspace.reply.write(words)


async def _interpret(workspace: Workspace) -> Intent:
    """Only the request itself is read, so an answer draws on no earlier message."""
    text = [row["text"] for row in await recent_messages(workspace) if row["role"] == MessageRole.USER][-1]
    read = read_for_chart if workspace.conversation.studio_chart_id else read_in_general
    return await read(workspace, text, _choices(workspace))


async def _use(workspace: Workspace, tool: str, **arguments: Any) -> Outcome | None:
    """None if the turn now waits for the person."""
    call = ToolCall(
        f"call_{len(workspace.reply.log)}",
        tool,
        to_json({name: each for name, each in arguments.items() if each}),
    )
    for outcome in await run_calls(workspace, [call]):
        if not outcome.ok:
            raise _Stop(f"I changed nothing. {plain(outcome.summary)}")
        return outcome
    return None


async def _use_and_report(workspace: Workspace, tool: str, **arguments: Any) -> str:
    outcome = await _use(workspace, tool, **arguments)
    assert outcome is not None
    proposed = any(entry["kind"] == "action" for entry in outcome.entries)
    return plain(outcome.summary) + (" Nothing happens until you approve it." if proposed else "")


async def _ask(workspace: Workspace, words: Iterable[tuple[str, Sequence[str]]]) -> _Stop:
    """The request is read again from its start once the answers come."""
    questions = [
        {"text": _question_about(word), "kind": QuestionKind.ONE_CHOICE, "options": options[:_MAX_OPTIONS]}
        for word, options in words
    ]
    await _use(workspace, "ask_questions", questions=questions)
    return _Stop("")


async def _shares(
    workspace: Workspace, dataset_id: str | None, spec: ChartSpec, most: int
) -> list[units.Share]:
    """The currencies to draw apart, if the chart would mix them. Of more than `most`, the person picks one."""
    dataset = await workspace.dataset(dataset_id)
    amount = units.could_mix(spec, columns_of(dataset))
    if amount is None:
        return []
    counts = await workspace.query(dataset, units.count_by_unit(spec, amount), MAX_ROWS)
    shares, word = units.shares(counts), counts.columns[0].name
    if chosen := _choices(workspace).get(word):
        if shares := [each for each in shares if each.label == chosen]:
            return shares
        raise _Stop(f"There are no longer any amounts for {plain(chosen)}, so I changed nothing.")
    if len(shares) > most:
        raise await _ask(workspace, [(word, [each.label for each in shares])])
    return shares


async def _change(workspace: Workspace, patch: ChartPatch) -> str:
    changes = patch.model_dump(mode="json", exclude_unset=True)
    before = spec_of(await workspace.linked_chart())
    after, columns = patch.apply(before), columns_of(await workspace.dataset(None))
    # A change of appearance alone does not add a currency filter.
    regrouped = changes.keys() & {"x", "series", "measures"} or not units.could_mix(before, columns)
    for share in await _shares(workspace, None, after, most=1) if regrouped else ():
        if share.rule and (share.rule.column not in patch.remove_filters or _choices(workspace).by_question):
            changes["add_filters"] = [*changes.get("add_filters", ()), share.rule.model_dump(mode="json")]
    return await _use_and_report(workspace, "change_chart", patch=changes)


async def _show(workspace: Workspace, chart: intents.ShowChart) -> str:
    shares = await _shares(workspace, chart.dataset_id, chart.spec, most=1 if chart.save else _MAX_CHARTS)
    drawn = [
        (f"{chart.name} {each.words}"[:MAX_NAME_LENGTH], units.narrowed(chart.spec, each)) for each in shares
    ]
    reports = [
        await _use_and_report(
            workspace,
            "create_chart" if chart.save else "show_chart",
            dataset_id=chart.dataset_id,
            name=name,
            spec=spec.model_dump(mode="json"),
        )
        for name, spec in drawn or [(chart.name, chart.spec)]
    ]
    if len(reports) > 1:
        reports.insert(
            0, "Amounts in different currencies cannot be added or ranked, so each has its own chart."
        )
    return "\n\n".join(reports)


async def _explain(workspace: Workspace, question: intents.WhyQuestion) -> str:
    spec = question.spec
    for share in await _shares(
        workspace, question.dataset_id, spec.model_copy(update={"series": None}), most=1
    ):
        spec = units.narrowed(spec, share)
    day = await day_meant(workspace, question)
    if day is None:
        return "The data has no such period. Give its year too, as in `March 2025`."
    outcome = await _use(
        workspace,
        "explain_change",
        dataset_id=question.dataset_id,
        spec=spec.model_dump(mode="json"),
        period=day,
    )
    assert outcome is not None and outcome.table is not None
    return explanation(outcome.summary, outcome.table)


async def _carry_out(workspace: Workspace, intent: Intent) -> str:
    match intent:
        case intents.Change(patch):
            if not patch.model_fields_set:
                return "The chart is already like that; nothing changed."
            return await _change(workspace, patch)
        case intents.Undo():
            return await _use_and_report(workspace, "undo_change")
        case intents.DeleteChart(chart_id):
            return await _use_and_report(workspace, "delete_chart", chart_id=chart_id)
        case intents.ShowChart():
            return await _show(workspace, intent)
        case intents.DataQuestion(dataset_id, spec):
            outcome = await _use(
                workspace, "query_data", dataset_id=dataset_id, spec=spec.model_dump(mode="json")
            )
            assert outcome is not None and outcome.table is not None
            return plain(" ".join([answer(intent, outcome.table), *(n.message for n in outcome.table.notes)]))
        case intents.WhyQuestion():
            return await _explain(workspace, intent)
        case intents.Ambiguous(words):
            raise await _ask(workspace, words)
        case intents.ConnectSource():
            await _use(workspace, "offer_connection")
            return "An owner or admin can connect a database with this link. Then ask me again."
        case intents.ListData():
            return await _list_data(workspace)
        case intents.Describe(dataset_id):
            return await _describe(workspace, dataset_id)
        case intents.Help():
            return await _help(workspace)
        case intents.NotUnderstood(words, reason):
            trouble = plain(reason) if reason else f"I did not understand “{plain(words)}”."
            return f"{trouble} I changed nothing.\n\n{await _help(workspace)}"


async def _help(workspace: Workspace) -> str:
    return (
        help_text(columns_of(await workspace.dataset(None)))
        if workspace.conversation.studio_chart_id
        else CAPABILITIES
    )


def _column_names(dataset: Dataset) -> str:
    return ", ".join(plain(column.name) for column in columns_of(dataset))


async def _describe(workspace: Workspace, dataset_id: str | None) -> str:
    dataset = await workspace.dataset(dataset_id)
    shows = "" if dataset_id else f"{plain(describe(spec_of(await workspace.linked_chart())))}\n\n"
    return f"{shows}The dataset **{plain(dataset.name)}** has the columns {_column_names(dataset)}."


async def _list_data(workspace: Workspace) -> str:
    catalog = await workspace.catalog()
    datasets, charts = catalog.datasets[:_MAX_LISTED], catalog.charts[:_MAX_LISTED]
    if not (datasets or charts):
        return "You have no data yet. Upload a file to a dashboard, or say `connect my database`."
    await workspace.reply.draw_on(
        {each.dashboard_id for each in datasets} | {each.dashboard_id for each in charts}
    )
    lines = [f"- Dataset **{plain(each.name)}**: {_column_names(each)}" for each in datasets]
    lines += [f"- Chart **{plain(each.name)}**" for each in charts]
    if len(catalog.datasets) + len(catalog.charts) > len(lines):
        lines.append("- and more")
    return "You can open:\n\n" + "\n".join(lines)
