"""Whether a row equals the sum of others, and whether it looks like a total."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from operator import add, sub
from typing import NamedTuple

from chartside.sources.files.cells import Kind, classify, is_month_name

# A word only ever supports the arithmetic. Totals in other languages are found without it.
_TOTAL_WORD = re.compile(
    r"\b(?:(?:sub|sous)?-?tota(?:l|ls|le|al|ux)|sum|summa|suma|soma|\w*summe|\w*gesamt\w*|ergebnis|celkem|\w*součet"
    r"|spolu|razem|ogółem|toplam|итого?|всего)\b|[合小総总][計计]|합계",
    re.IGNORECASE,
)
_DATE, _NUMBER = "date", "#"
_FLOAT_ERROR = 1e-11


@dataclass(eq=False, slots=True)
class Line:
    """A row of the table, or in a long table a run of ordinary rows added together."""

    row_id: int
    count: int
    labels: Sequence[str]
    values: Sequence[float | None]
    has_word: bool = False
    oddness: int = 0  # 0 looks like any row, 1 differs a little, and 2 or more stands out
    is_named: bool = False  # a label sets it apart: a word for a total, or text among dates. A blank does not
    is_ordinary: bool = False  # it has a date or an id like the other rows, or is in one of their groups

    @property
    def blanks(self) -> tuple[bool, ...]:
        return tuple(not label for label in self.labels)

    @property
    def look(self) -> tuple[bool, ...]:
        return (self.has_word, *map(bool, self.labels), *(value is None for value in self.values))


class Sums(NamedTuple):
    totals: tuple[float, ...]
    terms: tuple[int, ...]  # how many values other than zero went into each
    squares: tuple[float, ...]  # of the terms, to tell when one of them is the whole sum

    @classmethod
    def of(cls, lines: Iterable[Line], width: int) -> "Sums":
        sums = cls((0.0,) * width, (0,) * width, (0.0,) * width)
        for line in lines:
            sums = sums.plus(line)
        return sums

    def plus(self, line: Line) -> "Sums":
        return Sums(
            tuple(map(add, self.totals, [value or 0.0 for value in line.values])),
            tuple(map(add, self.terms, [line.count if value else 0 for value in line.values])),
            tuple(map(add, self.squares, [v * v / line.count if v else 0.0 for v in line.values])),
        )

    def minus(self, other: "Sums") -> "Sums":
        return Sums(
            tuple(map(sub, self.totals, other.totals)),
            tuple(map(sub, self.terms, other.terms)),
            tuple(map(sub, self.squares, other.squares)),
        )


class Match(NamedTuple):
    terms: int  # the rows that were added
    columns: int  # that agree; a column that is a multiple of another proves nothing more, and is not counted
    misses: int  # the columns that do not agree
    size: float  # small numbers often add up by chance


def match(line: Line, sums: Sums, part: Line, rounded: bool) -> Match | None:
    """`part` is one of the rows in `sums`. `rounded` allows for a sum that was taken before rounding."""
    terms, misses, size, shares = 0, 0, 0.0, set()
    for value, total, count, squares, share in zip(line.values, *sums, part.values, strict=True):
        if value and is_close(value, total, count if rounded and count > 1 else 0):
            # Where one term drowns the others, the row only repeats that term.
            is_repeat = abs(total * total - squares) < squares * _FLOAT_ERROR * 100
            terms = max(terms, 1 if is_repeat else count)
            if not is_repeat:
                size = max(size, abs(value))
            shares.add(round((share or 0) / value, 6))
        elif value is not None and (value or total):
            misses += 1
    return Match(terms, len(shares), misses, size) if terms else None


def is_close(stated: float, actual: float, roundings: int, most: float = 0.001) -> bool:
    """Each rounding may be off by half of the last digit, but all of them by no more than the share `most`."""
    error = abs(stated - actual)
    if error <= abs(stated) * _FLOAT_ERROR:
        return True
    if not roundings or error > abs(stated) * most:
        return False
    last_digit = 10.0 ** min(0, int(Decimal(repr(stated)).normalize().as_tuple().exponent))
    return error <= last_digit * (roundings + 1) / 2


def judge_looks(lines: Sequence[Line]) -> None:
    """Sets how each row differs from the others."""
    rows = [line for line in lines if line.count == 1]
    labels = list(zip(*(row.labels for row in rows), strict=True))
    counts = [Counter(column) for column in labels]
    forms = [{label: _form(label) for label in count if label} for count in counts]
    usual = [_usual_form(count, form) for count, form in zip(counts, forms, strict=True)]
    grouping = [c for c, count in enumerate(counts) if len(count) * 2 <= len(rows) + 1]
    words = {label for count in counts for label in count if _TOTAL_WORD.search(label)}
    # In a column that is mostly empty, a blank says nothing.
    most_blanks = sum(line.count for line in lines) * 0.6
    dense = [count[""] <= most_blanks for count in counts]
    values = zip(*(row.values for row in rows), strict=True)
    dense += [column.count(None) <= most_blanks / 2 for column in values]
    for index, row in enumerate(rows):
        blanks = [*(not label for label in row.labels), *(value is None for value in row.values)]
        has_blank = any(blank and is_dense for blank, is_dense in zip(blanks, dense, strict=True))
        formed = [(forms[c][label], usual[c]) for c, label in enumerate(row.labels) if label and usual[c]]
        unlike = {wanted for form, wanted in formed if form != wanted}
        row.has_word = not words.isdisjoint(row.labels)
        row.is_named = row.has_word or bool(unlike & {_DATE, _NUMBER})
        if row.is_named or (has_blank and row.labels and not any(row.labels)):
            row.oddness = 2 + (row.has_word and has_blank)
        elif has_blank or any(_NUMBER in form for form in unlike) or _extends_group(rows, index):
            row.oddness = 1
        is_known = any(row.labels[c] and counts[c][row.labels[c]] > 1 for c in grouping)
        row.is_ordinary = not unlike and bool(formed or is_known) and not row.has_word
    # In a long table, the rows that follow a run were picked out, and so are those labelled like most of them.
    picked = {line for before, line in pairwise(lines) if before.count > 1 and line.count == 1}
    shared = Counter(label for line in picked for label in enumerate(line.labels))
    for row in rows if picked else ():
        if row in picked or any(shared[label] > max(1, len(picked) / 2) for label in enumerate(row.labels)):
            row.oddness, row.is_ordinary = max(row.oddness, 1), False


def _form(label: str) -> str:
    """What labels of one series share: Q1 and Q2 are both Q#. Empty for plain words."""
    kind = classify(label).kind
    if kind is Kind.MOMENT or is_month_name(label):
        return _DATE
    if kind is Kind.NUMBER:
        return _NUMBER
    if label.isalpha() and label.isupper() and len(label) <= 3:
        return "A" * len(label)
    form = re.sub(r"\d+", _NUMBER, label)
    return form if form != label else ""


def _usual_form(counts: Counter[str], forms: dict[str, str]) -> str:
    shares = Counter[str]()
    for label, form in forms.items():
        shares[form] += counts[label]
    form, count = max(shares.items(), key=lambda item: item[1], default=("", 0))
    return form if count > 1 and count >= shares.total() * 0.6 else ""


def _extends_group(rows: Sequence[Line], index: int) -> bool:
    """Whether a label is that of the rows above with a word added, as "EU yhteensä" is below "EU"."""
    if index < 2:
        return False
    return any(
        group and group == before and group != label and f" {group} " in f" {label} "
        for before, group, label in zip(*(row.labels for row in rows[index - 2 : index + 1]), strict=True)
    )
