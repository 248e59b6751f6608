"""Arithmetic on decimals that never rounds by accident. Python's default context keeps only 28 digits."""

from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal

EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)

Number = int | Decimal

_QUOTIENT_DIGITS = 20


def divide(dividend: Number, divisor: Number) -> Decimal:
    """To 20 significant digits, and to at least four decimal places."""
    whole_digits = Decimal(dividend).adjusted() - Decimal(divisor).adjusted() + 1
    return Context(max(_QUOTIENT_DIGITS, whole_digits + 4), Emax=MAX_EMAX, Emin=MIN_EMIN).divide(
        dividend, divisor
    )


def trimmed(number: Decimal) -> Number:
    """Without trailing zeros, so that a number looks the same whatever its column's scale."""
    whole = int(number)
    if whole != number:
        return number.normalize(EXACT)
    # JSON encoders take integers of at most 64 bits.
    return whole if -(2**63) <= whole < 2**63 else Decimal(whole)
