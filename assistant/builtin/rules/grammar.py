"""Matches patterns against a list of words.

A pattern is a run of words, with `(a | b c)` for a choice, `[a]` for an option, and `<symbol>` or
`<name:symbol>` for a slot. What fills the slots is passed, by name, to the rule's `build`, which returns the
symbol's value, or None to reject the match. An article may stand before any word or slot.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

ARTICLES = frozenset({"a", "an", "the"})

Match = tuple[int, Any]
"""Where a match ends, and its value."""

Terminal = Callable[[int], Iterable[Match]]
"""Matches from a position by other means than a pattern."""


@dataclass(frozen=True, slots=True)
class _Slot:
    name: str
    symbol: str


@dataclass(frozen=True, slots=True)
class _Choice:
    by_first_word: dict[str, list["_Run"]]
    others: list["_Run"]


_Run = tuple[str | _Slot | _Choice, ...]
_Partial = tuple[int, dict[str, Any]]
_PART = re.compile(r"<\w+(?::\w+)?>|[()\[\]|]|[^\s()\[\]|]+")


def _compile(parts: Iterator[str], *, optional: bool = False) -> _Choice:
    runs: list[list[str | _Slot | _Choice]] = [[]]
    for part in parts:
        if part in (")", "]"):
            break
        if part == "|":
            runs.append([])
        elif part in ("(", "["):
            runs[-1].append(_compile(parts, optional=part == "["))
        elif part.startswith("<") and part.endswith(">"):
            names = part[1:-1].split(":")
            runs[-1].append(_Slot(names[0], names[-1]))
        else:
            runs[-1].append(part)
    choice = _Choice({}, [])
    for run in [*runs, []] if optional else runs:
        if run and isinstance(run[0], str):
            choice.by_first_word.setdefault(run[0], []).append(tuple(run))
        else:
            choice.others.append(tuple(run))
    return choice


class Rule:
    def __init__(self, pattern: str, build: Callable[..., Any]) -> None:
        parts = _PART.findall(pattern)
        self.words = frozenset(part for part in parts if part.isalpha())
        self.root = _compile(iter(parts))
        self.build = build


Grammar = Mapping[str, Sequence[Rule]]


def lexicon(meanings: Mapping[str, Any]) -> list[Rule]:
    """Rules for patterns that each stand for one fixed value."""
    return [Rule(pattern, lambda value=value: value) for pattern, value in meanings.items()]


def list_of(item: str, items: str) -> list[Rule]:
    """Rules for `items`, a tuple of one `item` or several."""
    return [
        Rule(f"<first:{item}> [(, [and] | and) <rest:{items}>]", lambda first, rest=(): (first, *rest)),
    ]


class Matcher:
    """Each symbol is tried once at each position. Of matches that end together, the earlier rule wins."""

    def __init__(self, grammar: Grammar, terminals: Mapping[str, Terminal], words: Sequence[str]) -> None:
        self._grammar = grammar
        self._terminals = terminals
        self._words = [*words, ""]
        self._found: dict[tuple[str, int], dict[int, Any]] = {}

    def match(self, symbol: str, start: int) -> dict[int, Any]:
        """The symbol's values from `start`, by where they end."""
        if (symbol, start) not in self._found:
            found = self._found[symbol, start] = {}
            if start < len(self._words) - 1:
                for end, value in self._candidates(symbol, start):
                    if value is not None and end > start:
                        found.setdefault(end, value)
        return self._found[symbol, start]

    def _candidates(self, symbol: str, start: int) -> Iterator[Match]:
        if symbol in self._terminals:
            yield from self._terminals[symbol](start)
            return
        for rule in self._grammar[symbol]:
            for end, slots in self._choice(rule.root, start, {}):
                yield end, rule.build(**slots)

    def _choice(self, choice: _Choice, at: int, slots: dict[str, Any]) -> list[_Partial]:
        runs = choice.by_first_word.get(self._words[at], []) + choice.others
        if self._words[at] in ARTICLES:
            runs += choice.by_first_word.get(self._words[at + 1], [])
        return [partial for run in runs for partial in self._run(run, at, slots)]

    def _run(self, run: _Run, start: int, filled: dict[str, Any]) -> list[_Partial]:
        partials = [(start, filled)]
        for part in run:
            partials = [after for at, slots in partials for after in self._part(part, at, slots)]
            if not partials:
                break
        return partials

    def _part(self, part: str | _Slot | _Choice, at: int, slots: dict[str, Any]) -> list[_Partial]:
        if isinstance(part, _Choice):
            return self._choice(part, at, slots)
        starts = (at, at + 1) if self._words[at] in ARTICLES else (at,)
        if isinstance(part, str):
            return [(start + 1, slots) for start in starts if self._words[start] == part]
        return [
            (end, {**slots, part.name: value})
            for start in starts
            for end, value in self.match(part.symbol, start).items()
        ]
