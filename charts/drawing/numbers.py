"""How a measure's numbers are written: its format, and the digits that matter when it names none."""

from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal

from chartside.charts.shape import FRACTIONS
from chartside.charts.spec import Measure, NumberFormat, NumberStyle

Number = int | float | Decimal

PERCENT = NumberFormat(style=NumberStyle.PERCENT)
_PLAIN = NumberFormat()
_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
_MAGNITUDES = ("", "K", "M", "B", "T")
_MAX_DECIMALS = 12
_HALF_UP = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP)  # as spreadsheets and browsers round


def format_of(measure: Measure) -> NumberFormat:
    if measure.format is None:
        return PERCENT if measure.calculation and measure.calculation.kind in FRACTIONS else _PLAIN
    if measure.format.currency and measure.format.style is NumberStyle.NUMBER:
        return measure.format.model_copy(update={"style": NumberStyle.CURRENCY})
    return measure.format


def currency_symbol(shown: NumberFormat) -> str:
    """As it stands before the digits. Empty for anything but money."""
    if shown.style is not NumberStyle.CURRENCY or not shown.currency:
        return ""
    return _SYMBOLS.get(shown.currency, f"{shown.currency}\u00a0")


def decimals_of(value: Number, shown: NumberFormat) -> int:
    if shown.decimals is not None:
        return shown.decimals
    number = _scaled(value, shown)
    written = len(f"{number:f}".partition(".")[2].rstrip("0"))
    if written == 0:
        return 0
    if number.adjusted() < -1:  # three significant digits
        return min(max(written, 2), 2 - number.adjusted(), _MAX_DECIMALS)
    if shown.style is NumberStyle.PERCENT:
        return 1
    # A rate or a weight keeps its digits, unlike a large sum or an endless average.
    return written if written in (3, 4) and abs(number) < 100 and not shown.currency else 2


def number_label(value: Number, shown: NumberFormat | None = None) -> str:
    shown = shown or _PLAIN
    number, suffix = _scaled(value, shown), ""
    if shown.compact and abs(number) >= 1000:
        decimals = 1 if shown.decimals is None else shown.decimals
        power = 1
        while power < len(_MAGNITUDES) - 1 and abs(_rounded(number.scaleb(-3 * power), decimals)) >= 1000:
            power += 1
        number, suffix = _rounded(number.scaleb(-3 * power), decimals), _MAGNITUDES[power]
        if shown.decimals is None:
            number = number.normalize()
    else:
        number = _rounded(number, decimals_of(value, shown))
    if shown.style is NumberStyle.PERCENT:
        suffix += "%"
    return f"{'-' if number < 0 else ''}{currency_symbol(shown)}{number.copy_abs():,f}{suffix}"


def _scaled(value: Number, shown: NumberFormat) -> Decimal:
    number = Decimal(str(value))
    return number.scaleb(2, _HALF_UP) if shown.style is NumberStyle.PERCENT else number


def _rounded(number: Decimal, decimals: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-decimals), context=_HALF_UP)
