"""Finds the columns that words name, and guesses how a column is usually combined."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from chartside.charts.spec import Aggregate
from chartside.sources.source import Column, ColumnType

from .words import name_words, singulars

_ABBREVIATIONS = {
    "temperature": "temp",
    "maximum": "max",
    "minimum": "min",
    "quantity": "qty",
    "precip": "precipitation",
    "amt": "amount",
}
# Synonyms, used when the data has no column of the name that was typed.
_SYNONYMS = {
    "amount": ("spending", "spend", "spent", "cost", "expense"),
    "revenue": ("sales",),
    "supplier": ("vendor",),
    "vendor": ("supplier",),
    "precipitation": ("rainfall",),
}
# "Opened" can stand for "Opened At", but "VAT" cannot stand for "VAT rate".
_IDENTIFIERS = frozenset({"id", "name", "code"})
_UNITS = frozenset({"minutes", "hours", "seconds", "days", "ms", "mm", "km", "kg", "usd", "eur", "gbp"})
_DISPENSABLE = _IDENTIFIERS | _UNITS | {"at", "on", "is", "date", "max", "min", "amount", "total", "sold"}
_PREPOSITIONS = frozenset({"per", "of", "before", "after", "without", "with", "to", "in", "not", "non"})
# Levels, which are averaged, as opposed to amounts, which are added up.
_LEVELS = frozenset(
    {"temp", "wind", "humidity", "pressure", "speed", "rate", "ratio", "percent", "pct", "price", "age"}
    | {"score", "rating", "satisfaction", "latency", "minutes", "duration", "average", "avg", "mean"}
)


@dataclass(frozen=True, slots=True)
class Mention:
    """Words of the message, and every column that they could mean."""

    words: str
    columns: tuple[Column, ...]


def is_time(column: Column) -> bool:
    return column.type in (ColumnType.DATE, ColumnType.DATETIME)


def is_number(column: Column) -> bool:
    return column.type is ColumnType.NUMBER


def is_year(column: Column) -> bool:
    return is_number(column) and "year" in name_words(column.name)


def usual_aggregate(column: Column) -> Aggregate:
    return Aggregate.AVERAGE if _LEVELS.intersection(_short(name_words(column.name))) else Aggregate.SUM


def _short(words: Sequence[str]) -> list[str]:
    return [_ABBREVIATIONS.get(word, word) for word in words]


class ColumnIndex:
    def __init__(self, columns: Sequence[Column], reserved: frozenset[str]) -> None:
        """`reserved` holds the grammar's words. Such a word matches a column only if it is the column's whole name."""
        self.words = {*_ABBREVIATIONS}
        self._exact: dict[str, list[Column]] = defaultdict(list)
        self._whole: dict[str, list[Column]] = defaultdict(list)
        self._loose: dict[str, list[Column]] = defaultdict(list)
        self._parts: dict[str, list[Column]] = defaultdict(list)
        for column in columns:
            words = _short(name_words(column.name))
            self.words.update(words, name_words(column.name))
            self._exact[column.name.casefold()].append(column)
            self._whole["".join(words)].append(column)
            others = [*singulars("".join(words)), *_SYNONYMS.get("".join(words), ())]
            if len(words) == 2 and words[1] in ("max", "min"):
                others.append(words[1] + words[0])
            for other in others:
                self._loose[other].append(column)
            for word in {*words} - (reserved - {"date"}):
                self._parts[word].append(column)

    def named(self, typed: str) -> list[Column]:
        """The columns with just this name, punctuation included."""
        return self._exact.get(typed.casefold(), [])

    def meant_by(self, words: Sequence[str]) -> list[Column]:
        key = "".join(_short(words))
        forms = [key, *("".join(_short([*words[:-1], last])) for last in singulars(words[-1]))]
        for index in (self._whole, self._loose):
            for form in forms:
                if form in index:
                    return index[form]
        for form in forms if len(words) == 1 else ():
            columns = self._parts.get(form, [])
            if len(columns) > 1 or (columns and self._can_stand_for(form, columns[0], plural=form != key)):
                return columns
        return []

    @staticmethod
    def _can_stand_for(word: str, column: Column, *, plural: bool) -> bool:
        words = _short(name_words(column.name))
        rest = {*words} - {word}
        is_head = words[-1] == word and not rest & _PREPOSITIONS
        return is_head or rest <= (_IDENTIFIERS if plural else _DISPENSABLE)
