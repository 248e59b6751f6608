"""The spellings of a number. Digits are moved as text and never pass through a float."""

import re
from typing import NamedTuple

from .grid import NATIVE
from .options import DecimalMark

_LONGEST = 120
_CHARACTERS = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | str.maketrans(
    "\u2212\u2013\u00a0\u202f\u2009\u2019￥", "--   '¥"
)
_SYMBOL = r"(?:US|CA|AU|NZ|HK|MX|NT|[ACRS])?\$|[€£¥₹₩₽₺₪₫₴₦₱฿¢]"
_CODE = (
    r"USD|EUR|GBP|JPY|CNY|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|INR|BRL|MXN|ZAR|SGD|HKD|KRW|TRY|UAH"
    r"|Kč|zł|kr\.?|Ft|Fr\.|lei|Rs\.?|円|元"
)
_CURRENCY = re.compile(f"{_SYMBOL}|{_CODE}")
# $, ¥ and kr stand for several currencies, and so stay as they are.
_CODES_OF_SIGNS = {
    "€": "EUR",
    "£": "GBP",
    "₹": "INR",
    "₩": "KRW",
    "₽": "RUB",
    "₺": "TRY",
    "₴": "UAH",
    "kr.": "kr",
    "US$": "USD",
    "CA$": "CAD",
    "AU$": "AUD",
    "A$": "AUD",
    "R$": "BRL",
    "円": "JPY",
    "Kč": "CZK",
    "zł": "PLN",
    "Ft": "HUF",
    "Fr.": "CHF",
}
_PARTS = re.compile(
    rf"(?P<before>[-+(]?) ?(?P<prefix>{_SYMBOL}|(?:{_CODE})(?= )|%)? *(?P<inner>[-+(]?) ?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?)(?P<exponent>[eE][-+]?[0-9]{1,3})?"
    rf"(?P<close>[-)]?) ?(?P<suffix>{_SYMBOL}|{_CODE}|%)?(?P<after>[-)]?)"
)
_SIGNS = {("", ""): "", ("+", ""): "", ("-", ""): "-", ("", "-"): "-", ("(", ")"): "-"}
# These read as numbers but are not: 007, a telephone number, a part number such as 12E3.
_IDENTIFIER = re.compile(r"0[0-9]+|\+[0-9 ]{10,}|(?:0|[0-9]{2,})[eE][0-9]+")


def _digits(mark: str, groups: str) -> re.Pattern[str]:
    thousands = rf"[1-9][0-9]{{0,2}}(?P<group>[{groups}])[0-9]{{3}}(?:(?P=group)[0-9]{{3}})*"
    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if "," in groups else ""
    return re.compile(rf"(?P<whole>0|[1-9][0-9]*|{thousands}{lakhs}|)(?:[{mark}](?P<fraction>[0-9]+))?")


_DIGITS = {DecimalMark.POINT: _digits(".", ",' "), DecimalMark.COMMA: _digits(",", ".' ")}
_NATIVE_NUMBER = re.compile(NATIVE + r"(-?[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]{1,3})?)(?:(%)| ([^0-9]{1,8}))?")
_UNGROUP = str.maketrans("", "", ".,' ")


class Number(NamedTuple):
    readings: dict[str, str]  # in plain digits, under each decimal mark that fits
    unit: str  # % or a currency


def currency_of(sign: str) -> str | None:
    """One name for the ways to write a currency, such as € and EUR."""
    return _CODES_OF_SIGNS.get(sign, sign) if _CURRENCY.fullmatch(sign) else None


def parse_number(text: str) -> Number | None:
    if len(text) > _LONGEST:
        return None
    if native := _NATIVE_NUMBER.fullmatch(text):
        return Number(dict.fromkeys(DecimalMark, native[1]), native[2] or native[3] or "")
    if not text.isascii():
        text = text.translate(_CHARACTERS)
    parts = _PARTS.fullmatch(text)
    if not parts or _IDENTIFIER.fullmatch(text):
        return None
    before, prefix, inner, digits, exponent, close, suffix, after = parts.groups("")
    sign = _SIGNS.get((before + inner, close + after))
    if sign is None or (prefix and suffix):
        return None
    readings: dict[str, str] = {}
    for mark, pattern in _DIGITS.items():
        if found := pattern.fullmatch(digits):
            whole, fraction = found["whole"].translate(_UNGROUP), found["fraction"]
            if not exponent or whole == found["whole"]:
                readings[mark] = f"{sign}{whole or 0}{'.' + fraction if fraction else ''}{exponent}"
    if prefix in ("$", "US$", "£", "¥", "₹") and "," in digits and DecimalMark.POINT in readings:
        readings.pop(DecimalMark.COMMA, None)  # nobody's $1,234 is a dollar and a bit
    unit = prefix or suffix
    return Number(readings, _CODES_OF_SIGNS.get(unit, unit)) if readings else None
