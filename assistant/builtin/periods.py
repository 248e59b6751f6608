"""The words for stretches of time, fixed ("Q2 2024") or relative to today ("last 30 days")."""

import calendar
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from chartside.charts.spec import FilterOperator as Op
from chartside.core.months import month_numbers

from .rules.grammar import Grammar, Rule, lexicon

Bounds = tuple[Op, tuple[str, ...]]

_TO = "(to | through | thru | until | till | -)"


@dataclass(frozen=True, slots=True)
class Span:
    first: date
    last: date


def is_year_like(number: Decimal) -> bool:
    return 1900 <= number <= 2100 and number == int(number)


def _months(year: int, months: tuple[int, int] = (1, 12)) -> Span:
    first, last = months
    return Span(date(year, first, 1), date(year, last, calendar.monthrange(year, last)[1]))


def _day(year: int, month: tuple[int, int], day: int) -> Span | None:
    whole = _months(year, month)
    return Span(whole.first.replace(day=day), whole.first.replace(day=day)) if day <= whole.last.day else None


def _iso(iso_date: str) -> Span | None:
    year, month, *day = map(int, iso_date.split("-"))
    if not (is_year_like(Decimal(year)) and 1 <= month <= 12) or day == [0]:
        return None
    return _day(year, (month, month), day[0]) if day else _months(year, (month, month))


def _range(start: Span, end: Span) -> Span | None:
    return Span(start.first, end.last) if start.first <= end.last else None


def _adjoining(start: Span, end: Span) -> Span | None:
    return Span(start.first, end.last) if start.last + timedelta(1) == end.first else None


def _within(span: Span | None) -> Bounds | None:
    return (Op.BETWEEN, (span.first.isoformat(), span.last.isoformat())) if span else None


PERIODS: Grammar = {
    "year": [Rule("<number>", lambda number: int(number) if is_year_like(number) else None)],
    "month": lexicon(
        {f"{name} | {name[:3]}": (n, n) for name, n in month_numbers("en").items()} | {"sept": (9, 9)}
    ),
    "months": [
        Rule("<month>", lambda month: month),
        *lexicon({f"q{n}": (3 * n - 2, 3 * n) for n in (1, 2, 3, 4)}),
        *lexicon({"h1 | first half": (1, 6), "h2 | second half": (7, 12)}),
    ],
    "span": [
        Rule("[year] <year> | <months> [of] <year> | <year> <months>", _months),
        Rule("<day:whole> <month> <year> | <month> <day:whole> [,] <year>", _day),
        Rule("<iso_date>", _iso),
    ],
    "spans": [
        Rule("<span>", lambda span: span),
        Rule("<start:span> (and | , [and]) <end:spans>", _adjoining),
    ],
    "period": [
        Rule("<spans>", lambda spans: _within(spans)),
        Rule(
            f"[from] <start:span> {_TO} <end:span> | between <start:span> and <end:span>",
            lambda start, end: _within(_range(start, end)),
        ),
        Rule(
            f"([from] <start:months> {_TO} | between <start:months> and) <end:months> <year>",
            lambda start, end, year: _within(_range(_months(year, start), _months(year, end))),
        ),
        Rule(
            "(since | starting [from | in]) <span> | [from] <span> (on | onward | onwards | and later)",
            lambda span: (Op.GTE, (span.first.isoformat(),)),
        ),
        Rule("after <span>", lambda span: (Op.GTE, ((span.last + timedelta(1)).isoformat(),))),
        Rule("(before | prior to) <span>", lambda span: (Op.LT, (span.first.isoformat(),))),
        Rule(
            "(until | till | through | up to) [end of] <span>",
            lambda span: (Op.LT, ((span.last + timedelta(1)).isoformat(),)),
        ),
        Rule(
            "(last | past | trailing) <whole> <unit> | (the last | past) <unit>",
            lambda unit, whole=1: (Op.LAST, (str(whole), unit.value)),
        ),
        Rule(
            "(previous | prior) [<whole>] <unit> | last <unit>",
            lambda unit, whole=1: (Op.PREVIOUS, (str(whole), unit.value)),
        ),
        Rule("(this | current) <unit> | <unit> to date", lambda unit: (Op.CURRENT, (unit.value,))),
        *lexicon(
            {
                "today": (Op.CURRENT, ("DAY",)),
                "yesterday": (Op.PREVIOUS, ("1", "DAY")),
                "ytd": (Op.CURRENT, ("YEAR",)),
                "mtd": (Op.CURRENT, ("MONTH",)),
            }
        ),
    ],
}
