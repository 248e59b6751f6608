"""Amounts and currencies as they are printed. Patterns match folded text (`Cell.key`)."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from chartside.invoices.fields import plain_decimal
from chartside.invoices.layout import Layout

from .language import is_english

_DOLLARS = {"USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN", "ARS", "CLP", "COP"}
_CODES = {"EUR", "CZK", "GBP", "CHF", "PLN", "HUF", "SEK", "NOK", "DKK", "RON", "JPY", "CNY", "INR", "ZAR"}
# A bare "$" is kept as "$" until the rest of the document shows which dollar it is.
CURRENCIES = {code.lower(): code for code in sorted(_CODES | _DOLLARS)} | {
    "€": "EUR", "euro": "EUR", "euros": "EUR", "kc": "CZK", "zl": "PLN", "£": "GBP", "₹": "INR", "$": "$",
    "us$": "USD", "ca$": "CAD", "c$": "CAD", "au$": "AUD", "a$": "AUD", "nz$": "NZD",
}  # fmt: skip
_CURRENCY = "|".join(map(re.escape, sorted(CURRENCIES, key=len, reverse=True)))
_ANY_CURRENCY = re.compile(r"[€£₹]|(?<![a-z])(?:[a-z]{0,2}\$|[a-z]{2,5}(?![a-z]))")
_NUMBER = re.compile(
    r"""(?=\d)(?<![\w/.,'])
    (?P<whole>\d{1,3}(?P<group>[ .,'])\d{3}(?:(?P=group)\d{3}){0,2}|\d{1,2}(?:,\d\d){1,3},\d{3}|\d{1,12})
    (?:(?!(?P=group))[.,](?P<cents>\d{1,4}|--?))?
    (?![\d/]|[.,:-]\d)""",
    re.VERBOSE | re.ASCII,
)
_BEFORE = re.compile(rf"(?:(?<!\w)([-(]) ?)?(?:(?<![a-z])({_CURRENCY}) ?(-)? ?)?$")
_AFTER = re.compile(rf"(-(?!\w)|\))? ?(?:({_CURRENCY})(?![a-z]))?(\)|-$| ?cr$)?")
_GLUED_CODE = re.compile(r"(?<=\b[a-z]{3})(?=\d[\d,']*[.,]\d\d\b)")
_CURRENCY_LABEL = re.compile(
    r"^(?:invoice )?(?:currency|wahrung|mena|devise|valuta|moneda|divisa|waluta)[ :]*\s([a-z€£]{1,3})$", re.M
)


class Number(NamedTuple):
    value: Decimal
    start: int
    end: int
    currency: str | None
    is_percent: bool
    is_money: bool  # It has cents or a currency, and so is no quantity, code or year.

    @property
    def is_finer_than_cents(self) -> bool:
        """Unit prices and exchange rates can be; a sum to be paid cannot."""
        return not self.is_percent and self.value * 100 % 1 != 0


def decimal_mark(layout: Layout) -> str | None:
    """The decimal mark, if the document uses only one. If it prints no cents, its language decides."""
    marks = set(re.findall(r"([.,])(?<=\d[.,])\d\d(?![.,/\d])", layout.key))
    if not marks:
        return {True: ".", False: ",", None: None}[is_english(layout)]
    return marks.pop() if len(marks) == 1 else None


def numbers_in(key: str, mark: str | None) -> list[Number]:
    numbers: list[Number] = []
    position = 0
    for match in _NUMBER.finditer(key if key[0] <= "9" else _with_codes_apart(key)):
        whole, group, cents = match.groups()
        start, end = match.span()
        digits = whole if whole.isdigit() else re.sub(r"\D", "", whole)
        value = plain_decimal(f"{digits}.{(cents or '').strip('-')}")
        # 1.234 is ambiguous: the dot may separate thousands or decimals.
        ambiguous = not cents and group in (".", ",") and whole.count(group) == 1 and mark in (None, group)
        if value is None or ambiguous:
            continue
        if key[end : end + 2].lstrip().startswith("%"):
            numbers.append(Number(value, start, end, None, True, False))
            continue
        before = _BEFORE.search(key, max(position, start - 9), start)
        after = _AFTER.match(key, end)
        assert before and after
        currency = CURRENCIES.get(after[2] or before[2] or "")
        if after[2] == "$" or (before[2] and before[2] != "$"):
            currency = CURRENCIES[before[2] or "$"]
        closing = (after[1] or "") + (after[3] or "").strip()
        negative = (
            "-" in (before[1], before[3]) or closing in ("-", "cr") or (before[1], closing) == ("(", ")")
        )
        position = after.end()
        is_money = bool(currency) or len(cents or "") == 2 or cents == "-"
        numbers.append(
            Number(-value if negative else value, before.start(), position, currency, False, is_money)
        )
    return numbers


def _with_codes_apart(key: str) -> str:
    """Blank the last letter of the code in "EUR120.00", so that the number is found where it stands."""
    glued = _GLUED_CODE.search(key)
    if glued and key[glued.start() - 3 : glued.start()] in CURRENCIES:
        return f"{key[: glued.start() - 1]} {key[glued.start() :]}"
    return key


def currencies_in(key: str) -> set[str]:
    return {CURRENCIES[word] for word in _ANY_CURRENCY.findall(key) if word in CURRENCIES}


def document_currency(
    layout: Layout, beside_total: str | None, local_dollar: Callable[[], str | None]
) -> str | None:
    """The currency beside the total, or the one declared, or the only one named."""
    if beside_total and beside_total != "$":
        return beside_total
    declared = _CURRENCY_LABEL.search(layout.key)
    if declared and declared[1] in CURRENCIES and not beside_total:
        return CURRENCIES[declared[1]]
    named = currencies_in(layout.key)
    if beside_total or "$" in named:
        if not named & _DOLLARS:
            dollar = "USD" if "us dollars" in layout.key else local_dollar()
            named |= {dollar} if dollar else set()
        named = named & _DOLLARS if beside_total else named - {"$"}
    return named.pop() if len(named) == 1 else None
