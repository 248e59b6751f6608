"""Lets DuckDB convert the columns that have too many different values for Python to read one by one.

Values of one shape, such as 120.5 and 347.9, are read alike. So the rules in numbers.py and dates.py read
one example, and this module turns their answer into SQL for every value of that shape.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from chartside.sources.source import Column
from chartside.sources.uploads.file_format import is_wide, stored_type

from .cells import Cell, classify
from .grid import NATIVE
from .options import DecimalMark
from .staging import literal

_PATTERNS_AT_ONCE = 200  # more would outgrow the memory that DuckDB gives one regular expression
_NUMBER = re.compile(r"(\D*?)([.,]?[0-9](?:[0-9.,'’ \u00a0\u202f\u2009]*[0-9])?)([eE][-+]?[0-9]+)?(\D*)")
_SIGNIFICANT = re.compile(r"[1-9](?:.*[1-9])?")
_ANY_DIGIT = str.maketrans("0123456789", "#" * 10)
_CLOCK = re.compile(r"[^:]*[T ][0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:([.,])[0-9]+)?)?((?:[^0-9.,:].*)?)")


def matches(column: str, patterns: Iterable[str]) -> str:
    """SQL for whether a value matches one of the regular expressions."""
    listed = sorted(patterns)
    unions = [
        "|".join(listed[at : at + _PATTERNS_AT_ONCE]) for at in range(0, len(listed), _PATTERNS_AT_ONCE)
    ]
    return "(" + (" OR ".join(f"regexp_full_match({column}, {literal(u)})" for u in unions) or "false") + ")"


def _escaped(text: str) -> str:
    return re.sub(r"[.$^*+?()\[\]{}|\\]", r"\\\g<0>", text)


def _by_pattern(column: str, branches: list[tuple[list[str], str]], otherwise: str = "") -> str:
    """Picks a branch's SQL by its patterns. Without `otherwise`, the last branch needs no test."""
    if not otherwise:
        *branches, (_, otherwise) = branches
    cases = " ".join(f"WHEN {matches(column, patterns)} THEN {sql}" for patterns, sql in branches)
    return f"CASE {cases} ELSE {otherwise} END" if cases else otherwise


# Numbers


class NumberShape(NamedTuple):
    """Zeros at either end of the digits are kept, so a shape also fixes the precision and the scale."""

    before: str
    digits: str  # with # for any digit; the first and the last # are not zeros
    exponent: str
    after: str

    @property
    def pattern(self) -> str:
        digits = re.sub(r"^([^#]*)#|#(?=[^#]*$)", r"\1[1-9]", _escaped(self.digits)).replace("#", r"\d")
        return _escaped(self.before) + digits + _escaped(self.exponent + self.after)


def number_shape(value: str) -> NumberShape | None:
    """The shape of a value that has one run of digits, whether or not it is a number."""
    parts = _NUMBER.fullmatch(value)
    if not parts:
        return None
    before, digits, exponent, after = parts.groups("")
    digits = _SIGNIFICANT.sub(lambda found: found[0].translate(_ANY_DIGIT), digits)
    return NumberShape(before, digits, exponent, after)


class _Cleanup(NamedTuple):
    """The edits that leave a number in the form that DuckDB casts."""

    removed: frozenset[str]
    decimal_comma: bool
    negated: bool  # its minus sign is among what is removed
    has_exponent: bool

    @property
    def _replacements(self) -> list[tuple[str, str]]:
        removals = [(text, "") for text in sorted(self.removed, key=lambda text: (-len(text), text))]
        return removals + [(",", ".")] * self.decimal_comma

    def gives(self, value: str, reading: str) -> bool:
        for old, new in self._replacements:
            value = value.replace(old, new)
        value = "-" * self.negated + value
        is_plain = re.fullmatch(r"-?[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?", value)
        return bool(is_plain) and Decimal(value) == Decimal(reading)

    def sql(self, column: str) -> str:
        for old, new in self._replacements:
            column = f"replace({column}, {literal(old)}, '{new}')"
        return f"('-' || {column})" if self.negated else column


def _cleanup(shape: NumberShape, cell: Cell, mark: str) -> _Cleanup:
    mark = mark if mark in cell.readings else next(iter(cell.readings))
    comma = mark == DecimalMark.COMMA and NATIVE not in shape.before
    before = shape.before.removesuffix("-")
    removed = {before, shape.after, *shape.digits} - {"", "#", "0", "," if comma else "."}
    negated = cell.readings[mark].startswith("-") and before == shape.before
    return _Cleanup(frozenset(removed), comma, negated, bool(shape.exponent))


def can_convert(shape: NumberShape, example: str, cell: Cell) -> bool:
    return all(_cleanup(shape, cell, mark).gives(example, number) for mark, number in cell.readings.items())


