"""Chooses the invoice's total. A label alone is trusted only if no other amount contradicts it."""

from dataclasses import replace
from decimal import Decimal

from .figures import Figure, Figures
from .labels import Role
from .running_sum import is_a_remainder, is_added_to
from .vat import total_of_vat_table

# An invoice has a handful of sums. More are a statement or a report, and would be slow to combine.
_MAX_DISTINCT_SUMS = 40
_OWED = (Role.DUE, Role.PAID)
_CENT = Decimal("0.01")


def invoice_total(figures: Figures) -> Figure | None:
    """Prefers the billed currency where sums are repeated in another for the tax office."""
    billed = {figure.currency for figure in figures.of(Role.DUE)} - {None, "$"}
    if len(billed) == 1:
        figures = replace(
            figures, labelled=[f for f in figures.labelled if f.currency in (None, "$", *billed)]
        )
    total = _total(figures)
    if total is None or not figures.has_two_currencies or total.currency in billed:
        return total
    # Sums repeated in another currency may not name it, so the amount due must confirm the total.
    due = figures.of(Role.DUE)
    paid = sum({abs(figure.value) for figure in figures.of(Role.PAID)})
    if any(abs(abs(figure.value) + part - abs(total.value)) < 1 for figure in due for part in (0, paid)):
        return total
    if due:
        return _total(
            replace(
                figures, labelled=[f for f in figures.labelled if f.currency in billed or f.role in _OWED]
            )
        )
    return total if _agreed(figures.of(Role.GROSS, Role.TOTAL)) else None


def _total(figures: Figures) -> Figure | None:
    stated = [
        figure
        for figure in figures.of(Role.GROSS, Role.TOTAL, Role.DUE)
        if figure.rate is None or figure.role is not Role.TOTAL
    ] + _unlabelled_total(figures)
    stated = stated or _untaxed_total(figures)
    if (
        not stated
        or len({abs(figure.value) for figure in stated + figures.of(Role.NET)}) > _MAX_DISTINCT_SUMS
    ):
        return None
    tabled = total_of_vat_table(figures)
    total = _proved(figures, stated, _net_plus_vat(figures)) or _uncontradicted(figures, stated)
    if total is None and tabled:
        total = _proved(figures, stated, {tabled})
    if total is None or _may_be_another_sum(total, figures, tabled):
        return None
    total = _rounded(figures, stated, total)
    named = {figure.currency for figure in stated if abs(figure.value) == abs(total.value)} - {None}
    return replace(total, currency=max(named, key=lambda code: len(code or ""), default=None))


def _unlabelled_total(figures: Figures) -> list[Figure]:
    """An amount just under the VAT that is the net sum plus that VAT, whatever it is called."""
    vat = [figure for figure in figures.of(Role.VAT) if figure.value]
    if not vat or any(figure.row == vat[-1].row + 1 for figure in figures.labelled):
        return []
    under = [n for phrase in figures.phrases if phrase.row == vat[-1].row + 1 for n, _ in phrase.numbers]
    if len(under) != 1 or abs(under[0].value) not in _net_plus_vat(figures):
        return []
    return [Figure(Role.TOTAL, under[0].value, under[0].currency, vat[-1].row + 1)]


def _untaxed_total(figures: Figures) -> list[Figure]:
    """A supplier who charges no VAT may end with the net sum, or with a bare sum under the items."""
    if not figures.says_no_vat_is_charged or any(
        f.value and f.role is not Role.NET for f in figures.labelled
    ):
        return []
    last_in_row = {p.row: number for p in figures.phrases for number, _ in p.numbers if number.is_money}
    if not last_in_row:
        return []
    row, largest = max(reversed(last_in_row.items()), key=lambda entry: abs(entry[1].value))
    above = [number.value for other, number in last_in_row.items() if other < row]
    is_bare = all(not phrase.label for phrase in figures.phrases if phrase.row == row)
    is_net = any(figure.row == row and figure.value == largest.value for figure in figures.of(Role.NET))
    # An amount just below could be a discount with an unknown label. Amounts further down are small print.
    if row + 1 not in last_in_row and (is_net or (is_bare and above and sum(above) == largest.value)):
        return [Figure(Role.TOTAL, largest.value, largest.currency, row)]
    return []


def _may_be_another_sum(total: Figure, figures: Figures, tabled: Decimal | None) -> bool:
    """Whether this could be a sum before VAT, or a balance after a payment."""
    vat = figures.of(Role.VAT)
    adds_up = abs(total.value) == tabled or (bool(vat) and abs(total.value) in _net_plus_vat(figures))
    is_trusted = total.role is Role.GROSS or adds_up or any(figure.row <= total.row for figure in vat)
    return (
        is_added_to(total, figures, is_trusted=is_trusted)
        or (total.role is Role.DUE and not _has_payments(figures) and is_a_remainder(total, figures))
        or (not is_trusted and not vat and figures.says_vat_is_extra)
    )


