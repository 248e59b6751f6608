"""Finds the words of a message that name a dataset's columns and values. They fill the grammar's slots."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial

from chartside.sources.source import Column, ColumnType

from .columns import ColumnIndex, Mention, is_number, is_time
from .intents import Values
from .rules.grammar import ARTICLES, Match, Terminal
from .vocabulary import COLOURS
from .words import Token, corrected, name_key, name_words, singulars

MAX_RUN_TOKENS = 8  # tokens in a column's name or in a value; a longer one goes in quotes

_COUNTED = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_NUMBERS = {"zero": 0, **{word: i for i, word in enumerate(_COUNTED, 1)}, "fifteen": 15, "twenty": 20}
# Never a value unless typed in capitals: "just a table" is no filter on grade A.
_LITTLE_WORDS = ARTICLES | {"it", "me", "this", "that", "i"}
# A name without quotes stops before these.
_ENDS_TEXT = frozenset(
    {",", ";", ".", "!", "?", "and", "then", "but", "please", "pls", "thanks", "instead", "if", "unless"}
    | {"or", "not", "so", "because", "as", "too", "make", "show", "only", "when", "also", "dont", "never"}
)
# "Call it something shorter" gives no name.
_STARTS_NO_TEXT = frozenset(
    {"something", "anything", "whatever", "what", "a", "an", "it", "to", "is", "be", "should", "after"}
    | {"nothing", "better", "shorter", "longer", "bigger", "smaller", "bold", "differently", "back", "like"}
)


@dataclass(frozen=True, slots=True)
class Value:
    """A value of the data, with its spellings in each column that holds it."""

    mention: Mention
    spellings: dict[str, tuple[str, ...]]
    everyday: bool  # also an everyday word, so it counts only where a value is clearly meant


def runs(text: str, tokens: Sequence[Token], start: int) -> Iterator[tuple[int, str]]:
    """Each run of tokens from `start` that could be a name or a value: its end, and its text as typed."""
    first = tokens[start]
    if first.kind == "quoted":
        yield start + 1, first.word[1:-1]
        return
    for end in range(start + 1, min(start + MAX_RUN_TOKENS, len(tokens)) + 1):
        yield end, " ".join(text[first.start : tokens[end - 1].end].split())


class Message:
    def __init__(
        self,
        text: str,
        tokens: Sequence[Token],
        columns: Sequence[Column],
        values: Values,
        reserved: frozenset[str],
        titles: Mapping[str, Container[str]],
    ) -> None:
        """`titles` gives the keys of the names that can fill the slots "dataset" and "chart"."""
        self._titles = titles
        self._text = text
        self._tokens = tokens
        self._reserved = reserved
        self._index = ColumnIndex(columns, reserved)
        self._values: dict[str, dict[Column, list[str]]] = defaultdict(lambda: defaultdict(list))
        for column in columns:
            for value in values.get(column.name, ()):
                self._values[" ".join(value.split()).casefold()][column].append(value)
        self._known = reserved | self._index.words | {*_NUMBERS}
        self._known |= {word for value in self._values for word in name_words(value)}
        self._spelled = [self._spell(token) for token in tokens]
        # If the data has a value "IT", "Table" or "red", the word means that value and not the grammar's word.
        self.words = [
            word.upper() if word in self._values and self._stands_out(at) else word
            for at, word in enumerate(self._spelled)
        ]

    def terminals(self) -> dict[str, Terminal]:
        return {
            "column": partial(self._column, lambda column: True),
            "numeric": partial(self._column, is_number),
            "dated": partial(self._column, is_time),
            "category": partial(self._column, lambda column: not is_number(column) and not is_time(column)),
            "flag": partial(self._column, lambda column: column.type is ColumnType.BOOLEAN),
            "value": self._value,
            "number": self._number,
            "iso_date": partial(self._token, "date"),
            "hex": partial(self._token, "colour"),
            "word": self._word,
            "quoted": self._quoted,
            "text": self._free_text,
            "dataset": partial(self._title, "dataset"),
            "chart": partial(self._title, "chart"),
        }

    def typed(self, start: int, end: int) -> str:
        return self._text[self._tokens[start].start : self._tokens[end - 1].end]

    def unknown(self) -> list[int]:
        """The positions of words that neither the grammar nor the data has."""
        return [
            at
            for at, token in enumerate(self._tokens)
            if token.kind == "word" and not self._is_known(self._spelled[at])
        ]

    def _is_known(self, word: str) -> bool:
        return not self._known.isdisjoint([word, *singulars(word)]) or bool(self._index.meant_by([word]))

    def _spell(self, token: Token) -> str:
        if token.kind != "word" or self._is_known(token.word):
            return token.word
        return corrected(token.word, self._known)

    def _is_capitals(self, at: int) -> bool:
        typed = self.typed(at, at + 1)
        return typed.isupper() and not self._text.isupper() and (at > 0 or len(typed) > 1)

    def _stands_out(self, at: int) -> bool:
        is_title = at > 0 and self.typed(at, at + 1).istitle()
        return is_title or self._is_capitals(at) or self._spelled[at] in COLOURS

    def _column(self, fits: Callable[[Column], bool], start: int) -> Iterator[Match]:
        for end, typed in runs(self._text, self._tokens, start):
            columns = self._index.named(typed)
            if not columns and all(token.kind in ("word", "number") for token in self._tokens[start:end]):
                columns = self._index.meant_by(self._spelled[start:end])
            if self._is_little(start, end):
                continue
            if fitting := tuple(filter(fits, columns)):
                yield end, Mention(typed.casefold(), fitting)

    def _is_little(self, start: int, end: int) -> bool:
        return end == start + 1 and self._spelled[start] in _LITTLE_WORDS and not self._is_capitals(start)

    def _value(self, start: int) -> Iterator[Match]:
        for end, typed in runs(self._text, self._tokens, start) if self._values else ():
            forms = [typed.casefold(), *singulars(typed.casefold())]
            holders = next((self._values[form] for form in forms if form in self._values), None)
            if holders is None or self._is_little(start, end):
                continue
            everyday = all(word in self._reserved for word in self._spelled[start:end])
            marked = self._is_capitals(start) or self.words[start - 1 : end] == ["the", "us"]
            spellings = {column.name: tuple(found) for column, found in holders.items()}
            yield end, Value(Mention(forms[0], tuple(holders)), spellings, everyday and not marked)

    def _title(self, slot: str, start: int) -> Iterator[Match]:
        for end in range(start + 1, len(self._tokens) + 1) if slot in self._titles else ():
            key = name_key(self.typed(start, end))
            if key in self._titles[slot]:
                yield end, key

    def _number(self, start: int) -> Iterator[Match]:
        word = self._spelled[start]
        if word in _NUMBERS:
            yield start + 1, Decimal(_NUMBERS[word])
        elif self._tokens[start].kind == "number" and len(word) <= 24:
            yield start + 1, Decimal(word.replace(",", "").rstrip("k")) * (1000 if word.endswith("k") else 1)

    def _token(self, kind: str, start: int) -> Iterator[Match]:
        if self._tokens[start].kind == kind:
            yield start + 1, self._tokens[start].word

    def _word(self, start: int) -> Iterator[Match]:
        if self._tokens[start].kind in ("word", "number") and self._spelled[start] not in ARTICLES:
            yield start + 1, self.typed(start, start + 1)

    def _quoted(self, start: int) -> Iterator[Match]:
        token = self._tokens[start]
        if token.kind == "quoted" and token.word[1:-1].strip():
            yield start + 1, token.word[1:-1].strip()

    def _free_text(self, start: int) -> Iterator[Match]:
        first = self._tokens[start]
        is_lower_case = self.typed(start, start + 1).islower()
        if first.kind not in ("word", "number", "date") or self.words[start - 1] in ARTICLES:
            return  # an article before a name is part of it
        if first.word in _ENDS_TEXT or (first.word in _STARTS_NO_TEXT and is_lower_case):
            return
        end = start + 1
        while end < len(self._tokens) and not self._ends_text(end):
            end += 1
        text = self.typed(start, end)
        if not re.search(r"[\"“”]", text):
            yield end, text

    def _ends_text(self, at: int) -> bool:
        word = self._tokens[at].word
        if word == "and" and at + 1 < len(self._tokens):  # "Rain and Wind" is one name
            return not self.typed(at + 1, at + 2).istitle() or self._spelled[at + 1] in self._reserved
        return word in _ENDS_TEXT
