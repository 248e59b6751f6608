"""The VAT at each rate. A breakdown is kept only if it accounts for the whole total."""

from decimal import Decimal
from itertools import combinations

from chartside.invoices.fields import MAX_VAT_LINES, VatLine
from chartside.invoices.layout import Layout

from .figures import Figure, Figures, Phrase
from .labels import Role, names_tax, role_of

_MAX_RATE = 30
_ZERO = Decimal(0)


def vat_lines(layout: Layout, figures: Figures, total: Figure) -> list[VatLine]:
    gross = abs(total.value)
    tabled = _tabled(figures)
    labelled = [
        VatLine(figure.rate, None, abs(figure.value))
        for figure in figures.of(Role.VAT)
        if figure.rate and figure.value
    ]
    # A summary comes after the items, so the last line at each rate is tried first.
    for lines in (_last_per_rate(labelled + tabled), _last_per_rate(tabled + labelled), tabled):
        if lines and _accounts_for(lines, gross):
            return lines
    return _one_printed_rate(layout, figures, gross)


def total_of_vat_table(figures: Figures) -> Decimal | None:
    lines = _last_per_rate(_tabled(figures))
    return sum(((line.net or _ZERO) + (line.vat or _ZERO) for line in lines), _ZERO) or None


def _tabled(figures: Figures) -> list[VatLine]:
    """Reads the VAT table. A taxed deposit has its own line there, but is not part of the total."""
    lines = ((phrase, _net_and_vat_in(phrase)) for phrase in figures.phrases)
    return [line for phrase, line in lines if line and role_of(phrase.label) is not Role.PAID]


def _last_per_rate(lines: list[VatLine]) -> list[VatLine]:
    return list({line.rate: line for line in lines}.values())


def _net_and_vat_in(phrase: Phrase) -> VatLine | None:
    """Finds a net amount and its VAT in a row: two amounts whose ratio is the row's rate."""
    numbers = [number for number, _ in phrase.numbers[-8:]]
    amounts = [abs(number.value) for number in numbers if number.is_money]
    rates = [number.value for number in numbers if number.is_percent]
    if len(amounts) < 2:
        return None
    if not rates and (not phrase.label or names_tax(phrase.label) or len(numbers) == 3):
        rates = [number.value for number in numbers if 0 <= number.value <= _MAX_RATE and not number.currency]
    # Any empty column looks like a rate of zero, so that is tried last.
    for rate in sorted(rates, key=lambda rate: not rate):
        for pair in combinations(amounts, 2):
            vat, net = sorted(pair)
            if net and rate <= _MAX_RATE and _is_vat_on(net, rate, vat) and (rate or not vat):
                if not rate and len(numbers) < 3:
                    continue
                return VatLine(rate, net, vat)
    return None


def _is_vat_on(net: Decimal, rate: Decimal, vat: Decimal) -> bool:
    # VAT that was rounded item by item is a few cents off.
    return abs(net * rate / 100 - vat) <= Decimal("0.03")


def _accounts_for(lines: list[VatLine], gross: Decimal) -> bool:
    implied = slack = _ZERO
    for line in lines:
        vat = line.vat or _ZERO
        implied += vat + (line.net if line.net is not None else vat * 100 / line.rate)
        slack += 0 if line.net is not None else 3 / line.rate
    return abs(implied - gross) <= slack + (1 if gross % 1 == 0 else Decimal("0.05"))


def _one_printed_rate(layout: Layout, figures: Figures, gross: Decimal) -> list[VatLine]:
    """A rate printed away from the VAT, as in a column of items, that gives exactly that VAT."""
    numbers = [number for phrase in figures.phrases for number, _ in phrase.numbers]
    rates = {number.value for number in numbers if number.is_percent}
    if not gross or len(rates) > MAX_VAT_LINES or not names_tax(layout.key):
        return []
    taxes = {abs(figure.value) for figure in figures.of(Role.VAT)}
    fitting = _fitting(rates, taxes - {_ZERO} or taxes, gross)
    if not fitting and len(rates) == 1 and not figures.of(Role.DISCOUNT):
        # The VAT is not printed in this currency, but the net sum may be.
        differences = {gross - abs(number.value) for number in numbers if number.is_money}
        fitting = _fitting(rates, differences - {_ZERO}, gross)
    return fitting if len(fitting) == 1 else []


def _fitting(rates: set[Decimal], taxes: set[Decimal], gross: Decimal) -> list[VatLine]:
    return [
        VatLine(rate, gross - vat, vat)
        for rate in rates
        for vat in taxes
        if _is_vat_on(gross - vat, rate, vat)
    ]