def number_sql(source: str, examples: Mapping[NumberShape, str], mark: str, column: Column) -> str:
    """SQL that converts values of these shapes, and of no others, to the column's stored type."""
    cells = {shape: classify(example) for shape, example in examples.items()}
    mark = mark or max(DecimalMark, key=lambda mark: sum(mark in cell.readings for cell in cells.values()))
    own = {shape: _cleanup(shape, cell, mark) for shape, cell in cells.items()}
    # Each branch costs a test of every row, so shapes share one cleanup wherever it gives the right number.
    removed = defaultdict[_Cleanup, frozenset[str]](frozenset)
    for cleanup in own.values():
        removed[cleanup._replace(removed=frozenset())] |= cleanup.removed
    patterns = defaultdict[_Cleanup, list[str]](list)
    for shape, cleanup in own.items():
        shared = cleanup._replace(removed=removed[cleanup._replace(removed=frozenset())])
        fits = shared.gives(examples[shape], cells[shape].reading(mark))
        patterns[shared if fits else cleanup].append(shape.pattern)
    branches = [(each, _cast(cleanup, source, column)) for cleanup, each in patterns.items()]
    return _by_pattern(source, sorted(branches, key=lambda branch: len(branch[0])))


def _cast(cleanup: _Cleanup, source: str, column: Column) -> str:
    number = cleanup.sql(source)
    if not cleanup.has_exponent and not is_wide(column):
        return f"{number}::{stored_type(column)}"
    # The point is moved as text, because DuckDB's cast may round before it applies an exponent.
    mantissa, exponent = number, "0"
    if cleanup.has_exponent:
        mantissa, exponent = (f"split_part(lower({number}), 'e', {part})" for part in (1, 2))
    shift = f"({column.scale} + {exponent}::INTEGER)"
    whole, fraction = f"ltrim(split_part({mantissa}, '.', 1), '-')", f"split_part({mantissa}, '.', 2)"
    moved = f"CASE WHEN {shift} < 0 THEN left({whole}, {shift}) ELSE {whole} || rpad({fraction}, {shift}, '0') END"
    sign = f"CASE WHEN starts_with({number}, '-') THEN '-' ELSE '' END"
    scaled = f"coalesce({sign} || nullif(ltrim({moved}, '0'), ''), left({number}, 0) || '0')"
    if is_wide(column):
        return scaled
    unit = (
        f"'{Decimal(1).scaleb(-(column.scale or 0)):f}'::DECIMAL({(column.scale or 0) + 1}, {column.scale})"
    )
    return f"({scaled}::DECIMAL(38, 0) * {unit})::{stored_type(column)}"


# Dates with a time of day. The days repeat, so Python reads each; only the clocks go by shape.


class ClockShape(NamedTuple):
    fraction_mark: str  # before parts of a second
    ending: str  # such as " PM" or "+01:00"

    def patterns(self) -> dict[timedelta, str]:
        """A pattern for each amount that the ending adds to the clock: PM adds 12 hours, but not to 12."""
        hours = defaultdict[timedelta, list[str]](list)
        for hour in range(24):
            if readings := classify(f"2000-01-01 {hour}:00{self.ending}").readings:
                shift = in_utc(next(iter(readings.values()))) - datetime(2000, 1, 1, hour)
                hours[shift] += [f"[T ]{hour:02}"] + [f" {hour}"] * (hour < 10)
        rest = rf":[0-5]\d(?::[0-5]\d(?:[{self.fraction_mark}]\d{{1,9}})?)?{_escaped(self.ending)}"
        return {shift: f"[^:]*(?:{'|'.join(each)}){rest}" for shift, each in hours.items()}


def clock_shape(value: str) -> ClockShape | None:
    found = _CLOCK.fullmatch(value)
    return ClockShape(found[1] or ".", found[2]) if found else None


def in_utc(iso: str) -> datetime:
    """Without its offset. A time that has none is left as it is."""
    moment = datetime.fromisoformat(iso)
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def day_part(column: str) -> str:
    """SQL for all that comes before the two places of the hour."""
    return f"left({column}, instr({column}, ':') - 3)"


def timestamp_sql(source: str, shapes: Iterable[ClockShape], day: str | None) -> str:
    """SQL that converts values of these shapes. `day` is the SQL for their date, unless that is ISO 8601."""
    branches = []
    for shape in sorted(shapes):
        text = f"left({source}, -{len(shape.ending)})" if shape.ending else source
        if shape.fraction_mark == ",":
            text = f"replace({text}, ',', '.')"
        moment = f"{day} + substr({text}, instr({source}, ':') - 2)::TIME" if day else f"{text}::TIMESTAMP"
        for shift, pattern in shape.patterns().items():
            added = f" + to_seconds({int(shift.total_seconds())})" if shift else ""
            branches.append(([pattern], f"({moment}{added})"))
    return _by_pattern(source, branches)
