"""A reply's text and log, as typed parts."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from chartside.assistant import log
from chartside.assistant.log import Entry, EntryKind
from chartside.charts.describe import SpecChange
from chartside.charts.snapshots import ChartPreview, thaw_table
from chartside.sources.source import Table


class ToolStatus(StrEnum):
    RUNNING = "RUNNING"
    SUCCEEDED = "SUCCEEDED"
    FAILED = "FAILED"


class TextPart(NamedTuple):
    key: str
    text: str


class ToolPart(NamedTuple):
    key: str
    name: str
    status: ToolStatus
    summary: str | None = None
    frozen_table: dict[str, Any] | None = None

    @property
    def table(self) -> Table | None:
        return thaw_table(self.frozen_table) if self.frozen_table else None


class ChartChangePart(NamedTuple):
    key: str
    chart_id: str
    chart_name: str
    version: int
    changes: list[SpecChange]


class ChartPreviewPart(NamedTuple):
    key: str
    preview: ChartPreview


class ActionPart(NamedTuple):
    key: str
    action_id: str
    settled: dict[str, Any] | None  # in a copy of the message: all that is left of the action


class InputRequestPart(NamedTuple):
    key: str
    request_id: str
    settled: dict[str, Any] | None


class SetupLinkPart(NamedTuple):
    key: str
    url: str


class InvoiceProblem(NamedTuple):
    filename: str
    code: str
    message: str


class InvoicesPart(NamedTuple):
    key: str
    draft_ids: list[str]
    problems: list[InvoiceProblem]


Part = (
    TextPart
    | ToolPart
    | ChartChangePart
    | ChartPreviewPart
    | ActionPart
    | InputRequestPart
    | SetupLinkPart
    | InvoicesPart
)

_BUILDERS: dict[str, Callable[[str, Entry], Part]] = {
    EntryKind.CALL: lambda key, entry: ToolPart(key, entry["name"], ToolStatus.RUNNING),
    EntryKind.RESULT: lambda _, entry: ToolPart(
        str(entry["key"]),
        entry["name"],
        ToolStatus.SUCCEEDED if entry["ok"] else ToolStatus.FAILED,
        entry["summary"],
        entry.get("table"),
    ),
    EntryKind.CHART_CHANGE: lambda key, entry: ChartChangePart(
        key,
        entry["chart_id"],
        entry["chart_name"],
        entry["version"],
        [SpecChange(**each) for each in entry["changes"]],
    ),
    EntryKind.PREVIEW: lambda key, entry: ChartPreviewPart(key, ChartPreview(entry["preview"])),
    EntryKind.ACTION: lambda key, entry: ActionPart(key, entry["id"], entry.get("settled")),
    EntryKind.INPUT: lambda key, entry: InputRequestPart(key, entry["id"], entry.get("settled")),
    EntryKind.SETUP: lambda key, entry: SetupLinkPart(key, entry["url"]),
    EntryKind.INVOICES: lambda key, entry: InvoicesPart(
        key, entry["ids"], [InvoiceProblem(*each) for each in entry["problems"]]
    ),
}


def part_of(entry: Entry, place: int) -> Part:
    """A part's key is its entry's place in the log; a result takes its call's, and so replaces it."""
    return _BUILDERS[entry["kind"]](str(place), entry)


def parts_of(text: str, stored_log: Sequence[str]) -> list[Part]:
    parts: dict[str, Part] = {}
    place = 0
    for piece in log.interleave(text, log.decode(stored_log)):
        if isinstance(piece, str):
            part: Part = TextPart(f"text{place}", piece)
        else:
            part = part_of(piece, place)
            place += 1
        parts[part.key] = part
    return list(parts.values())
