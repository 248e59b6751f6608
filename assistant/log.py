"""A reply is its text, and a log of what else it did. Message parts, events and history all derive from these.

An entry is a JSON object with its `kind`, and `at`: the length of the text when it was added.
"""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Any

import orjson

from chartside.core.json_encoding import to_json

Entry = dict[str, Any]


class EntryKind(StrEnum):
    CALL = "call"  # key, round, id, name, arguments, provider_data
    RESULT = "result"  # key, name, ok, summary, output; table; fingerprint, if it changed something
    CHART_CHANGE = "chart_change"  # chart_id, chart_name, version, changes
    PREVIEW = "preview"  # preview
    ACTION = "action"  # id
    INPUT = "input"  # id, key
    SETUP = "setup"  # url
    INVOICES = "invoices"  # ids


def decode(log: Sequence[str] | None) -> list[Entry]:
    return [orjson.loads(entry) for entry in log or ()]


def encode(log: Sequence[Entry]) -> list[str] | None:
    return [to_json(entry) for entry in log] or None


def result_of(call: Entry, ok: bool, summary: str, output: object = None) -> Entry:
    """`summary` is for people; `output` is for the model, which gets the summary where there is none."""
    output = summary if output is None else to_json(output)
    return {
        "kind": EntryKind.RESULT,
        "key": call["key"],
        "name": call["name"],
        "ok": ok,
        "summary": summary,
        "output": output,
    }


def results_by_key(log: Sequence[Entry]) -> dict[int, Entry]:
    return {entry["key"]: entry for entry in log if entry["kind"] == EntryKind.RESULT}


def open_calls(log: Sequence[Entry]) -> list[Entry]:
    results = results_by_key(log)
    return [entry for entry in log if entry["kind"] == EntryKind.CALL and entry["key"] not in results]


def changes_made(log: Sequence[Entry]) -> list[str]:
    return [entry["fingerprint"] for entry in log if "fingerprint" in entry]


def interleave(text: str, log: Sequence[Entry], offset: int = 0) -> Iterator[str | Entry]:
    """Pieces of text and entries in the order they were written. `text` starts at `offset` in the reply."""
    start = 0
    for entry in log:
        stop = entry["at"] - offset
        if stop > start:
            yield text[start:stop]
            start = stop
        yield entry
    if start < len(text):
        yield text[start:]


def with_chunks(text: str, chunks: Sequence[tuple[int, str]] | None, offset: int = 0) -> str:
    """Chunks overlap where a write was repeated after a lost connection."""
    pieces, length = [text], offset + len(text)
    for stop, chunk in chunks or ():
        pieces.append(chunk[length - stop :])
        length = stop
    return "".join(pieces)