def _proved(figures: Figures, stated: list[Figure], expected: set[Decimal]) -> Figure | None:
    """The one stated sum that the net sum and VAT add up to."""

    def adds_up(value: Decimal) -> bool:
        return not expected.isdisjoint((abs(value), abs(value) - _CENT, abs(value) + _CENT))

    proved = [figure for figure in stated if adds_up(figure.value)]
    if not proved:
        # Perhaps only the balance is printed: add the payments back, and try again.
        paid = sum({abs(figure.value) for figure in figures.of(Role.PAID)})
        restored = (replace(figure, value=figure.value + paid) for figure in stated)
        return _agreed([figure for figure in restored if figure.value in expected])
    total = _agreed([figure for figure in proved if figure.role is Role.GROSS] or proved)
    if total is None or any(_outranks(other, total, figures) for other in stated):
        return None
    return total


def _outranks(other: Figure, total: Figure, figures: Figures) -> bool:
    """Whether another stated sum suggests that the proved one covers only part of the invoice."""
    if abs(abs(other.value) - abs(total.value)) < 1:
        return False
    if other.role is Role.DUE:
        return abs(other.value) > abs(total.value) and not _has_payments(figures)
    if other.row > total.row and not _has_payments(figures):
        return other.role is Role.GROSS or abs(other.value) > abs(total.value)
    return other.role is Role.GROSS and abs(other.value) > abs(total.value)


def _net_plus_vat(figures: Figures) -> set[Decimal]:
    """Every total that the printed sums allow, with and without the charges and discounts among them."""
    taxes = _vat_sums(figures)
    expected: set[Decimal] = set()
    adjustments = figures.of(Role.CHARGE, Role.DISCOUNT, Role.ROUNDING)
    bases = {abs(f.value): f for f in figures.of(Role.NET, *[Role.TOTAL, Role.GROSS] * any(taxes))}
    for value, base in bases.items():
        sums = {value + tax for tax in taxes or {Decimal(0)}}
        later = [figure for figure in adjustments if figure.row > base.row and figure.value][:4]
        sign = -1 if base.value < 0 else 1
        for figure in later:
            change = {Role.CHARGE: abs(figure.value), Role.DISCOUNT: -abs(figure.value)}
            sums |= {total + change.get(figure.role, sign * figure.value) for total in sums}
        expected |= sums
    per_rate = {figure.rate: abs(figure.value) for figure in figures.of(Role.NET) if figure.rate is not None}
    if len(per_rate) > 1:
        expected |= {sum(per_rate.values()) + tax for tax in taxes}
    return expected


def _vat_sums(figures: Figures) -> set[Decimal]:
    """The VAT as one line gives it, and as the lines for each rate add up."""
    lines = figures.of(Role.VAT)[-_MAX_DISTINCT_SUMS:]
    sums = {abs(figure.value) for figure in lines if figure.rate is None}
    for group in ([figure for figure in lines if figure.rate is not None], lines):
        if group:
            sums.add(abs(sum((value for _, value in {(f.rate, f.value) for f in group}), Decimal(0))))
    return sums - {Decimal(0)} or sums


def _uncontradicted(figures: Figures, stated: list[Figure]) -> Figure | None:
    payments = [figure.row for figure in figures.of(Role.PAID) if figure.value]
    before_payments = [figure for figure in stated if not payments or figure.row < min(payments)]
    vat = [figure for figure in figures.of(Role.VAT) if figure.value]
    nets = {abs(figure.value) for figure in figures.of(Role.NET)}
    if gross := [figure for figure in before_payments if figure.role is Role.GROSS]:
        total = _agreed(gross)
        if total and not any(_outranks(other, total, figures) for other in stated):
            return total if not vat or _holds_vat(total, figures) or total.row > vat[-1].row else None
        return None
    total = _agreed([figure for figure in before_payments if figure.role is Role.TOTAL or not payments])
    if total is None:
        return None
    if vat:
        return total if _holds_vat(total, figures) else None
    if nets:
        return total if abs(total.value) in nets else None
    return total


def _holds_vat(total: Figure, figures: Figures) -> bool:
    """Whether the VAT lines, at their rates, account for this total as one that includes them."""
    lines = {(figure.rate, abs(figure.value)) for figure in figures.of(Role.VAT) if figure.rate}
    implied = sum(vat * (100 + rate) / rate for rate, vat in lines)
    if lines:
        return abs(implied - abs(total.value)) <= sum(1 / rate + _CENT for rate, _ in lines)
    return total.role is Role.GROSS or any(figure.is_included for figure in figures.of(Role.VAT))


def _rounded(figures: Figures, stated: list[Figure], total: Figure) -> Figure:
    """The total after the invoice's own rounding line, if that is printed too."""
    steps = {abs(figure.value) for figure in figures.of(Role.ROUNDING) if 0 < abs(figure.value) < 1}
    rounded = [figure for figure in stated if abs(figure.value - total.value) in steps]
    return min([total, *rounded], key=lambda figure: (figure.value % 1 != 0, figure.value * 20 % 1 != 0))


def _has_payments(figures: Figures) -> bool:
    return any(figure.value for figure in figures.of(Role.PAID))


def _agreed(figures: list[Figure]) -> Figure | None:
    """The last of these figures, if they all name one amount, to within rounding."""
    values = [abs(figure.value) for figure in figures]
    if not values or max(values) - min(values) >= 1:
        return None
    if len(set(values)) > 1 and values[-1] * 20 % 1:
        return None
    return figures[-1]
