"""Ties amounts to the column that gives their currency, so that no chart adds euros to yen."""

import re
from collections.abc import Mapping
from itertools import islice

from chartside.core.currencies import CURRENCY_CODES

from .cells import Cell, Kind, classify, is_year
from .columns import Plan
from .grid import tidy
from .numbers import currency_of
from .staging import Staging
from .survey import Survey

_MAX_CURRENCIES = 300
_CURRENCY_NAME = re.compile(r"\b(?:currency|ccy|měna|mena|währung|devise|moneda|moeda|valuta|waluta)\b")
_MONEY = re.compile(
    r"amount|price|cost|revenue|total|value|fee|salary|betrag|preis|částka|cena|montant|prix|importe|precio"
)
_NOT_MONEY = re.compile(
    r"\b(?:count|qty|quantity|units|items|pieces|pcs|number|no|id|year|percent|pct|hours|days|nights|kg"
    r"|anzahl|menge|stück|počet|množství|ks|quantité|cantidad|quantità|aantal|ilość)\b|%"
)
_SMALL_DIGITS = 2  # beside larger amounts, whole numbers as short as this are counts


def has_several_currencies(survey: Survey) -> bool:
    """Whether the column's own values have different signs."""
    return survey.kind is Kind.NUMBER and len(survey.details[Kind.NUMBER] - {""}) > 1


def own_currency(cell: Cell) -> str:
    """An amount with no sign, among others that have one, is in a currency that is not known."""
    if cell.kind is not Kind.NUMBER:
        return ""
    return cell.detail or ("?" if cell.reading("").strip("-0.") else "")


def currency_columns(
    columns: Mapping[str, Survey], plans: Mapping[str, Plan], staging: Staging
) -> dict[str, str]:
    """For each amount that stands beside a column of several currencies, the name of that column."""
    places = {name: place for place, name in enumerate(columns)}
    currencies = [name for name, survey in columns.items() if _holds_currencies(name, survey, staging)]
    if not currencies:
        return {}
    numbers = [
        name
        for name, survey in columns.items()
        if plans[name].column.precision
        and not survey.details[Kind.NUMBER] - {""}
        and _may_be_money(name, survey)
    ]
    sure = [
        name
        for name in numbers
        if _MONEY.search(_words(name))
        or plans[name].column.scale
        or (plans[name].column.precision or 0) > _SMALL_DIGITS
    ]

    def nearest(names: list[str], to: str) -> str:
        return min(
            names, key=lambda name: abs(places[name] - places[to] - 0.1 * (1 if to in numbers else -1))
        )

    amounts = sure or ([nearest(numbers, currency) for currency in currencies] if numbers else [])
    return {name: nearest(currencies, name) for name in amounts}


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower()


def _may_be_money(name: str, survey: Survey) -> bool:
    """Not if it is a count or a year, or is in the one currency that its name gives, as amount_eur is."""
    words = _words(name)
    if any(
        currency_of(word) or currency_of(word.upper())
        for word in re.findall(r"\w{3}\b(?<!\w{4})|[$€£¥]", words)
    ):
        return False
    if _NOT_MONEY.search(words) and not _MONEY.search(words.replace("total", "")):
        return False
    return bool(_MONEY.search(words)) or not all(
        is_year(classify(v).reading("")) for v in survey.number_shapes.values()
    )


def _holds_currencies(name: str, survey: Survey, staging: Staging) -> bool:
    is_named = bool(_CURRENCY_NAME.search(_words(name)))
    if survey.kind is not Kind.WORDS or not (is_named or _is_currency(survey.first_text)):
        return False
    values = {tidy(value) for value in islice(staging.distinct(survey.column), _MAX_CURRENCIES + 1)}
    values = {value for value in values if classify(value).kind is not Kind.MISSING}
    return 1 < len(values) <= _MAX_CURRENCIES and (
        is_named or sum(map(_is_currency, values)) >= len(values) * 0.75
    )


def _is_currency(value: str) -> bool:
    text = tidy(value)
    return bool(currency_of(text)) or ((text.isupper() or text.islower()) and text.upper() in CURRENCY_CODES)
