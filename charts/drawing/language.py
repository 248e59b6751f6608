"""Vega expressions that rewrite English labels in the locale that the client gave Vega.

Labels are written on the server, where every digit is exact. Only their separators, signs and months change here.
"""

import json
from typing import Any

from chartside.charts.spec import NumberFormat, NumberStyle
from chartside.core.months import ENGLISH_MONTHS

from .numbers import currency_symbol

WORDS = {
    "average": "Average",
    "target": "Target",
    "partial": "partial",
    "versus": "vs",
    "missing": "(missing)",
}
PARAMETERS: list[dict[str, Any]] = [
    {"name": "words", "value": WORDS},
    {"name": "decimalMark", "expr": "slice(format(0.5, '.1f'), 1, -1)"},
    {"name": "groupMark", "expr": "slice(format(10000, ',d'), 2, -3)"},
    {"name": "percentSign", "expr": "slice(format(0, '.0%'), 1)"},
    {"name": "currencyLast", "expr": "slice(format(0, '$d'), 0, 1) == '0'"},
]
_LEADING_CURRENCY = json.dumps("^([-+−]?)([^-+−0-9\u00a0]+)\u00a0?([0-9].*)$")


def quoted(text: str) -> str:
    """Any text as a string in an expression."""
    return json.dumps(text)


def local_number(text: str) -> str:
    marks = f"join(split(replace(join(split({text}, ','), '_'), '.', decimalMark), '_'), groupMark)"
    return _currency_placed(f"replace({marks}, '%', percentSign)")


def local_months(text: str) -> str:
    for place, month in enumerate(ENGLISH_MONTHS):
        text = f"replace({text}, '{month[:3]}', monthAbbrevFormat({place}))"
    return text


def tick_format(shown: NumberFormat, largest: float) -> dict[str, Any]:
    """For an axis or a legend, whose numbers Vega writes in the locale itself."""
    if shown.style is NumberStyle.PERCENT:
        return {"format": "%"}
    label = "datum.label"
    if shown.compact and 1000 <= largest < 1e15:
        short = "replace(replace(format(datum.value, '.3~s'), 'G', 'B'), 'k', 'K')"
        label = f"(abs(datum.value) < 1000 ? datum.label : {short})"
    if symbol := currency_symbol(shown):
        label = _currency_placed(
            f"replace({label}, regexp('(?=[0-9])'), {quoted(symbol.replace('$', '$$'))})"
        )
    return {} if label == "datum.label" else {"labelExpr": label}


def _currency_placed(text: str) -> str:
    return f"replace({text}, regexp({_LEADING_CURRENCY}), currencyLast ? '$1$3\\u00a0$2' : '$&')"
