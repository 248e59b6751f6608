"""Detects subtotals and balances by arithmetic alone, which works even with labels that the rules do not know."""

from decimal import Decimal

from .figures import Figure, Figures
from .labels import Role

_NEARBY_ROWS = 6


def is_added_to(total: Figure, figures: Figures, *, is_trusted: bool) -> bool:
    """Whether this is a subtotal: adding or subtracting the amounts below it gives another printed sum.

    Payments do not make it a subtotal. With `is_trusted`, neither do other deductions.
    """
    start = abs(total.value)
    reachable, only_payments = {start}, True
    for amount, role in _amounts(figures, range(total.row + 1, total.row + 1 + _NEARBY_ROWS))[:_NEARBY_ROWS]:
        is_result = amount in reachable and abs(amount - start) >= 1
        if is_result and not only_payments and (amount > start or not is_trusted):
            return True
        if amount not in reachable:
            reachable = {value + sign * amount for value in reachable for sign in (1, -1)}
            only_payments = only_payments and role is Role.PAID
    return False


def is_a_remainder(total: Figure, figures: Figures) -> bool:
    """Whether this is a balance: the difference of the two amounts above it, the second not being a discount."""
    before = _amounts(figures, range(total.row - _NEARBY_ROWS, total.row))
    if len(before) < 2:
        return False
    (whole, _), (part, role) = before[-2:]
    return whole - part == abs(total.value) and role is not Role.DISCOUNT


def _amounts(figures: Figures, rows: range) -> list[tuple[Decimal, Role | None]]:
    """The last amount of each of these rows, unless it is zero."""
    roles = {figure.row: figure.role for figure in figures.labelled if figure.row in rows}
    last = {
        phrase.row: abs(number.value)
        for phrase in figures.phrases
        if phrase.row in rows
        for number, _ in phrase.numbers
        if number.is_money
    }
    return [(amount, roles.get(row)) for row, amount in last.items() if amount]
